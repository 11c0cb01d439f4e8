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

// Zones finds a time zone by name. The empty name is the reader's own.
type Zones func(name string) (table.Zone, bool)

// ParseState takes any hash. What it cannot use, it notes and leaves out.
func ParseState(hash string, zones Zones) State {
	path, pairs, _ := strings.Cut(strings.TrimPrefix(hash, "#"), "?")
	s := State{Params: map[string]string{}}
	for segment := range strings.SplitSeq(path, "/") {
		if segment != "" {
			s.Path = append(s.Path, unescape(segment))
		}
	}
	for pair := range strings.SplitSeq(strings.ReplaceAll(pairs, "&amp;", "&"), "&") {
		name, value, _ := strings.Cut(strings.ReplaceAll(pair, "+", " "), "=")
		if name != "" {
			s.take(unescape(name), unescape(value), zones)
		}
	}
	from := s.Params["from"]
	to := s.Params["to"]
	last := s.Params["last"]
	switch {
	case s.endsBeforeItBegins():
		s.Ignored = append(s.Ignored, "from="+from+" and to="+to+" (the range ends before it begins)")
		delete(s.Params, "from")
		delete(s.Params, "to")
	case last != "" && from+to != "":
		s.Ignored = append(s.Ignored, "last="+last+" (the link also has dates)")
		delete(s.Params, "last")
	}
	return s
}

// Crosses names the other end of the range if a date for "from" or "to" would pass it, and is otherwise "".
func (s State) Crosses(name, date string) string {
	switch {
	case !s.With(name, date).endsBeforeItBegins():
		return ""
	case name == "from":
		return "To"
	}
	return "From"
}

func (s State) endsBeforeItBegins() bool {
	return s.Params["to"] != "" && s.Params["from"] > s.Params["to"]
}

func (s *State) take(name, given string, zones Zones) {
	value, err := parseParam(name, given, zones)
	if err != nil {
		s.Ignored = append(s.Ignored, table.FirstLine(strings.TrimSuffix(name+"="+given, "="))+" ("+err.Error()+")")
	} else if value != "" {
		s.Params[name] = value
	}
}

// unescape leaves a % that begins no escape as it is, as in q=100%.
func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				out = append(out, byte(code))
				i += 2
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
	return joinParams("#/"+strings.Join(segments, "/"), s.encode(params))
}

func joinParams(link, pairs string) string {
	switch {
	case pairs == "":
		return link
	case strings.Contains(link, "?"):
		return link + "&" + pairs
	}
	return link + "?" + pairs
}

func (s State) encode(wanted []param) string {
	var pairs []string
	for _, p := range wanted {
		value := s.Params[p.name]
		if value != "" {
			pairs = append(pairs, p.name+"="+strings.ReplaceAll(url.QueryEscape(value), "%2F", "/"))
		}
	}
	return strings.Join(pairs, "&")
}

// With sets pairs of name and value; an empty value clears. Any change but a tick goes back to page one.
func (s State) With(pairs ...string) State {
	next := State{Path: s.Path, Params: map[string]string{}}
	maps.Copy(next.Params, s.Params)
	for pair := range slices.Chunk(pairs, 2) {
		name, value := pair[0], pair[1]
		if name != "a" && name != "b" {
			delete(next.Params, "page")
		}
		delete(next.Params, name)
		if value != "" {
			next.Params[name] = value
		}
	}
	return next
}

// Carrying gives a link that was made for an earlier state the choices that the reader has made since.
// It keeps those that the link itself changes, and takes only the filter to another page.
func (s State) Carrying(earlier, later State) State {
	samePage := slices.Equal(s.Path, later.Path) && slices.Equal(s.Path, earlier.Path)
	for _, p := range params {
		carried := p.filter || samePage && p.name != "page"
		before := earlier.Params[p.name]
		if carried && s.Params[p.name] == before && later.Params[p.name] != before {
			s = s.With(p.name, later.Params[p.name])
		}
	}
	return s
}

// Elsewhere is another page under the same filter.
func (s State) Elsewhere(page string) State {
	next := State{Path: []string{page}}
	for _, p := range filterParams {
		next = next.With(p.name, s.Params[p.name])
	}
	return next
}

// Unfiltered is the same view of the whole history.
func (s State) Unfiltered() State {
	for _, p := range filterParams {
		s = s.With(p.name, "")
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
	filter := query.Filter{From: query.Date(s.Params["from"]), To: query.Date(s.Params["to"])}
	filter.Last, _ = query.ParseLast(s.Params["last"]) // checked when parsed; zero if absent
	filter.Zone, _ = zones(s.Params["tz"])
	for _, attribute := range query.Attributes {
		*attribute.Field(&filter) = s.Params[attribute.Name]
	}
	return filter
}

// Pinned gives the same rows to a reader in another zone, on another day.
func (s State) Pinned(zones Zones, nowMs int64) State {
	f := s.Filter(zones).Pinned(nowMs)
	if !f.Dated() {
		return s
	}
	dated := s.With("last", "", "from", string(f.From), "to", string(f.To), "tz", f.Zone.Name())
	return dated.With("page", s.Params["page"])
}
