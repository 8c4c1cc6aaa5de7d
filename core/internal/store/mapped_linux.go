package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
	"golang.org/x/sys/unix"
)

// mappedBytes is how much of its files the process may have in memory, the program among them.
const mappedBytes = 64 << 20

// releaseMapped keeps the process's size apart from the store's. Badger maps all its files, and each
// page that it has ever read or written would count until the file is deleted.
func releaseMapped(g *grip) {
	if mappedNow() < mappedBytes {
		return
	}
	dir, err := filepath.Abs(g.badger.Opts().Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return
	}
	held, release := holdTables(g)
	defer release()
	// MADV_DONTNEED leaves the kernel's cache alone, but would wipe memory that had taken a closed file's address.
	advise(dir, unix.MADV_DONTNEED, func(name string) bool { return held[name] })
	// What is left is large values, and the tables that a long compaction has made so far.
	if mappedNow() >= mappedBytes {
		advise(dir, unix.MADV_PAGEOUT, func(name string) bool { return !held[name] && !strings.HasSuffix(name, ".mem") })
	}
}

func mappedNow() (bytes int) {
	var size, resident, mapped int
	sizes, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(sizes), &size, &resident, &mapped) // without /proc it stays 0
	return mapped * os.Getpagesize()
}

func advise(dir string, advice uintptr, chosen func(name string) bool) {
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		var start, end uintptr
		if _, name, ours := strings.Cut(strings.TrimSpace(line), " "+dir+"/"); !ours || !chosen(name) {
			continue
		}
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil {
			// An ordinary call would yield its thread's turn to the compactors, which map pages faster than this then frees them.
			_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start, end-start, advice)
		}
	}
}

// holdTables returns the names of tables that stay mapped until release. An iterator holds all those
// of its moment, which include any that was there both before and after.
func holdTables(g *grip) (held map[string]bool, release func()) {
	before := map[uint64]bool{}
	for _, t := range g.badger.Tables() {
		before[t.ID] = true
	}
	items := g.take().NewIterator(badger.IteratorOptions{})
	held = map[string]bool{}
	for _, t := range g.badger.Tables() {
		held[table.IDToFilename(t.ID)] = before[t.ID]
	}
	return held, func() { items.Close(); g.letGo() }
}
