package ingest

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// CheckLink accepts an http(s) or relative address without credentials.
func CheckLink(address string) error {
	u, err := url.Parse(address)
	switch {
	case err == nil && u.User != nil:
		return errors.New("a link must not hold a user name or password, as the site may be public")
	case err != nil, address == "", address != strings.TrimSpace(address), strings.Contains(address, `\`),
		u.Scheme == "" && strings.HasPrefix(address, "//"),
		u.Scheme != "" && (u.Scheme != "http" && u.Scheme != "https" || u.Host == ""):
		return fmt.Errorf("the link %.100q is neither an http(s) address nor a relative path", address)
	}
	return nil
}
