package store

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// tokenVariable holds a token for the server that serverVariable, or else GitHub Actions, names.
const (
	tokenVariable  = "TESTLORE_GIT_TOKEN"
	serverVariable = "TESTLORE_GIT_SERVER"
)

type gitSetting struct{ key, value string }

// isAuthorization reports whether a setting is the header that a CI checkout leaves.
// Git sends it with every request, and so never tries other credentials.
func (s gitSetting) isAuthorization() bool {
	return strings.HasSuffix(strings.ToLower(s.key), ".extraheader") &&
		strings.HasPrefix(strings.ToLower(s.value), "authorization:")
}

// logins gives the settings with which to reach a remote, in the order to try them.
func logins(settings []gitSetting, remote gitRemote, environ environment) [][]gitSetting {
	withoutHeader := slices.DeleteFunc(slices.Clone(settings), gitSetting.isAuthorization)
	if remote.hasLogin {
		return [][]gitSetting{withoutHeader}
	}
	token := environ.get(tokenVariable)
	server := strings.TrimSuffix(cmp.Or(environ.get(serverVariable), environ.get("GITHUB_SERVER_URL")), "/") + "/"
	isOnServer := schemeOf(server) != "" && strings.HasPrefix(strings.ToLower(remote.address), strings.ToLower(server))
	if token == "" || !isOnServer {
		return [][]gitSetting{settings}
	}
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	withToken := slices.Concat(withoutHeader, []gitSetting{{"http." + server + ".extraheader", header}})
	// The action always has a token, and the checkout may have been given a better one.
	return [][]gitSetting{withToken, settings}
}

// borrowedSettings are those of the working folder's repository that say how to
// reach a remote, and as whom. CI checkouts leave their credentials there.
func (g gitRunner) borrowedSettings(ctx context.Context) []gitSetting {
	const keys = `^(http\.|credential\.|url\.|ssh\.|core\.(sshcommand|askpass)$|user\.(name|email)$)`
	out, err := g.run(ctx, nil, "config", "--local", "--includes", "-z", "--get-regexp", keys)
	if err != nil {
		return nil // no repository, or no such settings
	}
	var settings []gitSetting
	for _, entry := range splitAtNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, gitSetting{key, value})
	}
	return settings
}

// settings gives those that the environment passes to git.
func (e environment) settings() []gitSetting {
	count, _ := strconv.Atoi(e.get("GIT_CONFIG_COUNT")) // git itself refuses a bad count
	var settings []gitSetting
	for i := range count {
		key := e.get(fmt.Sprint("GIT_CONFIG_KEY_", i))
		value := e.get(fmt.Sprint("GIT_CONFIG_VALUE_", i))
		settings = append(settings, gitSetting{key, value})
	}
	return settings
}

// withSettings replaces them. The environment keeps credentials off the disk and off command lines.
func (e environment) withSettings(settings []gitSetting) environment {
	e = append(slices.Clone(e), fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, setting := range settings {
		e = append(e, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting.key))
		e = append(e, fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting.value))
	}
	return e
}
