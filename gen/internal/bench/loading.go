package main

import (
	"errors"
	"os"
	"strings"
	"time"
)

// link is a way for a report to reach the browser.
type link struct {
	name          string
	bitsPerSecond int64
	roundTrip     time.Duration
	file          bool
}

var (
	loopback  = link{name: "loopback"}
	broadband = link{name: "50 Mbit/s", bitsPerSecond: 50_000_000}
	localFile = link{name: "file://", file: true}
)

// over sets the host's speed, and gives the report's address.
func (h *host) over(l link) string {
	h.bitsPerSecond.Store(l.bitsPerSecond)
	h.roundTrip.Store(int64(l.roundTrip))
	if l.file {
		return "file://" + h.dir + "/index.html"
	}
	return h.URL + "/"
}

// coldLoads gives the median time until each selector is on screen. An untimed load lets the host compress its files.
func (b *bench) coldLoads(h *host, l link, selectors ...string) ([]float64, error) {
	samples := make([][]float64, len(selectors))
	for range b.repeats + 1 {
		h.sent.Store(0)
		t, err := openTab(h.over(l))
		if err != nil {
			return nil, err
		}
		for i, selector := range selectors {
			elapsed, waitErr := t.firstShown(selector)
			samples[i] = append(samples[i], elapsed)
			err = errors.Join(err, waitErr)
		}
		t.close()
		if err != nil {
			return nil, err
		}
	}
	medians := make([]float64, len(selectors))
	for i := range medians {
		medians[i] = median(samples[i][1:])
	}
	return medians, nil
}

// allureLoad times Allure's list of tests. It is zero without peers, and on file://, where that report does not open.
func (b *bench) allureLoad(s size, l link) (float64, error) {
	key := "Allure " + s.name + l.name
	if !b.peers || l.file || b.figures[key] > 0 {
		return b.figures[key], nil
	}
	report, _, err := b.allureReport(s)
	if err != nil {
		return 0, err
	}
	h := newHost(report)
	defer h.Close()
	shown, err := b.coldLoads(h, l, allureShown)
	if err != nil {
		return 0, err
	}
	b.figures[key] = shown[0]
	return shown[0], nil
}

func (b *bench) loading(s size) error {
	site, err := b.site(s)
	if err != nil {
		return err
	}
	h := newHost(site)
	defer h.Close()
	for _, l := range []link{loopback, broadband, localFile} {
		shown, err := b.coldLoads(h, l, overviewShown, appLive)
		if err != nil {
			return err
		}
		allure, err := b.allureLoad(b.allureSize(s), l)
		if err != nil {
			return err
		}
		overview := row{
			work:      "Overview readable, " + l.name,
			size:      s,
			value:     shown[0],
			unit:      ms,
			peer:      "Allure on " + b.allureSize(s).name,
			peerValue: allure,
		}
		live := overview
		live.work, live.value = "App live, "+l.name, shown[1]
		if !l.file {
			overview.ahead, live.ahead = s.target(10, "L"), s.target(3, "L")
		}
		b.print(overview)
		b.print(live)
		b.compare(live.work, live.value, "L", s, s.target(2, "XL"))
		if l == loopback {
			b.print(
				row{
					work:   "Download until live",
					size:   s,
					value:  float64(h.sent.Load()) / 1e6,
					unit:   megabytes,
					atMost: s.target(3.8, "L"),
				},
			)
		}
	}
	return b.wasmSize(site, s)
}

func (b *bench) wasmSize(site string, s size) error {
	all, err := listFiles(site)
	if err != nil {
		return err
	}
	for path := range all {
		if !strings.HasSuffix(path, ".wasm") && !strings.HasSuffix(path, ".wasm.gz") {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if strings.HasSuffix(path, ".wasm") {
			data = gzipped(data)
		}
		b.print(row{work: "WASM, gzipped", size: s, value: float64(len(data)) / 1e6, unit: megabytes, atMost: 3.3})
		return nil
	}
	return errors.New("the site has no WASM file")
}
