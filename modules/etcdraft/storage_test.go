package etcdraft

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.etcd.io/bbolt"
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *storage {
	t.Helper()
	disk, err := openStorage(dir, 3)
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
	for _, event := range s.due {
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
		if got, err := accepted(disk, uint64(after)); got != want || err != nil {
			t.Errorf("after Resume(%d): got %q and %v, want %q", after, got, err, want)
		}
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
	if _, err := openStorage(dir, 3); err == nil || !strings.Contains(err.Error(), "it has format 2") {
		t.Errorf("got %v", err)
	}
}

func TestNodeThatLostItsDiskIsRefusedAndStaysDown(t *testing.T) {
	fresh := func(node uint64) *roster {
		r, err := openRoster(open(t, t.TempDir()).db, node)
		must(t, err)
		return r
	}
	peer, before, after := fresh(1), fresh(2), fresh(2)
	for _, life := range []*roster{before, after, before} {
		if same, err := peer.admit(greeting{From: 2, FromMark: life.own}); err != nil || same != (life == before) {
			t.Errorf("got %t and %v for the disk %d, where the first was %d", same, err, life.own, before.own)
		}
	}
	if _, err := after.admit(greeting{From: 1, FromMark: peer.own, ToMark: before.own}); !errors.Is(err, errAmnesia) {
		t.Errorf("on hearing of its old disk: %v", err)
	}
	if _, err := openRoster(after.db, 2); !errors.Is(err, errAmnesia) {
		t.Errorf("on a restart: %v", err)
	}
}
