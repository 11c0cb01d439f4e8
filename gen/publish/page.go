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

// content is what a page shows before the viewer starts.
type content struct{ title, notice, overview string }

// encryptedContent is the same for every encrypted site.
var encryptedContent = content{
	title:    "Encrypted test history",
	notice:   "This report is encrypted, and scripts are not running. To open it with its key, " + scriptsAdvice,
	overview: `<div class="app"><main aria-busy="true"></main></div>`,
}

const scriptsAdvice = "allow JavaScript, or download and unzip the whole folder and open its index.html."

func contentOf(ctx context.Context, h *history.History) (content, error) {
	if h.Encrypted() {
		return encryptedContent, nil
	}
	const notice = "Scripts are not running, so this is a fixed overview of the whole history, in UTC: " +
		"any filter or page in the link is not applied. For the full report, " + scriptsAdvice
	overview, err := ui.Prerender(ctx, h)
	return content{ui.SiteTitle(h.Manifest), notice, overview}, err
}

func renderPage(ctx context.Context, h *history.History, assets viewer.Assets, s shell) ([]byte, error) {
	shown, err := contentOf(ctx, h)
	script := slices.Concat(assets.Runtime, []byte(";"), assets.Loader)
	policy := strings.Join([]string{
		"default-src 'none'",
		fmt.Sprintf("script-src %s %s 'wasm-unsafe-eval'", s.scripts, policyHash(script)),
		"style-src 'self' " + policyHash(assets.Style),
		"img-src 'self' data: blob:",
		"media-src 'self' blob:",
		"connect-src " + s.connect,
		"base-uri 'none'",
		"form-action 'none'",
	}, "; ")
	folder := ""
	if h.Viewer != nil {
		folder = h.Viewer.Folder
	}
	return []byte(strings.NewReplacer(
		"{{mark}}", pageMark, "{{policy}}", policy, "{{title}}", html.EscapeString(shown.title),
		"{{viewer}}", html.EscapeString(folder), "{{revision}}", strconv.Itoa(h.Revision),
		"{{icon}}", s.icon, "{{style}}", string(assets.Style), "{{script}}", string(script),
		"{{notice}}", shown.notice, "{{overview}}", shown.overview, "{{files}}", s.files,
	).Replace(string(assets.Shell))), err
}

func policyHash(content []byte) string {
	sum := sha256.Sum256(content)
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
