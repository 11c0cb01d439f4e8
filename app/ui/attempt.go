package ui

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/errortext"
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// attemptView draws one attempt of a result with all its evidence.
type attemptView struct {
	*view
	query.Try
	result   *history.Stored
	evidence *history.StoredEvidence
	texts    map[string]string // of small text attachments, by file
	key      string            // tells its controls from those of other attempts
}

// loadAttempts gives a result's attempts, newest first, with their evidence.
func (v *view) loadAttempts(result *history.Stored, key string) ([]attemptView, error) {
	tries := query.AttemptsOf(result)
	slices.Reverse(tries)
	ids := make([]string, len(tries))
	for i := range tries {
		ids[i] = tries[i].EvidenceID
	}
	evidence, err := remember(v, "evidence "+strings.Join(ids, " "), func() ([]history.StoredEvidence, error) {
		return v.History.ReadEvidence(v.ctx, ids)
	})
	if err != nil {
		return nil, err
	}
	texts, err := remember(v, "texts "+strings.Join(ids, " "), func() (map[string]string, error) {
		return v.loadTexts(evidence)
	})
	attempts := make([]attemptView, len(tries))
	for i, try := range tries {
		attempts[i] = attemptView{v, try, result, &evidence[i], texts, key + " " + itoa(i)}
	}
	return attempts, err
}

func (a *attemptView) isBlank() bool { return a.Report == "" && a.EvidenceID == "" }

// card opens to the attempt's evidence. One that has nothing to show is a single line.
func (a *attemptView) card(open bool, job string) *el.Node {
	line := []*el.Node{
		el.With("h2", a.Label),
		chip(a.Outcome.String()),
		el.With("span.quiet", table.FormatDuration(table.Known(a.DurationMs))),
		el.If(!open && a.Report != "", el.With("span.error-line", table.Gist(a.Report))),
		el.If(job != "", el.With("span.quiet.job", job)),
	}
	if a.isBlank() {
		return el.New("section.card.attempt-card", el.New("div.attempt-head", line...))
	}
	// The key changes with the result, so that what a reader opened or closed does not carry over to the next.
	card := el.New("details.card.attempt-card", el.New("summary.attempt-head", line...), a.body())
	return card.Set("data-open", table.Either(open, "open ", "closed ")+a.key).Flag("open", open)
}

// body puts what went wrong beside what could be seen, so that one screen holds both.
func (a *attemptView) body() *el.Node {
	notice := query.EvidenceWords(a.evidence.State, a.History.Manifest)
	comparisons, others := splitComparisons(a.evidence.Attachments)
	text := el.New("div.attempt-column", a.errorBlock(), a.steps())
	seen := el.New("div.attempt-column", a.pictures(others), a.output(), a.files(others))
	columns := el.New("div.attempt-columns", el.If(len(text.Children) > 0, text), el.If(len(seen.Children) > 0, seen))
	return el.New("div.padded",
		el.If(len(comparisons) > 0, el.New("div.comparisons").Add(a.comparisons(comparisons)...).AsWhole()),
		columns,
		el.If(notice != "", prose("p.evidence-note", notice)))
}

func (a *attemptView) errorBlock() *el.Node {
	if a.Report == "" {
		return nil
	}
	message, trace := a.Message, a.Stack
	if message == "" {
		message, trace = trace, ""
	}
	step := query.FailingStepWords(a.evidence.Steps, a.Report)
	where := el.New("p.failing-step", el.With("span.quiet", "Failed at "), el.With("strong", step))
	block := el.New("div.error-block", el.If(step != "", where), messageBlock(message))
	block.Add(a.frames(), sourceBlock("pre.snippet", a.evidence.Snippet))
	if trace != "" {
		// Without a snippet, the stack is the only look at the code.
		stack := el.New("details.stack", el.With("summary", "Whole stack"), sourceBlock("pre", trace))
		block.Add(stack.Flag("open", a.evidence.Snippet == ""))
	}
	return block.AsWhole()
}

// messageBlock colours the expected and the actual value, and marks where they differ.
func messageBlock(message string) *el.Node {
	block := el.New("pre.message").Set("tabindex", "0")
	for _, line := range errortext.Lines(message) {
		if line.Side == "" {
			block.Add(el.Text(line.Text + "\n"))
			continue
		}
		block.Add(el.New("span.side."+string(line.Side),
			el.Text(line.Text[:line.From]),
			el.If(line.To > line.From, el.With("mark", line.Text[line.From:line.To])),
			el.Text(line.Text[line.To:]+"\n")))
	}
	return block
}

// sourceBlock picks out the line that a runner points at.
func sourceBlock(name, source string) *el.Node {
	if source == "" {
		return nil
	}
	block := el.New(name).Set("tabindex", "0")
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "> ") {
			block.Add(el.With("span.pointed", line))
		} else {
			block.Add(el.Text(line))
		}
	}
	return block
}

func (a *attemptView) frames() *el.Node {
	const most = 6
	frames := query.OwnFrames(a.result.Entry, &a.Error)
	if len(frames) == 0 {
		return el.If(a.Location != "", el.New("p.frames", el.With("code", a.Location)))
	}
	list := el.New("ul.frames").Set("aria-label", "The project's own stack frames")
	for _, frame := range frames[:min(len(frames), most)] {
		list.Add(el.New("li", a.source(frame), el.If(frame.Function != "", el.With("span.quiet", " "+frame.Function))))
	}
	return list.Add(el.If(len(frames) > most, el.With("li.quiet", "and "+itoa(len(frames)-most)+" more")))
}

func (a *attemptView) source(frame errortext.Frame) *el.Node {
	return outside(query.SourceURL(a.result, frame), el.With("code", frame.Place()))
}

func (a *attemptView) steps() *el.Node {
	if len(a.evidence.Steps) == 0 {
		return nil
	}
	return el.New("div", el.With("h3", "Steps"), a.stepList(a.evidence.Steps).Class("steps")).AsWhole()
}

// stepList is open wherever a step failed.
func (a *attemptView) stepList(steps []model.Step) *el.Node {
	list := el.New("ol")
	for i := range steps {
		step := &steps[i]
		item := el.New("li")
		if len(step.Steps) == 0 {
			item.Add(a.stepLine("div", step))
		} else {
			inside := el.New("details", a.stepLine("summary", step), a.stepList(step.Steps))
			item.Add(inside.Flag("open", step.Outcome.Failing()))
		}
		isOtherError := step.Error != "" && !query.IsErrorOf(step, a.Report)
		list.Add(item.Add(el.If(isOtherError, el.With("pre", step.Error))))
	}
	return list
}

func (a *attemptView) stepLine(tag string, step *model.Step) *el.Node {
	status := step.Outcome.String()
	line := el.New(tag+".step.is-"+status,
		el.New("span."+query.Tone(status), mark(status), hidden(status+": ")),
		el.With("span.step-title", step.Title))
	if step.Line > 0 && errortext.IsOwnFile(step.File) {
		frame := errortext.Frame{File: step.File, Line: step.Line}
		place := frame.Place()
		short := el.Text(place[strings.LastIndexByte(place, '/')+1:])
		// A link inside a summary could not be told from the summary by keyboard.
		address := table.Either(tag == "summary", "", query.SourceURL(a.result, frame))
		line.Add(outside(address, short).Class("step-place").Set("title", place))
	}
	return line.Add(el.With("span.step-time", table.FormatDuration(table.Known(step.DurationMs))))
}

// output has a search box that is part of the link, so that a search can be passed on.
func (a *attemptView) output() *el.Node {
	if len(a.evidence.Output) == 0 {
		return nil
	}
	wanted := a.State.Params["q"]
	search := el.New("input").Set("type", "search").Set("name", "q").Set("data-key", "q "+a.key).
		Set("autocomplete", "off").Set("aria-label", "Search the output").Set("placeholder", "Search the output")
	streams := el.New("div.streams")
	for _, output := range a.evidence.Output {
		streams.Add(outputBlock(output, wanted)...)
	}
	return el.New("div", el.New("div.output-head", el.With("h3", "Output"), search), streams.AsWhole())
}

// outputBlock shows a stream whole, scrolled to its end, or, with a text wanted, the numbered lines that hold it.
func outputBlock(output model.Output, wanted string) []*el.Node {
	const mostMatches = 1000
	block := el.New("pre.output").Set("tabindex", "0")
	if wanted == "" {
		block.Class("from-end").Add(el.With("span", strings.TrimRight(output.Text, "\n")))
		return []*el.Node{el.With("p.quiet.small", output.Stream), block}
	}
	lines, matches := 0, 0
	for line := range strings.Lines(output.Text) {
		lines++
		marked := markMatches(line, wanted)
		if marked == nil {
			continue
		}
		matches++
		if matches <= mostMatches {
			block.Add(el.With("span.line-number", itoa(lines))).Add(marked...)
		}
	}
	count := output.Stream + ": " + table.FormatCount(matches) + " of " + table.Plural(lines, "line")
	if matches > mostMatches {
		count += "; the first " + table.FormatCount(mostMatches) + " are shown"
	}
	return []*el.Node{el.With("p.quiet.small", count).Set("role", "status"), el.If(matches > 0, block)}
}

// markMatches ignores letter case. It gives nil for a line without a match.
func markMatches(line, wanted string) []*el.Node {
	var nodes []*el.Node
	start := 0
	for at := 0; at+len(wanted) <= len(line); at++ {
		if !strings.EqualFold(line[at:at+len(wanted)], wanted) {
			continue
		}
		nodes = append(nodes, el.Text(line[start:at]), el.With("mark", line[at:at+len(wanted)]))
		start = at + len(wanted)
		at = start - 1
	}
	if nodes == nil {
		return nil
	}
	return append(nodes, el.Text(line[start:]))
}
