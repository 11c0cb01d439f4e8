package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/testlore/testlore/app/table"
)

// progress keeps one line up to date on a terminal, once the work has taken a noticeable time.
func (a *app) progress() (report func(done, total int64), stop func()) {
	if terminalWidth(a.Stderr) == 0 {
		return nil, func() {}
	}
	var mutex sync.Mutex
	shown, next := false, time.Now().Add(300*time.Millisecond)
	report = func(done, total int64) {
		mutex.Lock()
		defer mutex.Unlock()
		if time.Now().Before(next) {
			return
		}
		shown, next = true, time.Now().Add(100*time.Millisecond)
		fmt.Fprintf(
			a.Stderr,
			"\r\x1b[KReading %s of %s (%d%%)",
			table.FormatBytes(done),
			table.FormatBytes(total),
			100*done/max(total, done, 1),
		)
	}
	return report, func() {
		mutex.Lock()
		defer mutex.Unlock()
		if shown {
			fmt.Fprint(a.Stderr, "\r\x1b[K")
		}
	}
}
