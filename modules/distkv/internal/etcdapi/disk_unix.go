//go:build unix

package etcdapi

import (
	"io/fs"
	"syscall"
)

// allocated counts blocks, since Badger's open files are sparse and far longer than their content.
func allocated(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Blocks * 512 }
