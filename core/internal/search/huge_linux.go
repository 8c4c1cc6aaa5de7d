package search

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a large table most of its address translations, which cost as much as its cache misses.
func preferHugePages(table []fingerprint) {
	if size := 8 * len(table); size >= 512<<10 {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size), unix.MADV_HUGEPAGE) // only a hint
	}
}
