package ingest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/gen/archive"
)

// allureReportEntries are what Allure 2 writes into a report's folder.
var allureReportEntries = []string{
	"data", "widgets", "history", "export", "plugin", "plugins", "assets", "summary.json",
}

var errUnnumberedReport = fmt.Errorf("it %w of its own: it is a generated Allure report; name its folder to add it",
	archive.ErrNotResults)

// gatherAllureReports makes one source of the files of each generated Allure 2 report.
//
// A report is read if an argument names it, or if it is numbered, as those of a published site are.
// Any other is a copy of the newest one, or was built from results that lie beside it.
func gatherAllureReports(sources []source, arguments []string) []source {
	reports := findAllureReports(sources)
	if len(reports) == 0 {
		return sources
	}
	named := map[string]bool{}
	for _, argument := range arguments {
		named[path.Clean(filepath.ToSlash(argument))] = true
	}
	var kept []source
	for _, s := range sources {
		folder, name := reports.locate(s.Name)
		files := reports[folder]
		if files == nil {
			kept = append(kept, s)
			continue
		}
		if s.err == nil {
			files[name] = s.File
		}
		if name != archive.AllureIndex {
			continue
		}
		s.InReport = func(name string) (archive.File, bool) {
			file, ok := files[name]
			return file, ok
		}
		inNumberedFolder := isNumbered(path.Dir(folder)) && !named[path.Dir(folder)]
		isWanted := named[folder] || isNumbered(folder) || inNumberedFolder
		if !isWanted {
			s.Name = folder
			s.err = errUnnumberedReport
		}
		kept = append(kept, s)
	}
	return kept
}

// allureReports holds the files of each report, by its folder and their names within it.
type allureReports map[string]map[string]archive.File

func findAllureReports(sources []source) allureReports {
	hasIndex := map[string]bool{}
	reports := allureReports{}
	for i := range sources {
		if folder, ok := folderHolding(sources[i].Name, archive.AllureIndex); ok {
			hasIndex[folder] = true
		}
	}
	for i := range sources {
		if folder, ok := folderHolding(sources[i].Name, "widgets/summary.json"); ok && hasIndex[folder] {
			reports[folder] = map[string]archive.File{}
		}
	}
	return reports
}

func folderHolding(file, name string) (folder string, ok bool) {
	if file == name {
		return ".", true
	}
	folder, ok = strings.CutSuffix(file, name)
	return path.Clean(folder), ok && strings.HasSuffix(folder, "/")
}

// locate gives the folder of the report that a file belongs to, and its name there. Both are empty if there is none.
func (reports allureReports) locate(file string) (folder, name string) {
	for inner := file; path.Dir(inner) != inner; inner = folder {
		folder = path.Dir(inner)
		name = path.Join(path.Base(inner), name)
		if reports[folder] != nil && slices.Contains(allureReportEntries, path.Base(inner)) {
			return folder, name
		}
	}
	return "", ""
}

// isNumbered reports whether a folder's name holds a number, a date or a commit.
func isNumbered(folder string) bool {
	const shortestCommit = 7
	words := strings.FieldsFunc(path.Base(folder), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return slices.ContainsFunc(words, func(word string) bool {
		isCommit := len(word) >= shortestCommit && strings.Trim(word, "0123456789abcdef") == ""
		return isCommit || strings.Trim(word, "0123456789T") == ""
	})
}
