package ingest

import (
	"encoding/binary"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// derivedKeyLength is the number of hex digits in a run id made from a digest.
const derivedKeyLength = 12

// digest identifies a part's input, whatever its path and the order of its files.
func (p *pass) digest(r *archive.Report, sum uint64) string {
	fields := []string{strconv.FormatUint(sum, 16), p.options.Project}
	for _, mask := range p.options.Masks {
		fields = append(fields, mask.String())
	}
	// The same undated file, said to have run at another time, is another run.
	if !p.options.Started.IsZero() && r.Part().StartedAt == 0 {
		fields = append(fields, strconv.FormatInt(p.options.Started.UnixMilli(), 10))
	}
	if p.options.Commit != "" && r.Part().StartedAt == 0 {
		fields = append(fields, p.options.Commit)
	}
	return model.HashID(fields...)
}

// runSum stands in for the hash of a file, for a run that shares its file with others.
func runSum(r *archive.Report) uint64 {
	part := r.Part()
	facts := binary.AppendVarint(binary.AppendVarint([]byte(r.Key+"\x00"+r.Commit+"\x00"+r.Spec+"\x00"+string(part.Verdict)), part.StartedAt), part.DurationMs)
	if c := part.Counts; c != nil {
		for _, n := range [...]int{c.Total, c.Passed, c.Failed, c.TimedOut, c.Interrupted, c.Skipped, c.Flaky, c.Errors} {
			facts = binary.AppendVarint(facts, int64(n))
		}
	}
	return xxhash.Sum64(facts)
}

// resultSum is a term of a sum, so that the order of results does not matter.
func resultSum(test uint64, r *model.Result) uint64 {
	var facts [14]byte
	binary.LittleEndian.PutUint64(facts[:], test)
	binary.LittleEndian.PutUint32(facts[8:], uint32(r.DurationMs))
	facts[12], facts[13] = byte(r.Outcome), r.Attempts
	return xxhash.Sum64(facts[:])
}
