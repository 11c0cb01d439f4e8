package query

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/errortext"
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// OwnFrames lists where in the project's own code an error was raised, innermost first.
func OwnFrames(entry *history.Entry, e *model.Error) []errortext.Frame {
	frames := errortext.OwnFrames(ErrorReport(e.Message, e.Stack), cmp.Or(entry.Suite, entry.File))
	if len(frames) == 0 && e.Line > 0 && errortext.IsOwnFile(e.File) {
		return []errortext.Frame{{File: e.File, Line: e.Line}}
	}
	return frames
}

// SourceURL leads to a frame's line in the commit that a result tested. It is "" where that cannot be told.
func SourceURL(result *history.Stored, frame errortext.Frame) string {
	file := repositoryPath(result, frame)
	commit := result.Run.TestedCommit()
	if file == "" || frame.Line <= 0 {
		return ""
	}
	return forgeLink(result.Run, commit, func(f forge) string {
		return strings.NewReplacer(
			"{commit}", url.PathEscape(commit),
			"{file}", strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(file)),
			"{line}", strconv.Itoa(frame.Line),
			"{next}", strconv.Itoa(frame.Line+1),
		).Replace(f.source)
	})
}

// repositoryPath finds a frame's file from the repository's root. A runner gives it from its own folder.
func repositoryPath(result *history.Stored, frame errortext.Frame) string {
	entry := result.Entry
	switch {
	case !errortext.IsOwnFile(frame.File):
		return ""
	case strings.HasSuffix("/"+entry.Path, "/"+frame.File):
		return entry.Path
	case frame.Bare:
		return ""
	}
	folder := result.Run.Jobs[result.Job].Folder
	if before, ok := strings.CutSuffix(entry.Path, "/"+entry.File); ok && folder == "" {
		folder = before
	}
	top, _, _ := strings.Cut(folder, "/")
	if strings.HasPrefix(frame.File, top+"/") {
		return frame.File
	}
	return path.Join(folder, frame.File)
}
