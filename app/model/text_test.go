package model_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/testlore/testlore/app/model"
)

// ownText are the fields that testlore fills itself, from hashes or fixed words.
var ownText = []string{
	"Job.Caller", "Job.Verdict", "Job.CountsState", "Job.DetailsState", "Job.Digest", "Job.Absorbed", "Input.Key",
	"Test.FixedID", "Test.Former", "Result.Test", "Cell.Status",
	"Attempt.EvidenceID", "Output.Stream", "Attachment.Form", "Attachment.Hash", "Attachment.Absent",
	"Attachment.Path", // it is never stored
}

// eachString visits every string below a value, and first gives empty pointers and slices an element.
func eachString(value reflect.Value, field string, visit func(field string, text reflect.Value)) {
	switch value.Kind() {
	case reflect.String:
		visit(field, value)
	case reflect.Pointer:
		if value.IsNil() {
			value.Set(reflect.New(value.Type().Elem()))
		}
		eachString(value.Elem(), field, visit)
	case reflect.Slice:
		if field == "Step.Steps" && value.IsNil() { // one level of inner steps stands for all
			value.Set(reflect.ValueOf([]model.Step{{Steps: []model.Step{}}}))
		}
		if field == "Step.Steps" && value.Len() == 0 {
			return
		}
		if value.Len() == 0 {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		}
		eachString(value.Index(0), field, visit)
	case reflect.Struct:
		for i := range value.NumField() {
			name := value.Type().Name() + "." + value.Type().Field(i).Name
			if !slices.Contains(ownText, name) {
				eachString(value.Field(i), name, visit)
			}
		}
	}
}

func TestRewriteTextReachesEveryFieldAndSparesCopies(t *testing.T) {
	type rewritable interface{ RewriteText(model.Rewrite) }
	for _, original := range []rewritable{&model.Label{}, &model.Job{}, &model.Test{}, &model.Result{}} {
		value := reflect.ValueOf(original)
		eachString(value, "", func(_ string, text reflect.Value) { text.SetString("secret") })
		copied := reflect.New(value.Type().Elem())
		copied.Elem().Set(value.Elem())

		original.RewriteText(func(model.TextKind, string) string { return "masked" })

		eachString(value, "", func(field string, text reflect.Value) {
			if text.String() != "masked" {
				t.Errorf("RewriteText misses %s", field)
			}
		})
		eachString(copied, "", func(field string, text reflect.Value) {
			if text.String() != "secret" {
				t.Errorf("RewriteText changes %s in a copy", field)
			}
		})
	}
}
