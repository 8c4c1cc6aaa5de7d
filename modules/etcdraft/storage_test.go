package etcdraft

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ample(int64) error { return nil }

func open(t *testing.T, dir string) *storage {
	t.Helper()
	disk, err := openStorage(dir, 3, ample)
	must(t, err)
	t.Cleanup(func() { disk.db.Close() })
	return disk
}

// write saves committed entries of one term from a slot on. An empty command stands for a new leader's entry.
func write(t *testing.T, disk *storage, term, slot uint64, commands ...string) {
	t.Helper()
	ready := raft.Ready{MustSync: true}
	for _, command := range commands {
		e := &raftpb.Entry{Term: &term, Index: new(slot)}
		if command != "" {
			e.Data = wrap([]byte(command))
		}
		ready.Entries = append(ready.Entries, e)
		slot++
	}
	ready.HardState = &raftpb.HardState{Term: &term, Vote: new(uint64(2)), Commit: new(slot - 1)}
	must(t, disk.save(ready))
}

func accepted(disk *storage, after uint64) (text string, err error) {
	s := resume(1, after)
	err = s.fill(disk)
	events := s.due
	if s.due = nil; err == nil {
		err = s.fill(disk)
	}
	for _, event := range append(events, s.due...) {
		if event.Name == "Restore" {
			text += fmt.Sprintf("%d=blob%d ", event.Args[0].Int, event.Args[1].Blob.Size)
			continue
		}
		text += fmt.Sprintf("%d=%s ", event.Args[0].Int, event.Args[1].Bytes)
	}
	return text, err
}

func TestIndicesCountCommandsAcrossAnOverwriteAndARestart(t *testing.T) {
	dir := t.TempDir()
	disk := open(t, dir)
	write(t, disk, 1, 1, "", "a", "b", "lost", "lost", "lost")
	write(t, disk, 2, 4, "", "c")
	must(t, disk.db.Close())

	disk = open(t, dir)
	if disk.last.slot != 5 || disk.voting.GetTerm() != 2 || disk.voting.GetVote() != 2 {
		t.Errorf("the log ends at %v, with %v", disk.last, disk.voting)
	}
	for after, want := range []string{"1=a 2=b 3=c ", "2=b 3=c ", "3=c ", "", ""} {
		wantAccepted(t, disk, uint64(after), want)
	}
}

func TestDamagedCommandIsNotHandedOver(t *testing.T) {
	dir := t.TempDir()
	disk := open(t, dir)
	write(t, disk, 1, 1, "pay 100", "last")
	must(t, disk.db.Close())
	path := filepath.Join(dir, storageFile)
	contents, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.ReplaceAll(contents, []byte("pay 100"), []byte("pay 900")), 0o600))

	if got, err := accepted(open(t, dir), 0); got != "" || err == nil || !strings.Contains(err.Error(), "slot 1: a record is damaged") {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestLaterFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	disk := open(t, dir)
	must(t, disk.db.Update(func(tx *bbolt.Tx) error { return put(tx.Bucket(stateBucket), formatKey, nil, storageFormat+1) }))
	must(t, disk.db.Close())
	if _, err := openStorage(dir, 3, ample); err == nil || !strings.Contains(err.Error(), "it has format 3") {
		t.Errorf("got %v", err)
	}
}

func TestNodeThatLostItsDiskIsRefusedUnlessItIsReplaced(t *testing.T) {
	fresh := func(node, generation uint64) *roster {
		r, err := openRoster(open(t, t.TempDir()), node, generation)
		must(t, err)
		return r
	}
	peer, before, after, replacement := fresh(1, 0), fresh(2, 0), fresh(2, 0), fresh(2, 7)
	for i, want := range []bool{true, false, true, true, false, false} {
		from := []*roster{before, after, before, replacement, before, fresh(2, 7)}[i]
		if same, err := peer.admit(greeting{From: 2, FromLife: from.own}); err != nil || same != want {
			t.Errorf("greeting %d: got %t and %v", i, same, err)
		}
	}
	stale := greeting{From: 1, FromLife: peer.own, ToLife: before.own}
	if same, err := replacement.admit(stale); !same || err != nil {
		t.Errorf("a replacement that hears of its earlier life: %t and %v", same, err)
	}
	if _, err := after.admit(stale); !errors.Is(err, errAmnesia) {
		t.Errorf("on hearing of its old disk: %v", err)
	}
	if _, err := openRoster(after.disk, 2, 0); !errors.Is(err, errAmnesia) {
		t.Errorf("on a restart: %v", err)
	}
}

// cutAt stands a blob whose size is the index for the commands up to it.
func cutAt(t *testing.T, disk *storage, index uint64) {
	t.Helper()
	b, err := disk.baseFor(index, handwritten.Handle{Size: int64(index)})
	must(t, err)
	must(t, disk.cut(b))
}

func wantAccepted(t *testing.T, disk *storage, after uint64, want string) {
	t.Helper()
	if got, err := accepted(disk, after); got != want || err != nil {
		t.Errorf("after Resume(%d): got %q and %v, want %q", after, got, err, want)
	}
}

func TestSnapshotReplacesALongerLogThatConflicts(t *testing.T) {
	leader, dir := open(t, t.TempDir()), t.TempDir()
	write(t, leader, 1, 1, "", "a")
	write(t, leader, 2, 3, "", "b", "c")
	for _, index := range []uint64{0, 4, 1 << 62} {
		if b, err := leader.baseFor(index, handwritten.Handle{}); b.slot != 0 || err != nil {
			t.Errorf("the index %d has the base %v, and %v", index, b, err)
		}
	}
	cutAt(t, leader, 2)
	wantAccepted(t, leader, 1, "2=blob2 3=c ")
	wantAccepted(t, leader, 2, "3=c ")
	if _, err := leader.Entries(4, 6, batchBytes); !errors.Is(err, raft.ErrCompacted) {
		t.Errorf("reading a slot that was cut: %v", err)
	}

	follower := open(t, dir)
	write(t, follower, 1, 1, "", "a", "lost", "lost", "lost", "lost")
	snapshot, err := leader.Snapshot()
	must(t, err)
	must(t, follower.save(raft.Ready{Snapshot: snapshot, HardState: &raftpb.HardState{Term: new(uint64(2)), Commit: new(uint64(4))}}))
	must(t, follower.db.Close())
	follower = open(t, dir)
	if follower.last.slot != 4 || follower.last.term != 2 {
		t.Errorf("the log ends at %v", follower.last)
	}
	write(t, follower, 2, 5, "c")
	wantAccepted(t, follower, 0, "2=blob2 3=c ")
}

func TestFileStopsGrowingWhileTheLogIsCut(t *testing.T) {
	disk := open(t, t.TempDir())
	disk.db.NoSync = true
	commands := slices.Repeat([]string{strings.Repeat("x", 200)}, 500)
	sizeAfter := func(rounds int) (size int64) {
		for range rounds {
			write(t, disk, 1, disk.last.slot+1, commands...)
			cutAt(t, disk, disk.last.index-100)
		}
		must(t, disk.db.View(func(tx *bbolt.Tx) error { size = tx.Size(); return nil }))
		return size
	}
	if early, late := sizeAfter(5), sizeAfter(45); 2*late > 3*early {
		t.Errorf("it grew from %d bytes to %d", early, late)
	}
}

func TestFileShrinksAfterABurstAndLosesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, storageFile)
	must(t, os.WriteFile(path+draftSuffix, []byte("left by a crash"), 0o600))
	disk := open(t, dir)
	known, err := openRoster(disk, 1, 0)
	must(t, err)
	size := func() int64 {
		info, err := os.Stat(path)
		must(t, err)
		return info.Size()
	}
	large := strings.Repeat("x", maxCopyBytes/4)
	write(t, disk, 1, 1, slices.Repeat([]string{large}, 16)...)
	burst := size()
	cutAt(t, disk, 10)
	write(t, disk, 1, 17, "a")
	if cutAt(t, disk, 11); size() < burst {
		t.Error("a log beyond the limit was copied")
	}
	write(t, disk, 2, 18, "", "b")
	if cutAt(t, disk, 17); size() > burst/8 {
		t.Errorf("the file went from %d bytes to %d", burst, size())
	}
	write(t, disk, 2, 20, "c")
	must(t, disk.db.Close())

	disk = open(t, dir)
	wantAccepted(t, disk, 0, "17=blob17 18=b 19=c ")
	if again, err := openRoster(disk, 1, 0); err != nil || again.own != known.own || disk.voting.GetTerm() != 2 || disk.voting.GetVote() != 2 {
		t.Errorf("after a restart the roster is %v (%v), and the vote %v", again, err, disk.voting)
	}
}

func TestTheSampleOpens(t *testing.T) {
	packed, err := os.ReadFile("testdata/format2.db.gz")
	must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	contents, err := io.ReadAll(reader)
	must(t, err)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, storageFile), contents, 0o600))
	disk := open(t, dir)
	wantAccepted(t, disk, 0, "2=blob2 3=c ")
	if disk.joined != 7 || disk.floor != (reach{1, 3}) {
		t.Errorf("joined as %d with the floor %v", disk.joined, disk.floor)
	}
}
