package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Feature is a part of the format that a program may not know.
type Feature string

// knownFeatures are those that this program can read and write.
var knownFeatures = []Feature{FeatureEvidence, FeatureOwners}

// ErrNotManifest is a JSON file that testlore did not write.
var ErrNotManifest = errors.New(ManifestName + " was not written by testlore; choose another folder for the site")

// ParseManifest reads a manifest of any format up to FormatVersion. It refuses one that it could misread.
func ParseManifest(data []byte) (*Manifest, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF")) // an editor's doing
	var m Manifest
	err := json.Unmarshal(data, &m)
	_, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case m.Format > FormatVersion:
		return nil, fmt.Errorf("this history has format %d, and this testlore reads up to format %d; upgrade testlore",
			m.Format, FormatVersion)
	case m.Format == 0 && (err == nil || wrongType):
		return nil, ErrNotManifest
	}
	if err := needFeatures(m.ReaderFeatures, "read"); err != nil {
		return nil, err
	}
	if err == nil {
		err = m.validate()
	}
	if err == nil {
		m.unknown, err = unknownKeys(data)
	}
	if err != nil {
		return nil, &DamageError{File: ManifestName, Cause: err.Error()}
	}
	return &m, nil
}

func (m *Manifest) validate() error {
	lacksList := m.Runs == nil || m.Tests == nil || m.Segments == nil
	if m.Format < 0 || m.Revision < 1 || lacksList {
		return errors.New("it lacks the revision or a list of files")
	}
	last := int32(-1)
	for _, s := range m.Segments {
		span := s.LastRun - s.FirstRun
		inOrder := last < s.FirstRun && s.LastRun < m.NextRun
		if !inOrder || span < 0 || span >= MaxSegmentSpan {
			return errors.New("its segments are out of order")
		}
		last = s.LastRun
	}
	return nil
}

func unknownKeys(data []byte) (map[string]json.RawMessage, error) {
	var keys map[string]json.RawMessage
	err := json.Unmarshal(data, &keys)
	for field := range reflect.TypeFor[Manifest]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		delete(keys, name)
	}
	return keys, err
}

// Encode writes the manifest, with the keys that it was read with and does not know.
func (m *Manifest) Encode() ([]byte, error) {
	data, err := json.Marshal(m)
	if err != nil || len(m.unknown) == 0 {
		return data, err
	}
	keys := maps.Clone(m.unknown)
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, err
	}
	return json.Marshal(keys)
}

// CheckWritable refuses a site whose files this program could not change without a loss.
func (m *Manifest) CheckWritable() error { return needFeatures(m.WriterFeatures, "change") }

func needFeatures(features []Feature, verb string) error {
	for _, feature := range features {
		if !slices.Contains(knownFeatures, feature) {
			return fmt.Errorf("this history uses %q, so this testlore cannot %s it; upgrade testlore", feature, verb)
		}
	}
	return nil
}
