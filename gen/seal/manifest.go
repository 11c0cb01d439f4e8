package seal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/testlore/testlore/app/history"
)

// The ways in which a key and a site can fail to match.
var (
	ErrNoKey = errors.New("the site is encrypted; set TESTLORE_KEY to its key")
	ErrPlain = errors.New("TESTLORE_KEY is set, but the site is not encrypted; " +
		"run `testlore encrypt` to encrypt it, or unset TESTLORE_KEY")
	ErrWrongKey = errors.New("TESTLORE_KEY is not the key of this site")
)

// envelope is the manifest.json of an encrypted site.
type envelope struct {
	Format int    `json:"testlore_format"`
	KeyID  string `json:"key_id"`
	Sealed []byte `json:"sealed"`
}

// parseEnvelope gives a zero envelope for a plain manifest, or for one that is no manifest at all.
func parseEnvelope(manifest []byte) (envelope, error) {
	var e envelope
	if !bytes.Contains(manifest, []byte(`"sealed"`)) { // spares a plain site a second parse
		return e, nil
	}
	err := json.Unmarshal(bytes.TrimPrefix(manifest, []byte("\uFEFF")), &e)
	if err != nil {
		return e, &history.DamageError{File: history.ManifestName, Cause: err.Error()}
	}
	if e.Sealed == nil { // the plain form of an encrypted site's manifest has a key id too
		return envelope{}, nil
	}
	return e, nil
}

// IDOfManifest gives the id of the key that a stored manifest needs, or "" if it needs none.
func IDOfManifest(stored []byte) string {
	e, _ := parseEnvelope(stored) // opening it reports any damage
	return e.KeyID
}

// OpenManifest gives the plain form of a stored manifest. It fails unless the key is the site's,
// which for a plain site is the nil Key. A missing manifest, nil, suits any key.
func (k *Key) OpenManifest(stored []byte) ([]byte, error) {
	e, err := parseEnvelope(stored)
	switch {
	case err != nil || stored == nil:
		return nil, err
	case e.KeyID == "" && k == nil:
		return stored, nil
	case e.KeyID == "":
		if _, err := history.ParseManifest(stored); err != nil {
			return nil, err
		}
		return nil, ErrPlain
	case e.Format > history.FormatVersion:
		return stored, nil // parsing it says to upgrade
	case k == nil:
		return nil, ErrNoKey
	case e.KeyID != k.id:
		return nil, fmt.Errorf("%w (its id is %s, and the site needs %.8s)", ErrWrongKey, k.id, e.KeyID)
	}
	compressed, err := k.decrypt(history.ManifestName, e.Sealed)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// sealManifest compresses first, since no host or git can do so afterwards.
func (k *Key) sealManifest(manifest []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(manifest)
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	sealed := k.encrypt(history.ManifestName, compressed.Bytes())
	return json.Marshal(envelope{Format: history.FormatVersion, KeyID: k.id, Sealed: sealed})
}
