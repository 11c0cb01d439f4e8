package ingest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/testlore/testlore/app/codeowners"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// OwnerRules reads the CODEOWNERS of the checkout in which the files were read, if that has a run's commit.
// It is false if the rules cannot be known. A repository without the file has none.
func (im *Import) OwnerRules(run *model.Git) (rules []codeowners.Rule, ok bool) {
	if im.checkout == nil || run.Commit == "" || !model.SameCommit(im.checkout.head().Commit, run.Commit) {
		return nil, false
	}
	tree, err := os.OpenRoot(im.checkout.root)
	if err != nil {
		return nil, false
	}
	defer tree.Close()
	dialect := dialectOf(tree, run.Repository, environment(im.options.Environ))
	for _, place := range dialect.Places() {
		info, err := tree.Stat(place)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil || info.Size() >= codeowners.MaxBytes {
			return nil, false
		}
		text, err := archive.ReadText(archive.File{Open: func() (io.ReadCloser, error) { return tree.Open(place) }})
		return codeowners.Parse(text, dialect), err == nil
	}
	_, err = tree.Stat(filepath.Join(".git", "info", "sparse-checkout"))
	return nil, errors.Is(err, fs.ErrNotExist)
}

func dialectOf(tree *os.Root, repository string, e env) codeowners.Dialect {
	_, err := tree.Stat(".gitlab/CODEOWNERS")
	switch {
	case e["GITHUB_ACTIONS"] != "":
		return codeowners.GitHub
	case e["GITLAB_CI"] != "" || e["CI_PIPELINE_ID"] != "" || strings.Contains(repository, "//gitlab.") || err == nil:
		return codeowners.GitLab
	}
	return codeowners.GitHub
}
