// Package redact makes text from test results fit for a public site: it removes
// terminal codes, masks secrets, and makes workspace and home paths relative.
//
// A secret is found in one of four ways:
//
//   - by its value, which a secret-named environment variable holds (values.go);
//   - by its shape, as a service's token, a private key or a password in an address has
//     one (tokens.go, keys.go, addresses.go);
//   - by a name beside it (named.go, and the forms that it lists);
//   - by being the same as, or compared with, a secret found elsewhere in the text (echoes.go).
//
// Every rule reads a bounded window or text that it then consumes, so the time is linear.
package redact
