package publish

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/ui"
	"github.com/testlore/testlore/gen/viewer"
)

// pageMark is near the top of every file that is replaced in place, and allows that.
const pageMark = "Written by testlore"

func isOurPage(data []byte) bool { return bytes.Contains(data[:min(len(data), 200)], []byte(pageMark)) }

// shell is what differs between a site's page and a self-contained one.
type shell struct {
	icon, files      string
	scripts, connect string // sources for the Content-Security-Policy
}

func sitePage(ctx context.Context, h *history.History, assets viewer.Assets) ([]byte, error) {
	folder := html.EscapeString(h.Viewer.Folder)
	return renderPage(ctx, h, assets, shell{
		icon: path.Join(folder, viewer.IconFile), scripts: "'self'", connect: "'self'",
		// The style is in the page, for the first paint. Jenkins allows it only as a file.
		files: fmt.Sprintf(`<link rel="stylesheet" id="spare-style" href="%s">`, path.Join(folder, viewer.StyleFile)),
	})
}

func renderPage(ctx context.Context, h *history.History, assets viewer.Assets, s shell) ([]byte, error) {
	overview, err := ui.Prerender(ctx, h)
	script := slices.Concat(assets.Runtime, []byte(";"), assets.Loader)
	policy := fmt.Sprintf("default-src 'none'; script-src %s %s 'wasm-unsafe-eval'; style-src 'self' %s; img-src 'self' data:; connect-src %s; base-uri 'none'; form-action 'none'",
		s.scripts, policyHash(script), policyHash(assets.Style), s.connect)
	folder := ""
	if h.Viewer != nil {
		folder = h.Viewer.Folder
	}
	return []byte(strings.NewReplacer(
		"{{mark}}", pageMark, "{{policy}}", policy, "{{title}}", html.EscapeString(ui.SiteTitle(h.Manifest)),
		"{{viewer}}", html.EscapeString(folder), "{{revision}}", strconv.Itoa(h.Revision),
		"{{icon}}", s.icon, "{{style}}", string(assets.Style), "{{script}}", string(script), "{{overview}}", overview, "{{files}}", s.files,
	).Replace(string(assets.Shell))), err
}

func policyHash(content []byte) string {
	sum := sha256.Sum256(content)
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
