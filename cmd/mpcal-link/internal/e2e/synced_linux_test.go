package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// unsynced asks the kernel for the file's pages that a power cut would lose, which no kill can show.
func unsynced(file *os.File) (pages uint64, err error) {
	var cached unix.Cachestat_t
	err = unix.Cachestat(uint(file.Fd()), &unix.CachestatRange{}, &cached, 0)
	return cached.Dirty + cached.Writeback, err
}

func openJournal(t *testing.T, folder string) (journal *os.File) {
	t.Helper()
	check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "journal" {
			journal, err = os.Open(path)
		}
		return err
	}))
	if journal == nil {
		t.Fatalf("%s has no journal", folder)
	}
	t.Cleanup(func() { journal.Close() })
	return journal
}

func TestNoReplyComesBeforeAMajorityHasSynced(t *testing.T) {
	t.Parallel()
	heavy(t)
	control, err := os.Create(filepath.Join(t.TempDir(), "control"))
	check(t, err)
	defer control.Close()
	_, err = control.WriteString("not synced")
	check(t, err)
	if pages, err := unsynced(control); pages == 0 {
		t.Skipf("needs cachestat, of Linux 6.5, and a temporary folder on a disk: %v", err)
	}

	for _, nodes := range []int{1, 3} {
		c := composePlan(t, launch.Plan{Composition: "raft+kv", Nodes: nodes, Fuse: true, Set: []string{"kv.retry=2s"}})
		var journals []*os.File
		for node := range nodes {
			journals = append(journals, openJournal(t, filepath.Join(c.Plan.DataDir(), fmt.Sprint("node", node+1), "raft")))
		}
		// An election or a repeated proposal may dirty a journal again after the reply, but only now and then.
		const writes, excused = 150, 2
		early, contents := 0, make([]byte, 256<<10)
		for i := range writes {
			value := numberedKey("acknowledged", i)
			put(t, c.clients[i%nodes], "k", value)
			var clean []*os.File
			for _, journal := range journals {
				pages, err := unsynced(journal)
				if check(t, err); pages == 0 {
					clean = append(clean, journal)
				}
			}
			holders := 0
			for _, journal := range clean {
				_, err := journal.ReadAt(contents, 0)
				if check(t, err); bytes.Contains(contents, []byte(value)) {
					holders++
				}
			}
			if 2*holders <= nodes {
				early++
			}
		}
		if early > excused {
			t.Errorf("on %d nodes, %d of %d writes were acknowledged before a majority had synced them", nodes, early, writes)
		}
		c.harmed = true
		c.Stop()
	}
}
