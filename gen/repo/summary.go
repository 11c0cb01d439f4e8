package repo

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// summarize works out a run's summary from its parts and results.
func summarize(record *model.Record) (model.Run, error) {
	run := model.Run{Label: record.Label, Results: len(record.Results)}
	byPart := make([]model.Histogram, len(record.Parts))
	var tallier model.Tallier
	for i := range record.Results {
		r := &record.Results[i]
		byPart[r.Part][r.Outcome]++
		tallier.Add(r.Test.Project, r.Test.File, r.Outcome, r.DurationMs)
	}
	var projects []model.ProjectTally
	run.Tally, projects = tallier.Tally()
	if len(record.Results) == 0 && record.Spec != "" {
		run.Files = 1
	}
	summarizeParts(&run, record.Parts, byPart)

	origin, err := json.Marshal(record.Origin)
	run.OriginJSON = string(origin)
	if err != nil || len(projects) == 0 || len(projects) == 1 && projects[0].Project == "" {
		return run, err
	}
	var stored []byte
	if len(projects) == 1 {
		stored, err = json.Marshal([]map[string]string{{"project": projects[0].Project}})
	} else {
		stored, err = json.Marshal(projects)
	}
	run.ProjectsJSON = string(stored)
	return run, err
}

func summarizeParts(run *model.Run, parts []model.Part, byPart []model.Histogram) {
	run.Counts, run.StartedAt = model.Counts{}, parts[0].StartedAt
	var timed []model.Part
	var verdicts []model.Verdict
	var countStates, detailStates []model.Completeness
	counted, unfinished := false, awaitsShards(parts)
	for i, part := range parts {
		run.StartedAt = min(run.StartedAt, part.StartedAt)
		counts := byPart[i].Counts()
		if part.Superseded { // only what the later attempt did not run again is left of it
			if counts.Total > 0 {
				run.Counts, timed, verdicts = run.Plus(counts), append(timed, part), append(verdicts, model.VerdictOf(counts))
			}
			continue
		}
		if part.Counts != nil {
			counts = *part.Counts
		}
		countsState := cmp.Or(part.CountsState, model.Complete)
		if counts.Total == model.Unknown {
			countsState = model.Unavailable
		}
		if countsState != model.Unavailable {
			run.Counts, counted = run.Plus(counts), true
		}
		verdict := model.VerdictOf(counts)
		if part.Problem != "" {
			verdict = model.VerdictFailed
		}
		timed, verdicts = append(timed, part), append(verdicts, cmp.Or(part.Verdict, verdict))
		countStates, detailStates = append(countStates, countsState), append(detailStates, cmp.Or(part.DetailsState, model.Complete))
		unfinished = unfinished || len(part.Broken) > 0
		run.Steps = addSteps(run.Steps, part.Steps)
		if part.Shards > 0 {
			run.Workers += part.Workers
		} else {
			run.Workers = max(run.Workers, part.Workers)
		}
	}
	if !counted {
		run.Counts = model.UnknownCounts()
	}
	run.DurationMs, run.Workers = wallTime(timed), cmp.Or(run.Workers, model.Unknown)
	run.CountsState, run.DetailsState = joinStates(countStates, unfinished), joinStates(detailStates, unfinished)
	if run.Files == 0 && run.DetailsState != model.Complete {
		run.Files = model.Unknown
	}
	for _, verdict := range []model.Verdict{model.VerdictFailed, model.VerdictStopped, model.VerdictPassed} {
		if slices.Contains(verdicts, verdict) && (verdict != model.VerdictPassed || !unfinished) {
			run.Verdict = verdict
			break
		}
	}
}

func addSteps(sum, more model.Steps) model.Steps {
	if sum == nil && more != nil {
		sum = make(model.Steps, len(model.StepNames))
	}
	for i := range min(len(sum), len(more)) {
		sum[i] += max(more[i], 0)
	}
	return sum
}

func joinStates(states []model.Completeness, unfinished bool) model.Completeness {
	switch states = slices.Compact(states); {
	case len(states) == 1 && (!unfinished || states[0] == model.Unavailable):
		return states[0]
	default:
		return model.Partial
	}
}

// wallTime is how long at least one part was running, so the wait for a re-run does not count.
func wallTime(parts []model.Part) int64 {
	slices.SortFunc(parts, func(a, b model.Part) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	var total, reached int64
	for _, part := range parts {
		if part.DurationMs < 0 {
			return model.Unknown
		}
		end := part.StartedAt + part.DurationMs
		total += max(end-max(part.StartedAt, reached), 0)
		reached = max(reached, end)
	}
	return total
}

func awaitsShards(parts []model.Part) bool { return len(model.MissingShards(parts)) > 0 }
