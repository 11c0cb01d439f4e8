// Package ui is the viewer's pages: from the state in a URL and a history to a
// tree of elements. It knows no browser, so the generator pre-renders with the
// same code; package live puts the pages on screen.
package ui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// Viewer makes pages of one revision, one at a time.
type Viewer struct {
	History *history.History // nil if it could not be opened
	Zones   Zones
	// Hurried asks for a draft of a page whose largest files add little to it.
	Hurried bool

	prerendering bool
	// recent keeps what pages worked out, so that search, sort and paging only arrange rows.
	recent []remembered
}

type remembered struct {
	key   string
	value any // the type follows from the key
}

// Page is a view, ready to show.
type Page struct {
	Title string
	// State names runs by id where the link said "latest".
	State  State
	Header []*el.Node
	Main   []*el.Node
	Charts []*Chart
	// Export is nil on a page without a table.
	Export *Export
	// Draft is set if some values are still to come. The page is then to be made again, without hurry.
	Draft bool
	// NotFound is set if the link names something that this revision lacks.
	NotFound bool
}

// Continues reports whether a page is an earlier one under other settings, so that the reader stays in place.
func (p *Page) Continues(earlier *Page) bool {
	return p.Title == earlier.Title && slices.Equal(p.State.Path, earlier.State.Path)
}

// Export is a page's table as CSV.
type Export struct {
	Name  string
	Write func(io.Writer) error
}

// view is a page in the making.
type view struct {
	*Viewer
	*Page
	ctx       context.Context
	selection *query.Selection
	zone      table.Zone
	filter    string // the parameters that links carry along
	ignored   []string
}

// SiteTitle is what the site is called.
func SiteTitle(m *history.Manifest) string { return cmp.Or(m.Title, "Test history") }

// Page fails only if data cannot be loaded. Problem then gives the page to show.
func (viewer *Viewer) Page(ctx context.Context, state State, nowMs int64) (*Page, error) {
	v := viewer.begin(ctx, state, nowMs)
	err := v.build()
	var missing query.NotFoundError
	if errors.As(err, &missing) {
		err = nil
		v.Page = &Page{Title: "Not found", State: v.State, NotFound: true}
		v.add(v.empty("h1", v.Title, table.Capital(missing.Error())+".",
			v.link("/runs", "See all runs"), v.link("/tests", "Search the tests")))
	}
	v.Header = v.header()
	return v.Page, err
}

func (viewer *Viewer) begin(ctx context.Context, state State, nowMs int64) *view {
	filter := state.Filter(viewer.Zones)
	v := &view{
		Viewer: viewer, Page: &Page{State: state}, ctx: ctx,
		zone: filter.Zone, filter: state.encode(filterParams), ignored: state.Ignored,
	}
	if viewer.History != nil {
		v.selection = &query.Selection{Filter: filter.Pinned(nowMs)}
		v.selection, _ = remember(v, "selection", func() (*query.Selection, error) {
			return query.Select(viewer.History, filter, nowMs), nil
		})
	}
	return v
}

// Problem is the page for data that cannot be loaded. It shows no number, since any might be too small.
func (viewer *Viewer) Problem(state State, nowMs int64, problem error) *Page {
	v := viewer.begin(context.Background(), state, nowMs)
	advice := "Check the connection, then try again."
	var damage *history.DamageError
	if errors.As(problem, &damage) {
		advice = "If this is a download, unzip the whole folder again. " +
			"Otherwise `testlore repair --dry-run` says what can be restored."
	}
	v.Title = "Cannot show this page"
	v.Header = v.header()
	v.add(el.New("section.empty", el.With("h1", v.Title), el.With("p.bad", problem.Error()+"."), prose("p", advice),
		el.New("p", button("Try again", "refresh"))).Set("role", "alert"))
	return v.Page
}

func (v *view) add(nodes ...*el.Node) {
	for _, node := range nodes {
		if node != nil {
			v.Main = append(v.Main, node)
		}
	}
}

func (v *view) ignore(what, why string) {
	v.ignored = append(slices.Clip(v.ignored), what+" ("+why+")")
}

// choice gives a parameter's value if it is one of some, and otherwise "".
func (v *view) choice(name string, allowed ...string) string {
	value := v.State.Params[name]
	if value != "" && !slices.Contains(allowed, value) {
		v.ignore(name+"="+table.FirstLine(value), "not a choice here")
		return ""
	}
	return value
}

// remember keeps the result of some work, for the current filter, among the last few.
func remember[V any](v *view, key string, work func() (V, error)) (V, error) {
	const kept = 24
	key += "\x00" + v.filter + "\x00" + string(v.selection.Filter.From)
	i := slices.IndexFunc(v.recent, func(r remembered) bool { return r.key == key })
	if i >= 0 {
		found := v.recent[i]
		v.recent = append(slices.Delete(v.recent, i, i+1), found)
		value, _ := found.value.(V)
		return value, nil
	}
	value, err := work()
	if err == nil {
		v.recent = append(slices.Delete(v.recent, 0, max(len(v.recent)-kept+1, 0)), remembered{key, value})
	}
	return value, err
}

// Tree is the whole page. The banner, if any, stands above the content.
func (p *Page) Tree(banner *el.Node) *el.Node {
	return el.New("div.app").Add(p.Header...).Add(
		el.New("div.banners", banner),
		el.New("main", p.Main...).Set("id", "main").Set("tabindex", "-1"),
	)
}

// Prerender is the unfiltered overview as HTML, with times in UTC. It depends on the history alone.
func Prerender(ctx context.Context, h *history.History) (string, error) {
	viewer := &Viewer{History: h, Zones: func(string) (table.Zone, bool) { return table.UTC, true }}
	viewer.prerendering = true
	page, err := viewer.Page(ctx, State{}, h.UpdatedAt)
	tree := page.Tree(nil)
	tree.Children[len(tree.Children)-1].Set("aria-busy", "true")
	return tree.HTML(), err
}
