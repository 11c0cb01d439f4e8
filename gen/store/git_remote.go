package store

import (
	"errors"
	"regexp"
	"strings"
)

// gitRemote is a repository's URL or path, or the name of a remote of the working folder's repository.
type gitRemote struct {
	address  string
	shown    string   // without credentials
	secrets  []string // what address holds that no message may show
	hasLogin bool     // address holds a password or a token
}

func parseGitRemote(address string) (gitRemote, error) {
	remote := gitRemote{address: address, shown: address}
	if strings.HasPrefix(address, "-") {
		return remote, errors.New("a git repository's address cannot start with a dash: write ./ before such a path")
	}
	if schemeOf(address) == "" {
		if strings.Contains(address, "::") && !strings.Contains(address, "[") {
			// transport::address, whose parts only its helper knows
			remote.shown = userinfoPattern.ReplaceAllString(address, "://")
		}
		return remote, nil
	}
	parsed, err := parseURL(address)
	if err != nil {
		return remote, err
	}
	remote.shown = withoutCredentials(parsed)
	if password, ok := parsed.User.Password(); ok {
		remote.secrets = append(remote.secrets, password)
		remote.hasLogin = password != ""
	}
	// Over HTTP a token may stand in for the user name. Short names are words that messages need.
	const shortestToken = 16
	name := parsed.User.Username()
	if strings.HasPrefix(parsed.Scheme, "http") && len(name) >= shortestToken {
		remote.secrets = append(remote.secrets, name)
		// Azure DevOps puts the organisation there, and again in the path.
		remote.hasLogin = remote.hasLogin || !strings.Contains(parsed.Path, name)
	}
	remote.secrets = append(remote.secrets, parsed.RawQuery)
	return remote, nil
}

// isPath follows git: an address is a path if it has no colon before its first slash, a drive's aside.
func (r gitRemote) isPath() bool {
	before, _, found := strings.Cut(r.address, ":")
	return !found || strings.ContainsAny(before, `/\`) || (onWindows && len(before) == 1)
}

var userinfoPattern = regexp.MustCompile(`://[^/\s]*@`)

// redact removes credentials from what git printed.
func (r gitRemote) redact(text string) string {
	text = userinfoPattern.ReplaceAllString(text, "://")
	for _, secret := range r.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
