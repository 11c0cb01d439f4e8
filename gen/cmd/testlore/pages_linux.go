package main

import (
	"runtime"
	"syscall"
)

// useHugePages has the kernel back the least heap with huge pages. A command is so short that the faults on
// small ones take a good part of its time. The runtime has no setting for it, but reuses the memory that is freed here.
func useHugePages() {
	_ = syscall.Madvise(make([]byte, leastHeap), syscall.MADV_HUGEPAGE) // a kernel without them works as before
	runtime.GC()
}
