// Package seal encrypts a site: the names and content of its files, and its manifest.
// docs/encryption.md gives the format, and static/cipher.js reads it in a browser.
//
// A plain name is the one that the manifest lists. A stored name is the one that the file has in the store.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"strings"
)

const (
	keyPrefix = "tlk_" // lets masking and secret scanners recognise a key
	keyBytes  = 32
	idBytes   = 4
	macBytes  = 16

	// Extension ends the stored name of every encrypted file.
	Extension = ".bin"
)

// Key encrypts and decrypts one site. The nil Key is that of a plain site: it leaves everything as it is.
type Key struct {
	id      string
	nameKey []byte
	aead    cipher.AEAD
}

// NewKey makes a random key, in the form that users keep.
func NewKey() string {
	secret := make([]byte, keyBytes)
	rand.Read(secret)
	return keyPrefix + hex.EncodeToString(secret)
}

// ParseKey reads what NewKey gave, with any quotes and space around it. Its error never repeats the text.
func ParseKey(text string) (*Key, error) {
	text = strings.ToLower(strings.Trim(text, " \t\r\n\"'\uFEFF"))
	digits, hasPrefix := strings.CutPrefix(text, keyPrefix)
	secret, err := hex.DecodeString(digits)
	wellFormed := hasPrefix && err == nil
	if !wellFormed || len(secret) != keyBytes {
		return nil, fmt.Errorf("a key is %s and %d hex digits, as `testlore key` prints it", keyPrefix, 2*keyBytes)
	}
	id, idErr := hkdf.Key(sha256.New, secret, nil, "testlore id", idBytes)
	nameKey, nameErr := hkdf.Key(sha256.New, secret, nil, "testlore names", keyBytes)
	fileKey, fileErr := hkdf.Key(sha256.New, secret, nil, "testlore files", keyBytes)
	if err := errors.Join(idErr, nameErr, fileErr); err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(fileKey)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	return &Key{id: hex.EncodeToString(id), nameKey: nameKey, aead: aead}, nil
}

// ID tells keys apart, and is not secret. That of the nil Key is empty.
func (k *Key) ID() string {
	if k == nil {
		return ""
	}
	return k.id
}

// String keeps the secret out of anything that prints a Key.
func (k *Key) String() string { return "key " + k.ID() }

// covers reports whether a file is encrypted under a name of its own. The manifest, pages and viewer are not.
func (k *Key) covers(name string) bool {
	folder, _, inFolder := strings.Cut(name, "/")
	return k != nil && inFolder && folder != "viewer"
}

// StoredName turns FOLDER/KIND-REVISION-REST into FOLDER/ID-REVISION-MAC.bin. Clean-up needs the revision.
func (k *Key) StoredName(name string) string {
	if !k.covers(name) {
		return name
	}
	_, afterKind, _ := strings.Cut(path.Base(name), "-")
	revision, _, _ := strings.Cut(afterKind, "-")
	mac := hmac.New(sha256.New, k.nameKey)
	mac.Write([]byte(name))
	return fmt.Sprintf("%s/%s-%s-%x%s", path.Dir(name), k.id, revision, mac.Sum(nil)[:macBytes], Extension)
}

// IDOfName gives the id of the key that a stored file was encrypted with, or "" for a plain file.
func IDOfName(stored string) string {
	id, _, _ := strings.Cut(path.Base(stored), "-")
	if len(id) != 2*idBytes || !strings.Contains(stored, Extension) {
		return ""
	}
	return id
}
