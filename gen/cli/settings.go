package cli

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
)

// setting is one key of config.
type setting struct {
	key, about string
	repeats    bool // it takes several values
	// get gives the values in force, which are the defaults if none was set.
	get func(*history.Manifest) []string
	// set stores one value. An empty one brings the default back.
	set func(m *history.Manifest, value string) error
}

func settings() []setting {
	return []setting{
		{key: "title", about: "the site's title", get: getTitle, set: setTitle},
		{key: "report-url", about: "where the report is published, for links", get: getReportURL, set: setReportURL},
		{key: "main-branch", about: "the branch that others are judged against", get: getMainBranch, set: setMainBranch},
		{key: "errors", about: "how much error text to store: full, message or none", get: getErrors, set: setErrors},
		{key: "mask", about: "regular expressions for what varies in titles", get: getMasks, set: addMask, repeats: true},
		{key: "evidence", about: "whether to store steps, output and attachments", get: getEvidence, set: setEvidence},
		{key: "evidence-days", about: "how many days evidence is kept", get: getEvidenceDays, set: setEvidenceDays},
		{key: "evidence-size", about: "how much evidence is kept, such as 200MB", get: getEvidenceSize, set: setEvidenceSize},
	}
}

func settingKeys() (keys []string) {
	for _, s := range settings() {
		keys = append(keys, s.key)
	}
	return keys
}

func findSetting(key string) (setting, error) {
	i := slices.Index(settingKeys(), strings.ToLower(strings.ReplaceAll(key, "_", "-")))
	if i < 0 {
		return setting{}, fmt.Errorf("there is no setting %q; choose one of %s", key, strings.Join(settingKeys(), ", "))
	}
	return settings()[i], nil
}

// replace gives a setting some values in place of those that it has.
func (s setting) replace(m *history.Manifest, values []string) error {
	if len(values) > 1 && !s.repeats {
		return fmt.Errorf("%s takes one value; put it in quotes if it has spaces", s.key)
	}
	for _, value := range append([]string{""}, values...) {
		if !s.repeats {
			value = strings.TrimSpace(value)
		}
		if err := s.set(m, value); err != nil {
			return fmt.Errorf("%s: %w", s.key, err)
		}
	}
	return nil
}

func unlessEmpty(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func getTitle(m *history.Manifest) []string { return unlessEmpty(m.Title) }

func setTitle(m *history.Manifest, value string) error {
	m.Title = value
	m.TitleChosen = value != ""
	return nil
}

func getReportURL(m *history.Manifest) []string { return unlessEmpty(m.Settings.ReportURL) }

func setReportURL(m *history.Manifest, value string) error {
	if value == "" {
		m.Settings.ReportURL = ""
		return nil
	}
	value, _, _ = strings.Cut(value, "#") // a copied link names a page, and may hold the key
	address, err := url.Parse(value)
	switch {
	case err != nil || !query.IsWebAddress(value) || address.Host == "":
		return errors.New("give an address that begins with https:// or http://")
	case address.User != nil:
		return errors.New("the address must not hold a user name or password, as the site may be public")
	}
	m.Settings.ReportURL = value
	return nil
}

func getMainBranch(m *history.Manifest) []string { return unlessEmpty(m.Settings.MainBranch) }

func setMainBranch(m *history.Manifest, value string) error {
	m.Settings.MainBranch = strings.TrimPrefix(value, "refs/heads/")
	return nil
}

func getErrors(m *history.Manifest) []string { return []string{string(m.ErrorPolicy())} }

func setErrors(m *history.Manifest, value string) error {
	policy := history.ErrorPolicy(strings.ToLower(value))
	if policy != "" && !slices.Contains(history.ErrorPolicies, policy) {
		return errors.New("choose one of full, message, none")
	}
	m.Settings.Errors = policy
	return nil
}

func getMasks(m *history.Manifest) []string { return m.Settings.Masks }

func addMask(m *history.Manifest, value string) error {
	if value == "" {
		m.Settings.Masks = nil
		return nil
	}
	if _, err := regexp.Compile(value); err != nil {
		return err
	}
	m.Settings.Masks = append(m.Settings.Masks, value)
	return nil
}

func getEvidence(m *history.Manifest) []string {
	return []string{strconv.FormatBool(m.KeepsEvidence())}
}

func setEvidence(m *history.Manifest, value string) error {
	switch strings.ToLower(value) {
	case "":
		m.Settings.Evidence = nil
	case "true", "on", "yes", "1":
		m.Settings.Evidence = new(true)
	case "false", "off", "no", "0":
		m.Settings.Evidence = new(false)
	default:
		return errors.New("choose true or false")
	}
	return nil
}

func getEvidenceDays(m *history.Manifest) []string { return []string{strconv.Itoa(m.EvidenceDays())} }

func setEvidenceDays(m *history.Manifest, value string) error {
	const mostDays = 36500
	if value == "" {
		m.Settings.EvidenceDays = 0
		return nil
	}
	days, err := strconv.Atoi(strings.TrimRight(strings.ToLower(value), " days"))
	if err != nil || days < 1 || days > mostDays {
		return fmt.Errorf("give a whole number of days from 1 to %d", mostDays)
	}
	m.Settings.EvidenceDays = days
	return nil
}

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]*)$`)
	sizeUnits   = map[string]float64{
		"": 1, "b": 1, "k": 1e3, "kb": 1e3, "m": 1e6, "mb": 1e6, "g": 1e9, "gb": 1e9,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	}
)

// getEvidenceSize is exact, so that what config prints can be set again.
func getEvidenceSize(m *history.Manifest) []string {
	return []string{strconv.FormatFloat(float64(m.EvidenceBytes())/1e6, 'f', -1, 64) + "MB"}
}

func setEvidenceSize(m *history.Manifest, value string) error {
	const least, most = 1e3, 1e12
	if value == "" {
		m.Settings.EvidenceBytes = 0
		return nil
	}
	var bytes float64
	match := sizePattern.FindStringSubmatch(strings.ToLower(value))
	if match != nil {
		number, _ := strconv.ParseFloat(match[1], 64) // the pattern vouches for it
		bytes = number * sizeUnits[match[2]]
	}
	if bytes < least || bytes > most {
		return errors.New("give a size from 1kB to 1000GB with its unit, such as 200MB or 1.5GB")
	}
	m.Settings.EvidenceBytes = int64(math.Round(bytes))
	return nil
}
