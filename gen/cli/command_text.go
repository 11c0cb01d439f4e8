package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// commandText is what can be read of a command without running it.
type commandText struct {
	// text is the command, and the scripts that it names.
	text string
	// folders are the working directory, and those that the text changes to.
	folders []string
	seen    map[string]bool
}

var (
	commandWord  = regexp.MustCompile(`[\w:./@-]+`)
	commentLine  = regexp.MustCompile(`(?m)^\s*(#|//|;).*`)
	folderOption = regexp.MustCompile(`(?:^|[\s(;&])(?:cd|-C|--prefix|--dir|--cwd|--root|--rootDir)[= ]['"]?([^\s'";&]+)`)
	runsScripts  = regexp.MustCompile(`\b(npm|pnpm|yarn|bun|turbo|run-[sp]|node --run)\b`)
	runsMake     = regexp.MustCompile(`\bmake\b|\bMAKE\b`)
	// makeDefinition is a variable with its value, or a target with its prerequisites and recipe.
	makeDefinition = regexp.MustCompile(`(?m)^(?:export )?([\w./-]+) *(?:[?+]?=|:)((?:\\\n|.|\n+\t)*)`)
	launcherFiles  = map[string]string{"tox": "tox.ini", "nox": "noxfile.py"}
)

func readCommand(command, folder string) *commandText {
	c := &commandText{folders: []string{folder}, seen: map[string]bool{}}
	c.add(command)
	return c
}

func (c *commandText) add(text string) {
	if c.seen[text] {
		return
	}
	c.seen[text] = true
	text = commentLine.ReplaceAllString(text, "")
	c.text += text + "\n"
	for _, match := range folderOption.FindAllStringSubmatch(text, -1) {
		c.folders = append(c.folders, pathIn(c.folders[0], match[1]))
	}
	scripts := map[string][]string{}
	if runsScripts.MatchString(text) {
		c.notePackageScripts(scripts)
	}
	if runsMake.MatchString(text) {
		for _, match := range makeDefinition.FindAllStringSubmatch(strings.Join(c.files("Makefile"), "\n"), -1) {
			scripts[match[1]] = append(scripts[match[1]], "make "+match[2]) // it may name more of them
		}
	}
	for _, word := range commandWord.FindAllString(text, -1) {
		named := scripts[word]
		if strings.HasSuffix(word, ".sh") {
			named = c.files(word)
		} else if file := launcherFiles[word]; file != "" {
			named = slices.Concat(named, c.files(file))
		}
		for _, script := range named {
			c.add(script)
		}
	}
}

// notePackageScripts gives each script its "post" script too, which is left out after a failure.
func (c *commandText) notePackageScripts(scripts map[string][]string) {
	for _, content := range c.files("package.json") {
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal([]byte(content), &manifest) // what cannot be read runs nothing
		for name, script := range manifest.Scripts {
			scripts[name] = append(scripts[name], script, manifest.Scripts["post"+name])
		}
	}
}

// files gives the contents of the files that have one of some names in any of the folders, without lines of comment.
// A name that ends in * is a prefix.
func (c *commandText) files(names ...string) (contents []string) {
	for _, folder := range c.folders {
		for _, name := range names {
			for _, path := range pathsNamed(folder, name) {
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					content, _ := os.ReadFile(path) // what cannot be read sets nothing for the runner either
					contents = append(contents, commentLine.ReplaceAllString(string(content), ""))
				}
			}
		}
	}
	return contents
}

func pathsNamed(folder, name string) (paths []string) {
	prefix, isPrefix := strings.CutSuffix(name, "*")
	if !isPrefix {
		return []string{pathIn(folder, name)}
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
