package ingest

import (
	"encoding/binary"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/assemble"
)

// derivedKeyLength is the number of hex digits in a run id made from a digest.
const derivedKeyLength = 12

func (p *pass) setDigests(job *model.Job, r *archive.Report) {
	job.Digest = p.digest(r, r.Sum)
	if r.BareSum != 0 && r.BareSum != r.Sum { // so that a purged folder does not replace the whole run
		job.Absorbed = []string{p.digest(r, r.BareSum)}
	}
	for _, key := range r.Includes {
		job.Absorbed = append(job.Absorbed, assemble.KeyDigest(key))
	}
}

// derivedKey names a run that nothing else does. The same undated files at another commit are another run.
func (p *pass) derivedKey(piece assemble.Piece, commit string) string {
	key := p.digest(piece.First, piece.RunSum)
	if piece.First.Job().Undated && commit != "" {
		key = model.HashID(key, commit)
	}
	return key[:derivedKeyLength]
}

// digest identifies a job's input, whatever its path and the order of its files.
func (p *pass) digest(r *archive.Report, sum uint64) string {
	fields := []string{strconv.FormatUint(sum, 16), p.options.Project}
	for _, mask := range p.options.Masks {
		fields = append(fields, mask.String())
	}
	// The same undated file, said to have run at another time, is another run.
	if !p.options.Started.IsZero() && r.Job().Undated {
		fields = append(fields, strconv.FormatInt(p.options.Started.UnixMilli(), 10))
	}
	if p.options.Commit != "" && r.Job().Undated {
		fields = append(fields, p.options.Commit)
	}
	return model.HashID(fields...)
}

// runSum stands in for the hash of a file, for a run that shares its file with others.
func runSum(r *archive.Report) uint64 {
	job := r.Job()
	facts := binary.AppendVarint(
		binary.AppendVarint([]byte(r.Key+"\x00"+r.Commit+"\x00"+r.Spec+"\x00"+string(job.Verdict)), job.StartedAt),
		job.DurationMs,
	)
	c := job.Counts
	if c != nil {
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
	facts[12], facts[13] = byte(r.Outcome), r.AttemptCount
	return xxhash.Sum64(facts[:])
}
