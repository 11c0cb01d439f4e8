// Package licenses gathers the licence texts of third-party code.
package licenses

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]es?|copying|notice|patents)([.-].*)?$`)

// In joins the licence files at the top of a package's folder, and in its licenses folder.
func In(folder string) (string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	var texts []string
	for _, entry := range entries {
		if !licenseName.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
			continue
		}
		read := readText
		if entry.IsDir() {
			read = In
		}
		text, err := read(filepath.Join(folder, entry.Name()))
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		return "", fmt.Errorf("no licence file in %s", folder)
	}
	return strings.Join(texts, "\n\n"), nil
}

func readText(path string) (string, error) {
	text, err := os.ReadFile(path)
	return strings.TrimSpace(string(text)), err
}

// Section puts a package's name above its licence.
func Section(name, text string) string {
	return fmt.Sprintf("==== %s ====\n\n%s\n\n", name, text)
}
