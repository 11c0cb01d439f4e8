package seal

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"io"
	"slices"

	"github.com/testlore/testlore/app/history"
)

// An encrypted file is a random nonce, then its content in chunks, each with a tag.
const (
	nonceBytes = 12
	chunkBytes = 1 << 20
	tagBytes   = 16
)

// sealedSize is the size of an encrypted file. Empty content still has one chunk.
func sealedSize(size int64) int64 {
	chunks := max(1, (size+chunkBytes-1)/chunkBytes)
	return nonceBytes + size + chunks*tagBytes
}

// chunks encrypts or decrypts the chunks of one file, in order. Each is bound to the file's
// name, its place and whether it is the last, so none can be moved, swapped or cut off.
type chunks struct {
	key    *Key
	stored string
	nonce  []byte
	index  uint32
}

func (k *Key) newChunks(stored string) *chunks {
	c := &chunks{key: k, stored: stored, nonce: make([]byte, nonceBytes)}
	rand.Read(c.nonce)
	return c
}

func (c *chunks) next(last bool) (nonce, associated []byte) {
	nonce = make([]byte, nonceBytes)
	binary.BigEndian.PutUint32(nonce[nonceBytes-4:], c.index)
	subtle.XORBytes(nonce, nonce, c.nonce)
	c.index++
	if last {
		return nonce, append([]byte(c.stored), 1)
	}
	return nonce, append([]byte(c.stored), 0)
}

// chunkFunc appends the other form of the next chunk to out.
type chunkFunc func(out, chunk []byte, last bool) ([]byte, error)

func (c *chunks) seal(out, chunk []byte, last bool) ([]byte, error) {
	nonce, associated := c.next(last)
	return c.key.aead.Seal(out, nonce, chunk, associated), nil
}

func (c *chunks) open(out, chunk []byte, last bool) ([]byte, error) {
	nonce, associated := c.next(last)
	out, err := c.key.aead.Open(out, nonce, chunk, associated)
	if err != nil {
		return nil, changed(c.stored)
	}
	return out, nil
}

func changed(stored string) error {
	return &history.DamageError{File: stored, Cause: "it was changed, or swapped with another file"}
}

// convertAll applies convert to each chunk of some data in memory.
func convertAll(out, data []byte, size int, convert chunkFunc) (_ []byte, err error) {
	for len(data) > size {
		if out, err = convert(out, data[:size], false); err != nil {
			return nil, err
		}
		data = data[size:]
	}
	return convert(out, data, true)
}

func (k *Key) encrypt(stored string, data []byte) []byte {
	c := k.newChunks(stored)
	out := append(make([]byte, 0, sealedSize(int64(len(data)))), c.nonce...)
	out, _ = convertAll(out, data, chunkBytes, c.seal) // sealing cannot fail
	return out
}

func (k *Key) decrypt(stored string, data []byte) ([]byte, error) {
	if len(data) < nonceBytes {
		return nil, changed(stored)
	}
	c := &chunks{key: k, stored: stored, nonce: data[:nonceBytes]}
	return convertAll(make([]byte, 0, len(data)), data[nonceBytes:], chunkBytes+tagBytes, c.open)
}

// Decrypt gives the content of a stored file, or a *history.DamageError. A missing file, nil, stays nil.
func (k *Key) Decrypt(stored string, data []byte) ([]byte, error) {
	if !k.covers(stored) || data == nil {
		return data, nil
	}
	return k.decrypt(stored, data)
}

// Decrypting is Decrypt for content that is too large to hold. It gives no byte before its chunk is checked.
func (k *Key) Decrypting(stored string, content io.Reader) (io.Reader, error) {
	if !k.covers(stored) || content == nil {
		return content, nil
	}
	c := &chunks{key: k, stored: stored, nonce: make([]byte, nonceBytes)}
	_, err := io.ReadFull(content, c.nonce)
	if isEnd(err) {
		return nil, changed(stored)
	}
	return newChunkReader(content, chunkBytes+tagBytes, c.open), err
}

func (k *Key) encrypting(stored string, content io.Reader) io.Reader {
	c := k.newChunks(stored)
	return io.MultiReader(bytes.NewReader(c.nonce), newChunkReader(content, chunkBytes, c.seal))
}

// isEnd tells content that ended from a download that broke off, whose error only wraps one of these.
func isEnd(err error) bool {
	return slices.Contains([]error{io.EOF, io.ErrUnexpectedEOF}, err)
}

// chunkReader converts its source one chunk at a time, in place.
type chunkReader struct {
	source  *bufio.Reader
	convert chunkFunc
	buffer  []byte
	ready   []byte
	err     error
}

func newChunkReader(source io.Reader, size int, convert chunkFunc) *chunkReader {
	return &chunkReader{source: bufio.NewReader(source), convert: convert, buffer: make([]byte, size, size+tagBytes)}
}

func (r *chunkReader) Read(p []byte) (int, error) {
	if len(r.ready) == 0 && r.err == nil {
		r.ready, r.err = r.nextChunk()
	}
	if len(r.ready) == 0 {
		return 0, r.err
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

// nextChunk gives io.EOF together with the last chunk.
func (r *chunkReader) nextChunk() ([]byte, error) {
	n, err := io.ReadFull(r.source, r.buffer)
	if err == nil {
		_, err = r.source.Peek(1)
	}
	last := isEnd(err)
	if err != nil && !last {
		return nil, err
	}
	chunk, err := r.convert(r.buffer[:0], r.buffer[:n], last)
	if err == nil && last {
		err = io.EOF
	}
	return chunk, err
}

// Check gives the plain content of a listed file from what is stored for it, unless that is missing or damaged.
func (k *Key) Check(file history.File, stored []byte) ([]byte, error) {
	name := k.StoredName(file.Name)
	if stored == nil {
		return nil, &history.DamageError{File: name, Missing: true}
	}
	data, err := k.Decrypt(name, stored)
	if err != nil {
		return nil, err
	}
	return data, file.Check(data)
}
