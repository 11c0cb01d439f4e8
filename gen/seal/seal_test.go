package seal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/store"
)

const plainName = "data/details-7-0123456789abcdef.parquet"

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func noise(size int) []byte {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func streamed(data []byte) store.File {
	open := func() (io.ReadCloser, error) { return io.NopCloser(iotest.HalfReader(bytes.NewReader(data))), nil }
	return store.File{Name: plainName, Open: open, Size: int64(len(data))}
}

func decryptStreamed(key *Key, stored string, data []byte) ([]byte, error) {
	content, err := key.Decrypting(stored, iotest.DataErrReader(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(content)
}

func TestWholeAndStreamedFilesReadEachOther(t *testing.T) {
	key := must(ParseKey(NewKey()))
	for _, size := range []int{0, 1, chunkBytes - 1, chunkBytes, chunkBytes + 1, 2 * chunkBytes, 2*chunkBytes + 77} {
		data := noise(size)
		for _, file := range []store.File{{Name: plainName, Data: data}, streamed(data)} {
			sealed := key.SealFile(file)
			content := must(io.ReadAll(must(sealed.Content())))
			if int64(len(content)) != sealed.Len() {
				t.Errorf("%d bytes became %d, and %d were announced", size, len(content), sealed.Len())
			}
			whole := must(key.Decrypt(sealed.Name, content))
			if whole == nil || !bytes.Equal(whole, data) {
				t.Errorf("%d bytes did not come back whole", size)
			}
			if !bytes.Equal(must(decryptStreamed(key, sealed.Name, content)), data) {
				t.Errorf("%d bytes did not come back streamed", size)
			}
		}
	}
}

func TestEveryEncryptionHasANewNonce(t *testing.T) {
	key := must(ParseKey(NewKey()))
	sealed := key.SealFile(streamed(make([]byte, 2*chunkBytes)))
	first := must(io.ReadAll(must(sealed.Content())))
	second := must(io.ReadAll(must(sealed.Content())))
	if bytes.Equal(first[:nonceBytes], second[:nonceBytes]) {
		t.Error("two encryptions share a nonce")
	}
	if bytes.Count(first, first[nonceBytes:nonceBytes+32]) != 1 {
		t.Error("two chunks share a nonce")
	}
}

func TestAnyChangeIsDetected(t *testing.T) {
	key := must(ParseKey(NewKey()))
	data := noise(2*chunkBytes + 50)
	file := key.SealFile(store.File{Name: plainName, Data: data})
	other := key.SealFile(store.File{Name: "data/details-7-fedcba9876543210.parquet", Data: data})
	again := key.SealFile(store.File{Name: plainName, Data: data})
	const second, third = nonceBytes + chunkBytes + tagBytes, nonceBytes + 2*(chunkBytes+tagBytes)
	flipped := func(at int) []byte {
		content := slices.Clone(file.Data)
		content[at] ^= 1
		return content
	}
	good := file.Data
	for name, content := range map[string][]byte{
		"empty":                 {},
		"only the nonce":        good[:nonceBytes],
		"a bit of the nonce":    flipped(3),
		"a bit of a chunk":      flipped(second + 9),
		"a bit of the last tag": flipped(len(good) - 1),
		"cut after a chunk":     good[:third],
		"a byte more":           append(slices.Clone(good), 0),
		"chunks swapped":        slices.Concat(good[:nonceBytes], good[second:third], good[nonceBytes:second], good[third:]),
		"another's chunk":       slices.Concat(good[:third], again.Data[third:]),
		"another file":          other.Data,
	} {
		_, wholeErr := key.Decrypt(file.Name, content)
		_, streamErr := decryptStreamed(key, file.Name, content)
		for _, err := range []error{wholeErr, streamErr} {
			if _, ok := errors.AsType[*history.DamageError](err); !ok {
				t.Errorf("%s: got %v, want damage", name, err)
			}
		}
	}
}

func TestABrokenDownloadIsNotDamage(t *testing.T) {
	key := must(ParseKey(NewKey()))
	file := key.SealFile(store.File{Name: plainName, Data: noise(100)})
	broken := fmt.Errorf("download: %w", io.ErrUnexpectedEOF)
	content := io.MultiReader(bytes.NewReader(file.Data[:50]), iotest.ErrReader(broken))
	if _, err := io.ReadAll(must(key.Decrypting(file.Name, content))); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestStoredNamesKeepOnlyFolderAndRevision(t *testing.T) {
	key := must(ParseKey(NewKey()))
	stored := key.StoredName(plainName)
	if !strings.HasPrefix(stored, "data/"+key.ID()+"-7-") || strings.Contains(stored, "0123456789abcdef") {
		t.Errorf("got %s", stored)
	}
	if IDOfName(stored) != key.ID() || IDOfName(stored+".js") != key.ID() {
		t.Errorf("%s does not name its key", stored)
	}
	for _, name := range []string{"data/outcomes-1-0123456789abcdef.parquet", "evidence/e-1-0123456789abcdef.bin"} {
		if IDOfName(name) != "" {
			t.Errorf("%s counts as encrypted", name)
		}
	}
	for _, name := range []string{"index.html", "viewer/v-1-0123456789abcdef/style.css"} {
		if key.StoredName(name) != name {
			t.Errorf("%s was renamed", name)
		}
	}
}

func TestKeysAsPeoplePasteThem(t *testing.T) {
	text := NewKey()
	id := must(ParseKey(text)).ID()
	for _, form := range []string{text + "\r\n", " " + text, `"` + text + `"`, "\uFEFF" + text, strings.ToUpper(text)} {
		if must(ParseKey(form)).ID() != id {
			t.Errorf("%q is another key", form)
		}
	}
	for _, form := range []string{"hunter2hunter2", text[:len(text)-2], text + "00", text[len(keyPrefix):]} {
		if _, err := ParseKey(form); err == nil || strings.Contains(err.Error(), form[4:12]) {
			t.Errorf("%q: got %v", form, err)
		}
	}
}

func TestAManifestOpensOnlyWithItsKey(t *testing.T) {
	key := must(ParseKey(NewKey()))
	plain := []byte(`{"testlore_format":1,"revision":1,"title":"sealed","runs":[],"tests":[],"segments":[]}`)
	sealed := must(key.SealChange(store.Change{Manifest: plain})).Manifest
	for name, c := range map[string]struct {
		key    *Key
		stored []byte
		want   error
	}{
		"its key":            {key, sealed, nil},
		"plain":              {nil, plain, nil},
		"no key":             {nil, sealed, ErrNoKey},
		"another key":        {must(ParseKey(NewKey())), sealed, ErrWrongKey},
		"a key, but not one": {key, plain, ErrPlain},
	} {
		opened, err := c.key.OpenManifest(c.stored)
		if !errors.Is(err, c.want) || err == nil && !bytes.Equal(opened, plain) {
			t.Errorf("%s: got %q and %v", name, opened, err)
		}
	}
}
