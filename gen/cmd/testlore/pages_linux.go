package main

import (
	"runtime"
	"syscall"
)

// hugeHeap is address space, and takes no memory until it is used.
const hugeHeap = 256 << 20

// useHugePages has the kernel back the first heap with huge pages. A command is so short that the faults on
// small ones take a good part of its time. The runtime has no setting for it, but reuses the memory that is freed here.
func useHugePages() {
	_ = syscall.Madvise(make([]byte, hugeHeap), syscall.MADV_HUGEPAGE) // a kernel without them works as before
	runtime.GC()
}
