package main

import (
	"fmt"
	"slices"
	"strings"
)

// platform has its names in Go, in Node.js and in Python's wheels.
type platform struct {
	system, processor         string
	nodeSystem, nodeProcessor string
	wheelTags                 string // separated by dots
}

// The Linux binaries are static, so they suit both glibc and musl.
var platforms = []platform{
	{"linux", "amd64", "linux", "x64", "manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64"},
	{"linux", "arm64", "linux", "arm64", "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64"},
	{"darwin", "amd64", "darwin", "x64", "macosx_12_0_x86_64"},
	{"darwin", "arm64", "darwin", "arm64", "macosx_12_0_arm64"},
	{"windows", "amd64", "win32", "x64", "win_amd64"},
	{"windows", "arm64", "win32", "arm64", "win_arm64"},
}

func (p platform) target() string { return p.system + "/" + p.processor }

func (p platform) binaryName() string {
	if p.system == "windows" {
		return "testlore.exe"
	}
	return "testlore"
}

// choosePlatforms gives all for no targets. One that npm and Python have no name for here gets only an archive.
func choosePlatforms(targets []string) (chosen []platform, err error) {
	if len(targets) == 0 {
		return platforms, nil
	}
	for _, target := range targets {
		i := slices.IndexFunc(platforms, func(p platform) bool { return p.target() == target })
		system, processor, ok := strings.Cut(target, "/")
		switch {
		case i >= 0:
			chosen = append(chosen, platforms[i])
		case ok:
			chosen = append(chosen, platform{system: system, processor: processor})
		default:
			return nil, fmt.Errorf("%q is not a target such as linux/amd64", target)
		}
	}
	return chosen, nil
}
