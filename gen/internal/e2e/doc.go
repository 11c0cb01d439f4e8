// Package e2e tests the viewer in real browsers, on sites that the commands wrote.
package e2e
