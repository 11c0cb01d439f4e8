package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeap is the size up to which garbage is left alone. Small commands end before they reach it,
// and an import would otherwise collect a small heap hundreds of times.
const leastHeap = 40 << 20

// keepLeastHeap paces the collector anew after each collection, unless the user has set its pace.
func keepLeastHeap() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const leastPercent = 60      // a large heap is mostly columns of numbers, which are quick to collect
	const runtimeLeast = 4 << 20 // the runtime scales its own least heap by the percent
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	growth := 100 * leastHeap / int(max(live[0].Value.Uint64(), runtimeLeast))
	debug.SetGCPercent(max(growth-100, leastPercent))
	runtime.AddCleanup(new([64]byte), func(struct{}) { keepLeastHeap() }, struct{}{})
}
