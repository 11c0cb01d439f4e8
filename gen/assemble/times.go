package assemble

import (
	"cmp"
	"time"

	"github.com/testlore/testlore/gen/archive"
)

const (
	// WidestZone is how far a time without a zone can be from UTC.
	WidestZone = 14 * time.Hour
	// LongestPipeline is how old a run that names itself can be and still be the calling pipeline's.
	LongestPipeline = 6 * time.Hour

	zoneStep = 15 * time.Minute
	// writingTime is how far apart the end of the tests and the writing of their file may seem.
	writingTime = 5 * time.Minute
)

// settleTime gives a report a start that is not after its import. A run in the future would hide every later one.
func (g *Grouper) settleTime(r *archive.Report) {
	job := r.Job()
	job.WrittenAt = min(r.Modified.UnixMilli(), g.Now.UnixMilli())
	if job.StartedAt == 0 {
		job.Undated = true
		job.StartedAt = job.WrittenAt
		return
	}
	if r.Zoneless {
		offset := zoneOffset(time.UnixMilli(job.EndedAt()), time.UnixMilli(job.WrittenAt), g.Zone)
		job.StartedAt -= offset.Milliseconds()
		r.Zoneless = offset == 0
	}
	if job.StartedAt > g.Now.UnixMilli() {
		const second = 1000 // ms; the next run's time may lack its fraction
		job.StartedAt = job.WrittenAt - max(job.DurationMs, 0) - second
	}
}

// zoneOffset finds the zone of a time that was read as UTC, by when its file was written. It is 0 without evidence.
func zoneOffset(ended, written time.Time, local *time.Location) time.Duration {
	ahead := ended.Sub(written)
	_, seconds := written.In(cmp.Or(local, time.UTC)).Zone()
	localOffset := time.Duration(seconds) * time.Second
	// A file is written or downloaded some time after its tests end. The zone with the shorter delay is the likelier.
	utcDelay := -ahead
	localDelay := localOffset - ahead
	utcFitsBetter := utcDelay >= -writingTime && utcDelay < localDelay
	localFits := localDelay >= -writingTime && localDelay <= RunGap
	switch {
	case localFits && !utcFitsBetter:
		return localOffset
	case ahead > writingTime && ahead <= WidestZone+writingTime:
		return (ahead - writingTime).Truncate(zoneStep) + zoneStep
	}
	return 0
}

func startOf(r *archive.Report) int64 { return r.Job().StartedAt }

// EndOf is when a report's tests ended, in Unix ms. An undated one's start is that of its file, and so its end.
func EndOf(r *archive.Report) int64 {
	if r.Job().Undated {
		return r.Job().WrittenAt
	}
	return r.Job().EndedAt()
}

// pauseBetween is negative for reports that overlap.
func pauseBetween(a, b *archive.Report) time.Duration {
	return time.Duration(max(startOf(b)-EndOf(a), startOf(a)-EndOf(b))) * time.Millisecond
}

func byStart(a, b *archive.Report) int {
	return cmp.Or(cmp.Compare(startOf(a), startOf(b)), cmp.Compare(a.Sum, b.Sum))
}

// splitAtPauses cuts reports, oldest first, wherever nothing ran for longer than a pause.
func splitAtPauses(reports []*archive.Report, pause time.Duration) (stretches [][]*archive.Report) {
	var end int64
	for i, r := range reports {
		if i == 0 || startOf(r)-end > pause.Milliseconds() {
			stretches = append(stretches, nil)
		}
		last := len(stretches) - 1
		stretches[last] = append(stretches[last], r)
		end = max(end, EndOf(r))
	}
	return stretches
}
