package ingest

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/archive"
)

const (
	maxZipEntries = 1_000_000
	maxZipDepth   = 4
)

// zipBudget is what a zip has used of the limits, together with the zips inside it.
type zipBudget struct {
	depth, entries int
	bytes          uint64
}

func hasZipName(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

// isTrace knows a recorded browser session, which holds every response that the page received.
func isTrace(name string) bool {
	base := path.Base(name)
	inHTMLReport := path.Base(path.Dir(name)) == "data" && endsInSHA1(strings.TrimSuffix(base, path.Ext(base)))
	isAttached := inHTMLReport || isAttachment(name)
	return base == "trace.zip" || hasZipName(base) && isAttached
}

func startsAsZip(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	magic := make([]byte, 4)
	_, err = io.ReadFull(f, magic)
	return err == nil && string(magic) == "PK\x03\x04"
}

// spend goes by the sizes that the zip declares, which its reader enforces.
func (b *zipBudget) spend(entries []*zip.File) error {
	for _, entry := range entries {
		b.bytes += min(entry.UncompressedSize64, archive.MaxExpanded+1)
	}
	b.entries += len(entries)
	switch {
	case b.depth >= maxZipDepth:
		return fmt.Errorf("zips nest deeper than the limit of %d", maxZipDepth)
	case b.entries > maxZipEntries:
		return fmt.Errorf("the zip has more than the limit of %d files", maxZipEntries)
	case b.bytes > archive.MaxExpanded:
		const limit = archive.MaxExpanded >> 30
		return fmt.Errorf("the zip expands past the limit of %d GB; unpack it and add the folder", limit)
	}
	return nil
}

func (in *inputs) addZip(name, file string, info fs.FileInfo, budget *zipBudget) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	in.zips = append(in.zips, f)
	z, err := zip.NewReader(f, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked, so no path is a danger
		return fmt.Errorf("the zip is damaged or cut off: %w", err)
	}
	if err := budget.spend(z.File); err != nil {
		return err
	}
	z.RegisterDecompressor(zip.Deflate, flate.NewReader)
	entries := filesInZip(z)
	sites := in.addSitesInZip(z, entries)
	for _, inner := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[inner]
		in.files = append(in.files, inputFile{name + inner, in.batch, entry})
		switch {
		case slices.ContainsFunc(sites, func(site string) bool { return strings.HasPrefix(inner, site) }):
		case isTrace(inner):
			in.addFault(name+inner, archive.ErrNotResults)
		case hasZipName(inner):
			if err := in.addInnerZip(name+inner, entry, budget); err != nil {
				in.addFault(name+inner, err)
			}
		default:
			member := archive.File{Name: name + inner, Path: name + inner, Modified: entry.Modified, Open: entry.Open}
			if !archive.PlausibleTime(member.Modified.UnixMilli()) {
				member.Modified = info.ModTime()
			}
			if log, ok := entries[inner+"-wal"]; ok {
				member.OpenLog = log.Open
			}
			in.add(member, int64(entry.UncompressedSize64), false)
		}
	}
	return nil
}

// filesInZip gives the regular files by their paths, which start with a slash.
func filesInZip(z *zip.Reader) map[string]*zip.File {
	entries := map[string]*zip.File{}
	for _, entry := range z.File {
		inner := path.Clean("/" + strings.ReplaceAll(entry.Name, `\`, "/"))
		isFile := entry.Mode().IsRegular() && !strings.HasSuffix(entry.Name, `\`)
		if isFile && !slices.ContainsFunc(strings.Split(inner, "/"), isClutter) {
			entries[inner] = entry
		}
	}
	return entries
}

// addSitesInZip gives the folders that are sites, each ending in a slash.
func (in *inputs) addSitesInZip(z *zip.Reader, entries map[string]*zip.File) []string {
	var folders []string
	for inner := range entries {
		folder, base := path.Split(inner)
		if base == history.ManifestName {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	var sites []string
	for _, folder := range folders {
		site, err := fs.Sub(z, path.Clean("."+folder))
		if err == nil && isSite(site) {
			in.sites = append(in.sites, site)
			sites = append(sites, folder)
		}
	}
	return sites
}

func (in *inputs) addInnerZip(name string, entry *zip.File, budget *zipBudget) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	file, info, err := in.spool(content)
	if err != nil {
		return err
	}
	budget.depth++
	defer func() { budget.depth-- }()
	return in.addZip(name, file, info, budget)
}
