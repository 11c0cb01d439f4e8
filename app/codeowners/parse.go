// Package codeowners reads CODEOWNERS files as GitHub and GitLab define them, and says who owns a path.
package codeowners

import "strings"

// Dialect is a host's reading of the file.
type Dialect uint8

// The two differ in where a pattern is anchored, and GitLab adds sections and exclusions.
const (
	GitHub Dialect = iota
	GitLab
)

// Places are where a host looks for the file, in order, from the repository's root.
func (d Dialect) Places() []string {
	if d == GitLab {
		return []string{"CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"}
	}
	return []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}
}

// MaxBytes is the size from which GitHub does not read the file.
const MaxBytes = 3 << 20

// Rule is one line of a file, in a form that is the same for both dialects.
type Rule struct {
	// Section is in lower case. Each section gives a path the owners of its last rule that matches.
	Section string
	// Glob matches whole paths from the root. A "**" stands for any number of folders, or at the end for all below.
	Glob string
	// Owners are separated by spaces. A rule without any takes ownership away.
	Owners string
	// Excludes says that no rule of the section applies to these paths.
	Excludes bool
}

// Parse leaves out the lines that the host would not use.
func Parse(text string, dialect Dialect) (rules []Rule) {
	var section, sectionOwners string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if dialect == GitHub {
			rules = append(rules, gitHubRules(line)...)
			continue
		}
		if name, owners, ok := cutHeading(line); ok {
			section = name
			sectionOwners = owners
			continue
		}
		rule := gitLabRule(line, sectionOwners)
		rule.Section = section
		rules = append(rules, rule)
	}
	return rules
}

// gitHubRules follows gitignore: a slash before the end anchors a pattern, and a folder takes in all below it.
func gitHubRules(line string) []Rule {
	pattern, rest := cutPattern(line)
	rest, _, _ = strings.Cut(rest, "#")
	owners := ownersIn(rest)
	unsupported := pattern[0] == '!' || strings.HasPrefix(pattern, `\#`) || hasRange(pattern)
	if unsupported || len(owners) != len(strings.Fields(rest)) {
		return nil
	}
	glob := strings.Trim(pattern, "/")
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		glob = "**/" + glob
	}
	itself := Rule{Glob: glob, Owners: strings.Join(owners, " ")}
	below := Rule{Glob: strings.TrimPrefix(glob+"/**", "/"), Owners: itself.Owners}
	switch {
	case strings.HasSuffix(pattern, "**/"): // at least one folder
		return []Rule{{Glob: glob + "/*/**", Owners: itself.Owners}}
	case strings.HasSuffix(pattern, "/"):
		return []Rule{below}
	case strings.HasSuffix(glob, "/*") || strings.HasSuffix(glob, "/**"):
		return []Rule{itself}
	}
	return []Rule{itself, below}
}

func hasRange(pattern string) bool {
	return strings.Contains(strings.ReplaceAll(pattern, `\[`, ""), "[")
}

// gitLabRule anchors a pattern only at a leading slash, and takes in all below only after a trailing one.
func gitLabRule(line, sectionOwners string) Rule {
	line, excludes := strings.CutPrefix(line, "!")
	pattern, rest := cutPattern(line)
	glob, anchored := strings.CutPrefix(pattern, "/")
	if !anchored {
		glob = "**/" + glob
	}
	switch {
	case strings.HasSuffix(pattern, "/"):
		glob += "**"
	case strings.HasSuffix(glob, "/**"): // only "**/" reaches into folders there
		glob = strings.TrimSuffix(glob, "*")
	}
	rule := Rule{Glob: glob, Owners: strings.Join(ownersIn(rest), " "), Excludes: excludes}
	if rule.Owners == "" {
		rule.Owners = sectionOwners
	}
	return rule
}

// cutHeading reads [NAME], with an optional ^ before it, and a number of approvals and default owners after it.
func cutHeading(line string) (name, owners string, ok bool) {
	rest, opens := strings.CutPrefix(strings.TrimPrefix(line, "^"), "[")
	name, rest, closes := strings.Cut(rest, "]")
	if !opens || !closes {
		return "", "", false
	}
	return strings.ToLower(strings.TrimSpace(name)), strings.Join(ownersIn(rest), " "), true
}

// cutPattern splits a line at its first space that has no backslash before it.
func cutPattern(line string) (pattern, rest string) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case ' ', '\t':
			return line[:i], line[i:]
		}
	}
	return line, ""
}

// ownersIn finds users, teams, roles and mail addresses.
func ownersIn(text string) (owners []string) {
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word[:len(word)-1], "@") {
			owners = append(owners, word)
		}
	}
	return owners
}
