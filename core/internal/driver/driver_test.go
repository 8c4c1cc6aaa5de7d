package driver

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// The step takes long to commit, so a kill would land before the commit if the answer did.
func TestWhatWasAnnouncedSurvivesAKill(t *testing.T) {
	dir := t.TempDir()
	h := startLedger(t, dir, nil)
	h.send("Note 5", "Add 50000")
	h.expect("Length 0", "Noted 5", "Length 50000")
	h.kill()

	h = startLedger(t, dir, nil)
	h.send("Recall 0")
	h.expect("Length 50000", "Noted 5")
}

func TestAFailedStepEndsTheModuleAndNothingUnsyncedHasLeft(t *testing.T) {
	dir := t.TempDir()
	h := startLedger(t, dir, nil)
	h.send("Add 1")
	h.expect("Length 0", "Length 1")
	h.send("Add 1", "Fail 0")
	if wantError(t, h.end(), "Ledger.tla:9:1: in step serve of clerk(1): assertion failed"); len(h.events) > 0 {
		t.Errorf("it sent %v", h.events)
	}
	startLedger(t, dir, nil).expect("Length 1")
}

func TestALazyWriteReachesTheDiskWithNoFurtherInput(t *testing.T) {
	dir := t.TempDir()
	h := startLedger(t, dir, nil)
	h.send("Note 5")
	h.expect("Length 0", "Noted 5")
	written := func() bool {
		journal, _ := os.ReadFile(filepath.Join(dir, "store", "journal"))
		return bytes.Contains(journal, []byte(noteText(5)))
	}
	for ; !written(); time.Sleep(50 * time.Millisecond) {
		must(t, h.ctx.Err())
	}
	h.send("Recall 0") // whose answer waits for that commit to finish
	h.expect("Noted 5")
	h.kill()

	h = startLedger(t, dir, nil)
	h.send("Recall 0")
	h.expect("Length 0", "Noted 5")
}

func TestStoppingKeepsLazyWrites(t *testing.T) {
	dir := t.TempDir()
	h := startLedger(t, dir, nil)
	h.send("Note 5")
	h.expect("Length 0", "Noted 5")
	must(t, h.stream.Send(&pluginv1.HostFrame{Stop: true}))
	if err := h.end(); !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	h = startLedger(t, dir, nil)
	h.send("Recall 0")
	h.expect("Length 0", "Noted 5")
}

// A module greets on starting and on Close. Both on one stream would break a contract such as TotalOrder.
func TestAPartnersDeathDuringTheStartOpensTheNewStreamOnce(t *testing.T) {
	h := startLedger(t, t.TempDir(), nil)
	must(t, h.stream.Send(&pluginv1.HostFrame{Parcels: []*pluginv1.Parcel{{Stream: 2, Content: &pluginv1.Parcel_Close{Close: &pluginv1.Close{}}}}}))
	for h.next() != "Length 0 on stream 2" {
	}
	must(t, h.stream.Send(&pluginv1.HostFrame{Parcels: []*pluginv1.Parcel{{Stream: 3, Content: &pluginv1.Parcel_Close{Close: &pluginv1.Close{}}}}}))
	h.expect("Length 0 on stream 3")
}

func TestTimersClientsAndReportsReachTheHost(t *testing.T) {
	h := startLedger(t, t.TempDir(), map[string]string{"alarm": "20ms"})
	h.send("Add 3", "Wake 0")
	h.expect("Length 0", "Length 3", "Rang 0")
	must(t, h.listen(func() bool { return h.ready && h.report["length"] == "3" }))
	_, err := h.module.Probe(h.ctx, &pluginv1.ProbeRequest{})
	must(t, err)
}

func TestDataOfAnotherSpecIsRefused(t *testing.T) {
	dir := t.TempDir()
	s, err := store.Open(t.Context(), filepath.Join(dir, "store"), zerolog.Nop())
	must(t, err)
	s.Log("journal")
	must(t, errors.Join(s.Commit(), s.Close()))
	wantError(t, startLedger(t, dir, nil).end(), `the data folder holds ["journal"], which this build of the module does not use`)
}

func TestSettingsAreListedAndChecked(t *testing.T) {
	module := ledgerProgram.Module()
	want := map[string]string{"Step": "1", "Strict": "TRUE", "Motto": "a b", "alarm": "1h0m0s", "alarm-jitter": "0s", "alarm-backoff": "0s"}
	if !maps.Equal(module.Settings, want) {
		t.Errorf("got %v, want %v", module.Settings, want)
	}
	must(t, module.Check(3, want))
	for _, bad := range [][3]string{
		{"Step", "many", "Step=many: expected an integer"},
		{"Step", "0", "Step must be positive"},
		{"Strict", "very", "Strict=very: expected a Boolean"},
		{"alarm", "5", "alarm=5: expected a duration of at least 1ms"},
		{"alarm", "0s", "alarm=0s: expected a duration of at least 1ms"},
		{"alarm-jitter", "-1s", "alarm-jitter=-1s: expected a duration of at least 0s"},
	} {
		wantError(t, module.Check(3, map[string]string{bad[0]: bad[1]}), bad[2])
	}
}

func TestEachProcessRunsOnExactlyOneNode(t *testing.T) {
	c, shifted := &Cluster{count: 3, nodes: value.Interval(1, 3)}, func(node value.Value) value.Value { return value.Int(node.Int() + 10) }
	got := c.Place("p", value.Interval(12, 13), value.Interval(2, 9), shifted)
	if want := (Placement{2: value.Int(12), 3: value.Int(13)}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	wantError(t, value.Catch(func() { c.Place("p", value.Interval(1, 4), c.Nodes(), nil) }), "p has the processes 1..4, but 3 nodes run {1, 2, 3}")
	same := func(value.Value) value.Value { return value.Int(0) }
	wantError(t, value.Catch(func() { c.Place("p", value.Interval(0, 0), c.Nodes(), same) }), "process 0 of p would run on two nodes")
}
