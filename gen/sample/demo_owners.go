package sample

import (
	"cmp"
	"iter"

	"github.com/testlore/testlore/app/model"
)

// DemoCodeOwners is the CODEOWNERS file of the demo's repository.
const DemoCodeOwners = `* @shop/platform
*checkout* @shop/payments
*cart* @shop/payments
*payment* @shop/payments
*search* @shop/catalog
*product* @shop/catalog
*account* @shop/accounts
`

// WithDemoPaths places each test's file in the repository, as a checkout would.
func WithDemoPaths(records iter.Seq2[*model.Record, error]) iter.Seq2[*model.Record, error] {
	return func(yield func(*model.Record, error) bool) {
		for record, err := range records {
			if err == nil {
				for i := range record.Results {
					test := record.Results[i].Test
					test.Path = cmp.Or(test.Path, test.File)
				}
			}
			if !yield(record, err) {
				return
			}
		}
	}
}
