package ui

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// State is all that a view depends on. It is the URL's hash.
type State struct {
	Path   []string
	Params map[string]string
	// Ignored says what of the link could not be used.
	Ignored []string
}

// filterParams go along from page to page.
var filterParams = []string{"from", "to", "last", "range", "tz", "stream", "branch", "commit", "spec", "project", "tag"}

// allParams is also their order in a link.
var allParams = slices.Concat([]string{"a", "b", "test"}, filterParams, []string{"view", "baseline", "runs", "steps", "skip", "q", "status", "sort", "size", "page"})

const largestPage = 1000

// Zones finds a time zone by name. The empty name is the reader's own.
type Zones func(name string) (table.Zone, bool)

// ParseState takes any hash. What it cannot use, it notes and leaves out.
func ParseState(hash string, zones Zones) State {
	path, params, _ := strings.Cut(strings.TrimPrefix(hash, "#"), "?")
	s := State{Params: map[string]string{}}
	for segment := range strings.SplitSeq(path, "/") {
		if segment != "" {
			s.Path = append(s.Path, unescape(segment))
		}
	}
	for pair := range strings.SplitSeq(strings.ReplaceAll(params, "&amp;", "&"), "&") {
		name, value, _ := strings.Cut(strings.ReplaceAll(pair, "+", " "), "=")
		if name, value = unescape(name), unescape(value); name != "" && (value != "" || !slices.Contains(allParams, name)) {
			s.take(name, value, zones)
		}
	}
	if from, to := s.Params["from"], s.Params["to"]; to != "" && from > to {
		s.Ignored = append(s.Ignored, "from="+from+" and to="+to+" (the range ends before it begins)")
		delete(s.Params, "from")
		delete(s.Params, "to")
	}
	if last := s.Params["last"]; last != "" && s.Params["from"]+s.Params["to"] != "" {
		s.Ignored = append(s.Ignored, "last="+last+" (the link also has dates)")
		delete(s.Params, "last")
	}
	return s
}

func (s *State) take(name, given string, zones Zones) {
	value, problem := given, ""
	switch name {
	case "from", "to":
		date, err := query.ParseDate(given)
		if value = string(date); err != nil {
			problem = "not a date as YYYY-MM-DD"
		}
	case "last":
		last, err := query.ParseLast(given)
		if value = last.String(); err != nil {
			problem = "not a period such as 7d"
		}
	case "tz":
		value = strings.ReplaceAll(given, " ", "+")
		if _, ok := zones(value); !ok {
			problem = "not a time zone"
		}
	case "page", "size", "runs", "skip":
		if n, err := strconv.Atoi(given); (err != nil || n < 1 || n > 1e9) && (name != "runs" || given != "all") {
			problem = "not a whole number from 1"
		} else if name == "size" && n > largestPage {
			problem = "a page has at most " + table.FormatCount(largestPage) + " rows"
		}
	default:
		if !slices.Contains(allParams, name) {
			problem = "not a known setting"
		}
	}
	if problem != "" {
		s.Ignored = append(s.Ignored, table.FirstLine(strings.TrimSuffix(name+"="+given, "="))+" ("+problem+")")
		return
	}
	s.Params[name] = value
}

// unescape leaves a % that begins no escape as it is, as in q=100%.
func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				out, i = append(out, byte(code)), i+2
				continue
			}
		}
		out = append(out, text[i])
	}
	return strings.ToValidUTF8(string(out), "\uFFFD")
}

// Hash is the state as a link.
func (s State) Hash() string {
	segments := make([]string, len(s.Path))
	for i, segment := range s.Path {
		segments[i] = url.PathEscape(segment)
	}
	return joinParams("#/"+strings.Join(segments, "/"), s.encode(allParams))
}

func joinParams(link, params string) string {
	switch {
	case params == "":
		return link
	case strings.Contains(link, "?"):
		return link + "&" + params
	}
	return link + "?" + params
}

func (s State) encode(names []string) string {
	var pairs []string
	for _, name := range names {
		if value := s.Params[name]; value != "" {
			pairs = append(pairs, name+"="+strings.ReplaceAll(url.QueryEscape(value), "%2F", "/"))
		}
	}
	return strings.Join(pairs, "&")
}

// With sets pairs of name and value; an empty value clears. Any change but of the page goes back to page one.
func (s State) With(pairs ...string) State {
	next := State{Path: s.Path, Params: map[string]string{}}
	maps.Copy(next.Params, s.Params)
	for i := 0; i+1 < len(pairs); i += 2 {
		if name := pairs[i]; name != "a" && name != "b" {
			delete(next.Params, "page")
		}
		if next.Params[pairs[i]] = pairs[i+1]; pairs[i+1] == "" {
			delete(next.Params, pairs[i])
		}
	}
	return next
}

// HasCharts reports whether the page draws charts, before it is made.
func (s State) HasCharts() bool {
	return slices.Equal(s.Path, []string{"trends"}) || len(s.Path) == 2 && slices.Contains([]string{"tests", "files", "suites"}, s.Path[0])
}

// Elsewhere is another page under the same filter.
func (s State) Elsewhere(page string) State {
	next := State{Path: []string{page}}
	for _, name := range filterParams {
		next = next.With(name, s.Params[name])
	}
	return next
}

// Unfiltered is the same view of the whole history.
func (s State) Unfiltered() State {
	for _, name := range filterParams {
		s = s.With(name, "")
	}
	return s
}

func (s State) number(name string, fallback int) int {
	if n, err := strconv.Atoi(s.Params[name]); err == nil {
		return n
	}
	return fallback
}

// Filter is what the state says of runs and tests.
func (s State) Filter(zones Zones) query.Filter {
	p := s.Params
	last, _ := query.ParseLast(p["last"]) // checked when parsed; zero if absent
	zone, _ := zones(p["tz"])
	return query.Filter{
		From: query.Date(p["from"]), To: query.Date(p["to"]), Last: last, Zone: zone,
		Stream: p["stream"], Branch: p["branch"], Commit: p["commit"], Spec: p["spec"], Project: p["project"], Tag: p["tag"],
	}
}

// Pinned gives the same rows to a reader in another zone, on another day.
func (s State) Pinned(zones Zones, nowMs int64) State {
	f := s.Filter(zones).Pinned(nowMs)
	if !f.Dated() {
		return s
	}
	return s.With("last", "", "from", string(f.From), "to", string(f.To), "tz", f.Zone.Name(), "page", s.Params["page"])
}

// Picked ticks or unticks a run for comparison. A third tick replaces the first.
func (s State) Picked(run string, ticked bool) State {
	picks := slices.DeleteFunc([]string{s.Params["a"], s.Params["b"]}, func(id string) bool { return id == "" || id == run })
	if ticked {
		picks = query.Newest(append(picks, run), 2)
	}
	picks = append(picks, "", "")
	return s.With("a", picks[0], "b", picks[1])
}
