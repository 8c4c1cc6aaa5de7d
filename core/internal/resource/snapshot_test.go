package resource_test

import (
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func (l *life) shelf() *plug.Shelf {
	return &plug.Shelf{Node: &plug.Node{ID: l.node, Dir: l.dir(""), Log: zerolog.Nop()}}
}

func openSnapshot(l *life) {
	disk := l.disk()
	parts := []resource.Part{
		{Name: "lazy", Form: resource.WholeForm, Variable: resource.NewVariable("lazy", l.node, disk.Variable("lazy", value.Int(0)), func() {})},
		{Name: "map", Form: resource.MapForm, Variable: resource.NewVariable("map", l.node, disk.Map("map"), func() {})},
	}
	for _, part := range parts {
		l.resources[part.Name] = part.Variable
	}
	shelf, peers := l.shelf(), l.peers()
	shelf.Listener, shelf.Peers = peers.Listener, []string{peers.Addresses[2-l.node]}
	stop, _ := background(l.t, shelf.Share)
	blobs := resource.NewBlobs(shelf, l.bell, zerolog.Nop())
	l.stops = append(l.stops, stop, blobs.Close)
	l.resources["snapshot"] = resource.NewSnapshot(func() []resource.Part { return parts }, blobs, nil)
	l.resources["kept"] = resource.NewDurableBlob("kept", l.node, blobs, disk)
}

func blobName(handle value.Value) string {
	return hex.EncodeToString([]byte(value.Field(handle, "sha256").Text()))
}

func (l *life) blobPath(handle value.Value) string {
	return filepath.Join(l.dir("blobs"), blobName(handle))
}

func (l *life) holds(handle value.Value) bool {
	_, err := os.Stat(l.blobPath(handle))
	return err == nil
}

func bothHold(n int64) []access {
	return []access{{name: "lazy", value: value.Int(n)}, {name: "map", value: value.MapPut(value.EmptySeq, value.String("key"), value.Int(n))}}
}

var beginSave = access{name: "snapshot", value: value.EmptySeq}

// save makes a snapshot in which both parts hold n, and changes them in the very step that begins it.
func (l *life) save(n int64) (handle value.Value) {
	l.turn(append(append(bothHold(n), beginSave), bothHold(-1)...)...)
	return l.await(access{name: "snapshot"})[0]
}

// install syncs, as a write to a durable resource would.
func (l *life) install(handle value.Value) {
	l.await(access{name: "snapshot", value: handle})
	must(l.t, l.store.Commit())
}

func (l *life) wantSaved(n int64) {
	l.t.Helper()
	got := l.turn(access{name: "lazy"}, access{name: "map"})
	if got[0] != value.Int(n) || !value.Equal(got[1], bothHold(n)[1].value) {
		l.t.Errorf("node %d holds %v, want %d in each", l.node, got, n)
	}
}

func TestASnapshotIsFetchedFromAPeerAndOutlivesACrash(t *testing.T) {
	w := newWorld(t, 1, 2, openSnapshot)
	handle := w.lives[0].save(7)
	w.lives[1].save(8)
	w.lives[1].install(handle)
	w.lives[1].crash()
	w.lives[1].wantSaved(7)
}

func TestACrashInTheMiddleOfAnInstallLeavesTheOldContents(t *testing.T) {
	w := newWorld(t, 1, 2, openSnapshot)
	handle := w.lives[0].save(7)
	for _, loaded := range []bool{false, true} {
		two := w.lives[1]
		two.turn(bothHold(8)...)
		must(t, two.store.Commit())
		if two.turn(access{name: "snapshot", value: handle}); loaded {
			two.await(access{name: "snapshot", value: handle})
		}
		two.crash()
		w.lives[1].wantSaved(8)
	}
	w.lives[1].install(handle)
	w.lives[1].wantSaved(7)
}

func TestADamagedSnapshotIsFetchedAgain(t *testing.T) {
	w := newWorld(t, 1, 2, openSnapshot)
	one, handle := w.lives[0], w.lives[1].save(7)
	if own := one.save(7); !value.Equal(own, handle) {
		t.Fatalf("equal contents have the handles %s and %s", own, handle)
	}
	must(t, os.WriteFile(one.blobPath(handle), []byte("rot"), 0o600))
	one.install(handle)
	one.wantSaved(7)
}

func TestANodeKeepsItsLastSnapshotAndItsDurableBlob(t *testing.T) {
	w := newWorld(t, 1, 2, openSnapshot)
	one, first := w.lives[0], w.lives[0].save(1)
	if w.lives[1].turn(access{name: "kept", value: first}) != nil {
		t.Fatal("a handle was stored before its bytes")
	}
	w.lives[1].await(access{name: "kept", value: first})
	second := one.save(2)
	w.lives[1].crash()
	two := w.lives[1]
	if one.turn(); !value.Equal(two.turn(access{name: "kept"})[0], first) || one.holds(first) || !one.holds(second) {
		t.Fatalf("node 1 holds the first: %t, and the second: %t", one.holds(first), one.holds(second))
	}
	one.install(first) // which only node 2 can have kept
	one.wantSaved(1)
	two.await(access{name: "kept", value: second})
	if two.turn(); two.holds(first) {
		t.Error("a blob that was replaced is kept")
	}
}

// installBytes returns why a blob cannot be installed, if it cannot.
func (l *life) installBytes(contents []byte) (err error) {
	var taken bool
	eventually(l.t, "the install ends", func() bool {
		l.turn()
		blob, failure := l.shelf().CreateBlob(func(w io.Writer) error { _, err := w.Write(contents); return err })
		must(l.t, failure)
		taken, err = l.try(func(s *machine.Step) bool { return l.resources["snapshot"].Write(s, at(), resource.BlobHandle(blob)) })
		return taken || err != nil
	})
	return err
}

func sampleSnapshot(t testing.TB) []byte {
	contents, err := os.ReadFile("testdata/format1.snapshot")
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestTheSampleOfFormat1IsInstalled(t *testing.T) {
	one := newWorld(t, 1, 2, openSnapshot).lives[0]
	must(t, one.installBytes(sampleSnapshot(t)))
	one.wantSaved(7)
}

func TestASnapshotThatThisBuildCannotReadIsRefused(t *testing.T) {
	sample := string(sampleSnapshot(t))
	for want, contents := range map[string]string{
		"it has snapshot format 2, and this version reads format 1": strings.Replace(sample, "\x00\x01", "\x00\x02", 1),
		"it lacks the variable lazy, so another build":              strings.Replace(sample, "lazy", "hazy", 1),
		"it holds more than this build":                             sample + sample,
		"map: it is cut short":                                      sample[:len(sample)-1],
		"not a snapshot":                                            "rot",
	} {
		wantError(t, newWorld(t, 1, 2, openSnapshot).lives[0].installBytes([]byte(contents)), want)
	}
}

// troubledShelf stands between the resources and the disk, to fill it or to rot it.
type troubledShelf struct {
	*plug.Shelf
	full, rotten atomic.Bool
}

func (s *troubledShelf) Room(int64) error {
	if s.full.Load() {
		return errors.New("the disk is nearly full")
	}
	return nil
}

func (s *troubledShelf) Open(blob plug.Blob) (io.ReadCloser, error) {
	if s.rotten.Load() {
		return nil, plug.ErrDamaged
	}
	return s.Shelf.Open(blob)
}

func TestASaveWaitsUntilItIsDueAndHasRoom(t *testing.T) {
	var shelf troubledShelf
	var pace *resource.Pace
	one := newWorld(t, 1, 1, func(l *life) {
		data := resource.NewShared("data", 1, value.String(strings.Repeat("x", 10<<20)))
		shelf.Shelf, pace = l.shelf(), resource.NewPace("snapshot", 1000, l.disk())
		blobs := resource.NewBlobs(&shelf, l.bell, zerolog.Nop())
		l.stops = append(l.stops, blobs.Close)
		l.resources["snapshot"] = resource.NewSnapshot(func() []resource.Part {
			return []resource.Part{{Name: "data", Form: resource.WholeForm, Variable: data}}
		}, blobs, pace)
	}).lives[0]
	receive := func(bytes int) { pace.Count([]plug.Event{{Args: []plug.Arg{{Bytes: make([]byte, bytes)}}}}) }
	wantBegun := func(want bool, when string, wait time.Duration) {
		t.Helper()
		if one.now = one.now.Add(wait); (one.turn(beginSave) != nil) != want {
			t.Fatalf("%s, a save begins: %t", when, !want)
		}
	}
	receive(10)
	wantBegun(false, "after a few bytes", time.Hour)
	receive(1000)
	shelf.full.Store(true)
	wantBegun(false, "on a full disk", 0)
	shelf.full.Store(false)
	wantBegun(true, "once there is room", 2*time.Second)
	handle := one.await(access{name: "snapshot"})[0]

	wantBegun(false, "with no change", time.Hour)
	receive(1 << 20)
	wantBegun(false, "after a tenth of the data", 0)
	wantBegun(true, "a while later", time.Minute)

	shelf.rotten.Store(true)
	var err error
	eventually(t, "a blob that stays damaged is refused", func() bool {
		one.turn()
		_, err = one.try(func(s *machine.Step) bool { return one.resources["snapshot"].Write(s, at(), handle) })
		return err != nil
	})
	wantError(t, err, "--replace")
}

func TestAStepThatWouldWaitForItsOwnSaveFails(t *testing.T) {
	one := newWorld(t, 1, 2, openSnapshot).lives[0]
	_, err := one.try(func(s *machine.Step) bool {
		one.resources["snapshot"].Write(s, at(), value.EmptySeq)
		_, ok := one.resources["snapshot"].Read(s, at())
		return ok
	})
	wantError(t, err, "read it in a later one")
}
