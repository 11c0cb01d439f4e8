// Package publish tests the real testlore binary against real stores: with
// parallel writers, crashes and failing requests, and as it is installed.
// It embeds the viewer that `make viewer` last built.
package publish
