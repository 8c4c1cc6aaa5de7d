package etcdraft

import (
	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// releaseMapped keeps the process's size apart from the log's: each page that bbolt has read would count until it is closed.
// The transaction holds the map in place, and the kernel's cache is left alone.
func releaseMapped(tx *bbolt.Tx) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED)
}
