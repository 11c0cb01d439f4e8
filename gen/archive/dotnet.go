package archive

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// frameworkOf finds the target framework in an assembly's path, such as net48 or net8.0-windows.
func frameworkOf(assembly string) string {
	folders := strings.Split(strings.ToLower(slashed(assembly)), "/")
	// It is the assembly's folder, or above a runtime's and a publish folder.
	folders = folders[max(0, len(folders)-4) : len(folders)-1]
	for _, folder := range slices.Backward(folders) {
		folder = folder[strings.LastIndexByte(folder, '_')+1:] // the artifacts layout has debug_net8.0
		name, _, _ := strings.Cut(folder, "-")
		family := strings.TrimRight(name, "0123456789.")
		hasVersion := len(name) >= len(family)+2
		if hasVersion && (family == "net" || family == "netcoreapp") {
			return folder
		}
	}
	return ""
}

// setFramework gives a test a history for each framework that its assembly is built for.
func setFramework(test *model.Test, framework string) {
	if framework != "" {
		keepFormerNames(test)
		test.Project = framework
	}
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

func withoutQualifier(name, qualifier string) string {
	if qualifier == "" {
		return name
	}
	rest, ok := strings.CutPrefix(name, qualifier+".")
	if !ok || rest == "" {
		return name
	}
	return rest
}

// readMessageAndStack reads an error as TRX and NUnit write it.
func readMessageAndStack(s *xmlscan.Scanner) *model.Error {
	var message, stack string
	for name := range s.Children() {
		switch string(name) {
		case "message":
			message = s.Text(maxText, nil)
		case "stacktrace", "stack-trace":
			stack = s.Text(maxText, nil)
		}
	}
	return newError(message, stack)
}
