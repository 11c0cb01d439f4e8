// Package runners tests the binary against real test runners. Each runs the small suites in
// testdata, and testlore must agree with its counts and its exit code.
package runners
