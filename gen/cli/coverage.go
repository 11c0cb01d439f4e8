package cli

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Runners give a missed coverage threshold the exit code of a failed test, and leave it out of their result files.
// Some do not print it, and some check none after a failure. So only their settings tell that one may be missed.

const thresholdDoubt = "The command also checks a coverage threshold, so the failed tests may not be all that " +
	"its exit code means. To have failures excused, check the threshold in a step of its own."

// coverageTool is a program that can fail for low coverage. Its patterns are looked for in the command and
// in its configuration, once the settings that are off have been taken out.
type coverageTool struct {
	program *regexp.Regexp // only in the command
	files   []string
	// section is the part of a file that counts, if not all of it does.
	section *regexp.Regexp
	// packageKey holds its configuration in package.json.
	packageKey string

	measures  *regexp.Regexp // nil if it always does
	threshold *regexp.Regexp
	// override is an option that outranks both.
	override *regexp.Regexp
}

const (
	optionEnd = `([^\w.-]|$)`
	// inBraces passes the members of an object, and those that nest two deep.
	inBraces = `(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*`
)

var pythonFiles = []string{
	"pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", ".coveragerc*",
}

var coverageTools = sync.OnceValue(func() []coverageTool {
	re := regexp.MustCompile
	return []coverageTool{{
		program:   re(`\bpy\.?test\b`),
		files:     pythonFiles,
		section:   re(`(?m)^[ \t]*[\w.]*(addopts|fail_under)\s*[=:].*(\n+[ \t"'-].*)*`),
		measures:  re(`--cov` + optionEnd),
		threshold: re(`fail[-_]under`),
		override:  re(`--no-cov` + optionEnd + `|--cov-fail-under[= ]0` + optionEnd),
	}, {
		program:   re(`\bcoverage["', ]+(report|xml|json|html|lcov)\b`),
		files:     pythonFiles,
		section:   re(`(?m)^[ \t]*[\w.]*fail_under.*`),
		threshold: re(`--fail-under|fail_under`),
		override:  re(`--fail-under[= ]0` + optionEnd),
	}, {
		program:    re(`\b(jest|react-scripts|craco)\b`),
		files:      []string{"jest.config.*"},
		packageKey: "jest",
		measures:   re(`--coverage` + optionEnd + `|collect-?[cC]overage\b`),
		threshold:  re(`coverage-?[tT]hreshold`),
		override:   re(`--no-coverage|--(coverage|collectCoverage)[= ]false|--coverageThreshold[= ]['"]?\{\}`),
	}, {
		program:   re(`\bvitest\b`),
		files:     []string{"vitest.config.*", "vite.config.*"},
		measures:  re(`--coverage(\.enabled)?` + optionEnd + `|\bcoverage["']?\s*:\s*\{` + inBraces + `\benabled\b`),
		threshold: re(`\bthresholds\b`),
		override:  re(`--no-coverage|--coverage(\.enabled)?[= ]false`),
	}, {
		program:    re(`\bnyc\b`),
		files:      []string{".nycrc*", "nyc.config.*"},
		packageKey: "nyc",
		threshold:  re(`check-?[cC]overage`),
		override:   re(`--no-check-coverage|--check-coverage[= ]false`),
	}, {
		program:    re(`\bc8\b`),
		files:      []string{".c8rc*", ".nycrc*"},
		packageKey: "c8",
		threshold:  re(`check-?[cC]overage|--100\b|"100"\s*:`),
		override:   re(`--no-check-coverage|--check-coverage[= ]false`),
	}, {
		program:   re(`--experimental-test-coverage`),
		threshold: re(`--test-coverage-(lines|branches|functions)`),
	}}
})

var (
	configOption = regexp.MustCompile(`\s(?:-c|--config|--cov-config|--rcfile|--nycrc-path)[= ]['"]?([^\s'";&]+)`)
	settingOff   = regexp.MustCompile(`[\w.-]+["']?(\s*[:=]\s*| )(false|undefined|null|0(\.0+)?)` + optionEnd)
)

// appliesThreshold reports whether a command measures coverage and holds it to a threshold.
func (a *app) appliesThreshold(command string) bool {
	c := readCommand(command, a.path("."))
	options := a.getenv("PYTEST_ADDOPTS")
	return slices.ContainsFunc(coverageTools(), func(tool coverageTool) bool {
		if !tool.program.MatchString(c.text) {
			return false
		}
		if tool.override != nil && tool.override.MatchString(c.text+options) {
			return false
		}
		settings := settingOff.ReplaceAllString(tool.settings(c, options), " $4")
		return tool.threshold.MatchString(settings) && (tool.measures == nil || tool.measures.MatchString(settings))
	})
}

// settings joins a command, the options in its environment, and the tool's configuration.
func (t *coverageTool) settings(c *commandText, options string) string {
	parts := []string{c.text, options}
	read := func(names []string) {
		for _, content := range c.files(names...) {
			if t.section != nil {
				content = strings.Join(t.section.FindAllString(content, -1), "\n")
			}
			parts = append(parts, content)
		}
	}
	read(t.files)
	for _, match := range configOption.FindAllStringSubmatch(strings.Join(parts, "\n"), -1) {
		read(match[1:])
	}
	for _, content := range c.files("package.json") {
		var manifest map[string]json.RawMessage
		_ = json.Unmarshal([]byte(content), &manifest) // what cannot be read sets nothing
		parts = append(parts, string(manifest[t.packageKey]))
	}
	return strings.Join(parts, "\n")
}
