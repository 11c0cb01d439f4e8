package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
)

//go:embed launcher.js
var launcher []byte

// npmManifest is a package.json. It has no scripts, so installing runs nothing.
type npmManifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	License     string            `json:"license"`
	Repository  string            `json:"repository"`
	Systems     []string          `json:"os,omitempty"`
	Processors  []string          `json:"cpu,omitempty"`
	Commands    map[string]string `json:"bin,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
	// Unplugged keeps Yarn from leaving the binary in a zip, where it cannot run.
	Unplugged bool `json:"preferUnplugged,omitempty"`
}

func (p platform) npmName() string { return "testlore-" + p.nodeSystem + "-" + p.nodeProcessor }

func (r release) npmPlatformPackage(p platform, c contents) (file, error) {
	return r.npmPackage(npmManifest{
		Name: p.npmName(), Description: "The testlore binary for " + p.target() + ". Install testlore, which picks it.",
		Systems: []string{p.nodeSystem}, Processors: []string{p.nodeProcessor}, Unplugged: true,
	}, c.all())
}

// npmLauncherPackage is the one that people install. Of its optional dependencies, npm takes only the one that fits.
func (r release) npmLauncherPackage() (file, error) {
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return file{}, err
	}
	manifest := npmManifest{
		Name: "testlore", Description: summary,
		Commands: map[string]string{"testlore": "launcher.js"}, Optional: map[string]string{},
	}
	for _, p := range platforms {
		manifest.Optional[p.npmName()], _ = packageVersions(r.version)
	}
	return r.npmPackage(manifest, []file{
		{name: "launcher.js", data: launcher, executable: true},
		{name: "LICENSE", data: license},
		{name: "README.md", data: []byte(description)},
	})
}

func (r release) npmPackage(manifest npmManifest, files []file) (file, error) {
	manifest.Version, _ = packageVersions(r.version)
	manifest.License = "MIT"
	manifest.Repository = "git+https://" + repository + ".git"
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return file{}, err
	}
	files = append(files, file{name: "package.json", data: text})
	return packTar(fmt.Sprintf("npm/%s-%s.tgz", manifest.Name, manifest.Version), inFolder("package", files...))
}
