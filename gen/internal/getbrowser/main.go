// Command getbrowser makes sure that the tests have a browser. If it finds
// none, it installs Chromium or Chrome with the system's package manager.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/testlore/testlore/gen/internal/e2e/browser"
)

var installers = [][]string{
	{"apt-get update", "apt-get install -y chromium"},
	{"dnf install -y chromium"},
	{"zypper --non-interactive install chromium"},
	{"pacman -S --noconfirm chromium"},
	{"apk add chromium"},
	{"brew install --cask google-chrome"},
}

func main() {
	path, err := browser.Find()
	if err != nil && os.Getenv("TESTLORE_CHROME") == "" {
		if err = install(); err == nil {
			path, err = browser.Find()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "getbrowser:", err)
		os.Exit(1)
	}
	fmt.Println("The browser tests use", path)
}

// install uses the first package manager that the system has, if any.
func install() error {
	for _, commands := range installers {
		if _, err := exec.LookPath(strings.Fields(commands[0])[0]); err != nil {
			continue
		}
		fmt.Println("The tests need Chrome or Chromium, and there is none. Installing one.")
		for _, command := range commands {
			if os.Geteuid() != 0 && !strings.HasPrefix(command, "brew") {
				command = "sudo " + command
			}
			fmt.Println(command)
			args := strings.Fields(command)
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Stdin = os.Stdin
			cmd.Stdout = os.Stdout
			cmd.Stderr = os.Stderr
			cmd.Env = append(cmd.Environ(), "DEBIAN_FRONTEND=noninteractive")
			if err := cmd.Run(); err != nil {
				return fmt.Errorf("%s: %w; install a browser yourself, or set TESTLORE_CHROME to its path", command, err)
			}
		}
		break
	}
	return nil
}
