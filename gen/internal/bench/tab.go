package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"github.com/testlore/testlore/gen/internal/e2e/browser"
)

//go:embed probe.js
var probeScript string

// What probe.js waits for.
const (
	overviewShown = "main section"
	appLive       = `main[aria-busy="false"]`
	linkShown     = "html:not(.elsewhere) main section"
	allureShown   = `[data-testid="tree-section"]`
	chartDrawn    = "main [_echarts_instance_] :is(canvas, svg)"
)

const patience = 30 * time.Second

// tab is the one tab of a browser of its own, so its cache is cold.
type tab struct {
	ctx   context.Context
	close func()
}

func openTab(url string) (*tab, error) {
	ctx, stop, err := browser.Start(context.Background())
	if err != nil {
		return nil, err
	}
	t := &tab{ctx, stop}
	if err := t.load(url); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// load opens an address once the browser is idle.
func (t *tab) load(url string) error {
	script := page.AddScriptToEvaluateOnNewDocumentParams{Source: probeScript}
	_, err := chromedp.Call(t.ctx, page.AddScriptToEvaluateOnNewDocument, script)
	if err = errors.Join(err, settle(t.ctx)); err == nil {
		limited, cancel := context.WithTimeout(t.ctx, patience)
		defer cancel()
		err = chromedp.Do(limited, chromedp.Navigate(url))
	}
	if err != nil {
		return fmt.Errorf("open %s: %w", url, err)
	}
	return nil
}

// openApp opens the viewer, and waits until it is live.
func openApp(url string) (*tab, error) {
	t, err := openTab(url)
	if err != nil {
		return nil, err
	}
	if _, err := t.firstShown(appLive); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

// probe calls a function of probe.js, and gives its milliseconds.
func (t *tab) probe(call string) (float64, error) {
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	elapsed, err := chromedp.Run(ctx, chromedp.Evaluate[float64]("probe."+call, chromedp.EvalAwaitPromise))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", call, err)
	}
	return elapsed, nil
}

func (t *tab) firstShown(selector string) (float64, error) {
	return t.probe(fmt.Sprintf("firstShown(%q)", selector))
}

func goTo(hash, needs string) string { return fmt.Sprintf("go(%q, %q)", hash, needs) }

// exportCSV times the button until the whole file is in dir.
func (t *tab) exportCSV(dir string) (float64, error) {
	if err := emptyFolder(dir); err != nil {
		return 0, err
	}
	allow := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir}
	if _, err := chromedp.CallBrowser(t.ctx, cdpbrowser.SetDownloadBehavior, allow); err != nil {
		return 0, err
	}
	start := time.Now()
	if _, err := t.probe("exportCSV()"); err != nil {
		return 0, err
	}
	for ; time.Since(start) < patience; time.Sleep(2 * time.Millisecond) {
		if saved, err := filepath.Glob(filepath.Join(dir, "*.csv")); err != nil || len(saved) > 0 {
			return millisecondsSince(start), err
		}
	}
	return 0, fmt.Errorf("no CSV file after %v", patience)
}

// settle waits, for a few seconds at most, until a browser that has just started is idle.
func settle(ctx context.Context) error {
	const pause, idleShare = 100 * time.Millisecond, 0.15
	before := 0.0
	for range 40 {
		time.Sleep(pause)
		processes, err := chromedp.CallBrowser(ctx, systeminfo.GetProcessInfo, cdp.Empty{})
		if err != nil {
			return err
		}
		seconds := 0.0
		for _, process := range processes.ProcessInfo {
			seconds += process.CPUTime
		}
		if seconds-before < idleShare*pause.Seconds() {
			break
		}
		before = seconds
	}
	return nil
}

// privateMB is the memory of the largest renderer, without the browser's shared code. It is zero except on Linux.
func (t *tab) privateMB() (float64, error) {
	processes, err := chromedp.CallBrowser(t.ctx, systeminfo.GetProcessInfo, cdp.Empty{})
	if err != nil || runtime.GOOS != "linux" {
		return 0, err
	}
	largest := 0.0
	for _, process := range processes.ProcessInfo {
		if process.Type != "renderer" {
			continue
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.ID))
		if err != nil {
			return 0, err
		}
		_, rest, _ := strings.Cut(string(status), "RssAnon:")
		var kibibytes float64
		if _, err := fmt.Sscan(rest, &kibibytes); err != nil {
			return 0, fmt.Errorf("memory of process %d: %w", process.ID, err)
		}
		largest = max(largest, kibibytes*1024/1e6)
	}
	return largest, nil
}
