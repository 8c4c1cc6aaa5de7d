package resource_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func openSnapshot(l *life) {
	disk := l.disk()
	parts := []resource.Part{
		{Name: "lazy", Form: resource.WholeForm, Variable: resource.NewVariable("lazy", l.node, disk.Variable("lazy", value.Int(0)), func() {})},
		{Name: "map", Form: resource.MapForm, Variable: resource.NewVariable("map", l.node, disk.Map("map"), func() {})},
	}
	for _, part := range parts {
		l.resources[part.Name] = part.Variable
	}
	peers, host := l.peers(), &plug.Node{ID: l.node, Dir: l.dir(""), Log: zerolog.Nop()}
	peers.Addresses = peers.Addresses[:2]
	l.serve("snapshot", resource.NewSnapshot("snapshot", func() []resource.Part { return parts }, host, 0, peers, l.bell, disk))
}

func blobName(handle value.Value) string {
	return hex.EncodeToString([]byte(value.Field(handle, "sha256").Text()))
}

func (l *life) blobPath(handle value.Value) string {
	return filepath.Join(l.dir("blobs"), blobName(handle))
}

// save makes a snapshot in which both parts hold n.
func (l *life) save(n int64) (handle value.Value) {
	return l.turn(access{name: "lazy", value: value.Int(n)},
		access{name: "map", value: value.MapPut(value.EmptySeq, value.String("key"), value.Int(n))}, access{name: "snapshot"})[2]
}

func (l *life) wantSaved(n int64) {
	l.t.Helper()
	got := l.turn(access{name: "lazy"}, access{name: "map"})
	if got[0] != value.Int(n) || !value.Equal(got[1], value.MapPut(value.EmptySeq, value.String("key"), value.Int(n))) {
		l.t.Errorf("node %d holds %v, want %d in each", l.node, got, n)
	}
}

func TestASnapshotIsFetchedFromAPeerAndOutlivesACrash(t *testing.T) {
	w := newWorld(t, 1, 2, openSnapshot)
	handle := w.lives[0].save(7)
	w.lives[1].save(8)
	w.lives[1].await(access{name: "snapshot", value: handle})
	w.lives[1].crash()
	w.lives[1].wantSaved(7)
}

func TestADamagedSnapshotIsFetchedAgain(t *testing.T) {
	w := newWorld(t, 1, 2, openSnapshot)
	one, handle := w.lives[0], w.lives[1].save(7)
	if own := one.save(7); !value.Equal(own, handle) {
		t.Fatalf("equal contents have the handles %s and %s", own, handle)
	}
	one.save(8)
	must(t, os.WriteFile(one.blobPath(handle), []byte("rot"), 0o600))
	one.await(access{name: "snapshot", value: handle})
	one.wantSaved(7)
}

func TestOnlyTheLastFourSnapshotsAreKept(t *testing.T) {
	one := newWorld(t, 1, 1, openSnapshot).lives[0]
	var handles []value.Value
	for n := range int64(6) {
		handles = append(handles, one.save(n))
	}
	for n, handle := range handles {
		if _, err := os.Stat(one.blobPath(handle)); (err == nil) != (n >= 2) {
			t.Errorf("snapshot %d of 6: %v", n+1, err)
		}
	}
}

func TestASnapshotOfOtherPartsIsRefused(t *testing.T) {
	one := newWorld(t, 1, 1, openSnapshot).lives[0]
	other := []resource.Part{{Name: "total", Form: resource.WholeForm, Variable: resource.NewShared("total", 1, value.True)}}
	peers := one.peers()
	defer peers.Listener.Close()
	rebuilt := resource.NewSnapshot("rebuilt", func() []resource.Part { return other }, &plug.Node{Dir: one.dir("")}, 0, peers, one.bell, one.disk())
	one.wantWriteToFail(rebuilt, at(), one.save(1), "it lacks the variable total, so another build of the module made it")
}
