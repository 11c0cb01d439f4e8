package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/gen/archive/jsonscan"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// ErrNotResults marks a file that is something else, as opposed to a damaged result file.
var ErrNotResults = errors.New("holds no test results")

// detect recognises a file by its content. Its name only decides whether a
// file that cannot be recognised counts as damaged.
func (in *input) detect() (*Format, error) {
	if in.InReport != nil {
		return &allureSiteFormat, nil
	}
	name := strings.TrimSuffix(strings.ToLower(in.Name), ".gz")
	extension := path.Ext(name)
	start := bytes.TrimSpace(in.head)
	var format *Format
	var damage error
	switch {
	case len(start) == 0:
		damage = errors.New("the file is empty")
	case bytes.IndexByte(start[:min(len(start), 2)], 0) >= 0:
		damage = errors.New("it starts with NUL bytes; if it is UTF-16 without a byte order mark, save it as UTF-8")
	case start[0] == '<':
		format, damage = in.detectXML()
	case start[0] == '{' || start[0] == '[':
		format, damage = in.detectJSON()
	}
	if format != nil {
		return format, nil
	}
	isDamaged := damage != nil && len(start) > 0
	for _, format := range formats {
		hasItsName := format.suffix != "" && strings.HasSuffix(name, format.suffix)
		isClaimed := format.claims != nil && format.claims(in.head)
		if isClaimed || hasItsName && isDamaged {
			return format, nil
		}
	}
	isData := slices.Contains([]string{".xml", ".trx", ".json", ".jsonl", ".tap"}, extension)
	mayHaveBanner := isData || extension == ""
	if mayHaveBanner && in.blankBanner() {
		return in.detect()
	}
	if damage == nil {
		if err := in.checkUnread(); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%w in a known format (%s)", ErrNotResults, strings.Join(FormatNames(), ", "))
	}
	// JSON with comments is common in settings, so bad JSON is suspect only if it ends early or began like results.
	mayBeSettings := errors.Is(damage, jsonscan.ErrSyntax) && !in.resembles
	damage = in.explainJSON(damage)
	if isData && !mayBeSettings {
		return nil, damage
	}
	return nil, fmt.Errorf("%w: %w", ErrNotResults, damage)
}

// blankBanner overwrites the lines that a package manager prints before a redirected report.
func (in *input) blankBanner() bool {
	const longestBanner = 4 << 10
	end := 0
	hasText := false
	for line := range bytes.Lines(in.head[:min(len(in.head), longestBanner)]) {
		text := bytes.TrimSpace(line)
		if opensDocument(line) {
			blankLines(in.head[:end])
			return hasText
		}
		if !hasText && opensDocument(text) { // the document itself, indented
			return false
		}
		end += len(line)
		hasText = hasText || len(text) > 0
	}
	return false
}

// opensDocument tells the first line of JSON or XML from a log's line, which may start with a bracket too.
func opensDocument(line []byte) bool {
	if bytes.HasPrefix(line, []byte("[")) {
		rest := bytes.TrimSpace(line[1:])
		return len(rest) == 0 || rest[0] == '{'
	}
	return bytes.HasPrefix(line, []byte("{")) || bytes.HasPrefix(line, []byte("<"))
}

// blankLines keeps the places of what follows, for errors.
func blankLines(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// sniff runs look on the head, and on the whole file if that was too short to tell.
func (in *input) sniff(look func(io.Reader) (*Format, error)) (*Format, error) {
	format, err := look(bytes.NewReader(in.head))
	if err == nil || in.whole {
		return format, err
	}
	text, closer, err := in.reopen()
	if err != nil {
		return nil, err
	}
	defer closer()
	return look(text)
}

func (in *input) detectXML() (*Format, error) {
	return in.sniff(func(r io.Reader) (*Format, error) {
		s := xmlscan.New(r, in.buffer[:0:1024])
		for root := range s.Children() {
			for _, format := range formats {
				if slices.Contains(format.roots, string(root)) {
					return format, nil
				}
			}
			return nil, nil
		}
		s.Fail("the file ends before its first element: it was cut off")
		return nil, s.Err()
	})
}

// detectJSON reads the keys of the first object, two levels deep, until they name a format.
func (in *input) detectJSON() (*Format, error) {
	return in.sniff(func(r io.Reader) (*Format, error) {
		s := &in.reader.scanner
		s.Reset(nil, r)
		search := keySearch{scanner: s}
		if s.Peek() == jsonscan.Array {
			for range s.Elements() {
				search.first()
				break
			}
		} else {
			search.first()
		}
		in.resembles = len(search.seen) > 1 || slices.ContainsFunc(search.seen, isTellingKey)
		if search.found != nil {
			return search.found, nil
		}
		return nil, s.Err()
	})
}

// isTellingKey knows the keys that suggest results by themselves, and that come long before those which confirm it.
func isTellingKey(key string) bool { return key == "elements" || key == "stats.passes" }

type keySearch struct {
	scanner *jsonscan.Scanner
	seen    []string // only keys that some format asks for
	found   *Format
}

// first reads the file's first value, so that its faults are found whatever its kind.
func (k *keySearch) first() {
	if k.scanner.Peek() == jsonscan.Object {
		k.object("")
	} else {
		k.scanner.Skip()
	}
}

// object leaves any other value unread.
func (k *keySearch) object(prefix string) {
	if k.scanner.Peek() != jsonscan.Object {
		return
	}
	for key := range k.scanner.Keys() {
		k.add(prefix + key)
		if k.found == nil && prefix == "" {
			k.object(key + ".")
		}
		if k.found != nil {
			return
		}
	}
}

func (k *keySearch) add(key string) {
	isMissing := func(key string) bool { return !slices.Contains(k.seen, key) }
	for _, format := range formats {
		for _, set := range format.keys {
			if !slices.Contains(set, key) {
				continue
			}
			if isMissing(key) {
				k.seen = append(k.seen, key)
			}
			if !slices.ContainsFunc(set, isMissing) {
				k.found = format
				return
			}
		}
	}
}
