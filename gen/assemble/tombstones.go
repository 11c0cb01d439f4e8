package assemble

import "github.com/testlore/testlore/app/model"

// Tombstones are the hashes that keep a removed run from being added again, under its key or any other.
// A key, or undated input, can come again with another commit, and that is a new run.
func Tombstones(run *model.Run) []string {
	atCommit := func(name string) []string {
		if run.Commit == "" {
			return []string{model.HashID(run.Stream, name)}
		}
		return []string{model.HashID(run.Stream, name, shortCommit(run.Commit)), model.HashID(run.Stream, name, "")}
	}
	tombstones := atCommit(run.Key)
	for i := range run.Jobs {
		for _, digest := range digestsOf(run.Jobs[i : i+1]) {
			if run.Jobs[i].Undated {
				tombstones = append(tombstones, atCommit(digest)...)
			} else {
				tombstones = append(tombstones, model.HashID(run.Stream, digest))
			}
		}
	}
	return tombstones
}

// WasRemoved reports whether a record that would start a run is of a run that left tombstones.
func WasRemoved(record *model.Record, tombstones map[string]bool) bool {
	names := []string{record.Key}
	if record.KeySource != model.KeyShared {
		names = append(names, record.Jobs[0].Digest, KeyDigest(record.Key))
	}
	for _, name := range names {
		atAnyCommit := model.HashID(record.Stream, name)
		atThisCommit := model.HashID(record.Stream, name, shortCommit(record.Commit))
		if tombstones[atAnyCommit] || tombstones[atThisCommit] {
			return true
		}
	}
	return false
}
