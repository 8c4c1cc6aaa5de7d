package sim

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/crdt"
	"github.com/mpcal-link/mpcal-link/modules/distkv"
	"github.com/mpcal-link/mpcal-link/modules/locksvc"
	"github.com/mpcal-link/mpcal-link/modules/pbstore"
	"github.com/mpcal-link/mpcal-link/modules/raftproto"
	"github.com/mpcal-link/mpcal-link/modules/sets"
	"github.com/mpcal-link/mpcal-link/modules/streamlet"
)

var (
	runCount  = flag.Int("runs", 105, "how many seeds to run, over all compositions")
	firstSeed = flag.Uint64("from", 1, "the first of each composition's seeds")
	oneSeed   = flag.Uint64("seed", 0, "run only this seed, and print all that happens")
	planted   = flag.String("plant", "", "a bug to put in: no-sync, late-sync, local-reads or short-leases")
)

// Small limits make the paths that they guard common.
var tightSettings = map[string][]string{
	"Batch": {"1", "3"}, "Window": {"2", "8"}, "Lanes": {"1", "3"}, "Backlog": {"0", "500"}, "Page": {"1", "300"},
	"store-snapshot-bytes": {"1", "2000", "2000", "8000"}, "keeper-snapshot-bytes": {"1", "2000", "2000", "8000"},
}

var (
	orderSights  = []sight{sawElection, sawUnansweredCall, sawCheckpoint, sawRestore, sawDownload, sawSnapshotCrash}
	commonSights = []sight{sawAnswer, sawLostWrite, sawTornWrite, sawTableCrash, sawClose, sawLostMessage, sawPause}
)

func overEachProvider(module core.Module, workload func(*run) workload) (list []*composition) {
	for _, p := range []struct {
		module core.Module
		sizes  []int
		inSync func(*node) bool
	}{
		{raftproto.Module, []int{1, 2, 3, 3, 3, 5}, nil},
		{pbstore.Module, []int{1, 2, 3, 3, 4}, func(n *node) bool { return n.report("role") == "leader" || n.report("role") == "backup" }},
		{streamlet.Module, []int{1, 3, 4, 4, 5}, nil},
	} {
		c := &composition{workload: workload, sizes: p.sizes, inSync: p.inSync, settings: tightSettings, sights: orderSights,
			periods: map[string]time.Duration{"keeper-tick": lockTick}}
		list = append(list, c.of(p.module, module))
	}
	return list
}

var compositions = slices.Concat(
	overEachProvider(distkv.Module, kvWorkload),
	overEachProvider(locksvc.Module, lockWorkload),
	[]*composition{(&composition{workload: setsWorkload, sizes: []int{1, 2, 3, 3, 5}, settings: tightSettings}).of(crdt.Module, sets.Module)},
)

// replay is the command that shows a run.
func replay(c *composition, seed uint64, bug plant) string {
	command := fmt.Sprintf("go test ./link/internal/sim -run TestSeeds/%s -seed %d", testName(c), seed)
	if bug != "" {
		command += " -plant " + string(bug)
	}
	return command + " -v"
}

func testName(c *composition) string { return strings.ReplaceAll(c.Name(), "+", "-") }

func (r *run) failure() string {
	return fmt.Sprintf("seed %d, cluster of %d: %v\nreplay it with: %s", r.seed, r.size, r.err, replay(r.composition, r.seed, r.plant))
}

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // little lives long, and by default collecting takes 40% of the time
	m.Run()
}

func TestSeeds(t *testing.T) {
	each := (*runCount + len(compositions) - 1) / len(compositions)
	if testing.Short() {
		each = 1
	}
	for _, c := range compositions {
		t.Run(testName(c), func(t *testing.T) {
			if *oneSeed != 0 {
				show(t, c, *oneSeed)
			} else {
				runSeeds(t, c, each)
			}
		})
	}
}

func show(t *testing.T, c *composition, seed uint64) {
	log := bufio.NewWriter(os.Stdout)
	r := simulate(c, seed, plant(*planted), log)
	fmt.Fprintln(log, traceLine(r))
	if err := log.Flush(); err != nil || r.err != nil {
		t.Error(r.failure(), err)
	}
}

func traceLine(r *run) string { return fmt.Sprintf("trace %016x", r.trace.Sum64()) }

// runSeeds goes on for a while past its count if the runs have yet to show something.
func runSeeds(t *testing.T, c *composition, count int) {
	const mostExtra = 200
	wanted, seen := slices.Concat(commonSights, c.sights), map[sight]int{}
	if c.replaceable() {
		wanted = append(wanted, sawWipe)
	}
	if testing.Short() {
		wanted = nil
	}
	missing := func(what sight) bool { return seen[what] == 0 }
	runs := 0
	for !t.Failed() && (runs < count || slices.ContainsFunc(wanted, missing) && runs < count+mostExtra) {
		batch := make([]*run, min(max(count-runs, 1), 64))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i := range batch {
			group.Go(func() error { batch[i] = simulate(c, *firstSeed+uint64(runs+i), plant(*planted), nil); return nil })
		}
		_ = group.Wait()
		for _, r := range batch {
			if runs++; r.err != nil {
				t.Error(r.failure())
			}
			for what, times := range r.seen {
				seen[what] += times
			}
		}
	}
	t.Logf("%d runs", runs)
	for _, what := range wanted {
		if t.Logf("%7d %s", seen[what], what); missing(what) && runs == count+mostExtra {
			t.Errorf("no run had %s", what)
		}
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	const seed = 7
	for _, c := range compositions {
		var log bytes.Buffer
		first, second := simulate(c, seed, "", nil), simulate(c, seed, "", &log)
		if traceLine(first) != traceLine(second) {
			t.Errorf("%s had %s, and then %s", c.Name(), traceLine(first), traceLine(second))
		}
		if shown := runAgain(t, replay(c, seed, "")); !strings.Contains(shown, log.String()+traceLine(first)) {
			t.Errorf("%s runs otherwise in a second process", c.Name())
		}
		if testing.Short() {
			break
		}
	}
	if c := compositions[0]; traceLine(simulate(c, seed, "", nil)) == traceLine(simulate(c, seed+1, "", nil)) {
		t.Error("two seeds have the same trace")
	}
}

// runAgain gives the flags of a command of go test to this program, and returns what that prints.
func runAgain(t *testing.T, command string) string {
	_, flags, _ := strings.Cut(strings.NewReplacer(" -run ", " -test.run ", " -v", " -test.v").Replace(command), "./link/internal/sim")
	output, _ := exec.CommandContext(t.Context(), os.Args[0], strings.Fields(flags)...).CombinedOutput()
	return string(output)
}

// catch finds a run of a size that a bug fails, and replays it by the command in its report.
func catch(t *testing.T, name string, size int, bug plant, symptom string) {
	c := compositions[slices.IndexFunc(compositions, func(c *composition) bool { return c.Name() == name })]
	for seed := uint64(1); seed <= 2000; seed++ {
		if newRun(c, seed).size != size {
			continue
		}
		r := simulate(c, seed, bug, nil)
		if r.err == nil || !strings.Contains(r.err.Error(), symptom) {
			continue
		}
		if sound := simulate(c, seed, "", nil); sound.err != nil {
			t.Fatal("without the bug: ", sound.failure())
		}
		t.Log(r.failure())
		_, command, _ := strings.Cut(r.failure(), "replay it with: ")
		if shown := runAgain(t, command); !strings.Contains(shown, traceLine(r)) || !strings.Contains(shown, symptom) {
			t.Errorf("the replay does not fail in the same way, and ends with:\n%s", shown[max(len(shown)-1000, 0):])
		}
		return
	}
	t.Fatal("no seed caught it")
}

func TestARemovedSyncIsCaught(t *testing.T) {
	const forked = "has accepted another command"
	t.Run("on one node", func(t *testing.T) { catch(t, "raft+kv", 1, noSync, "not linearizable") })
	t.Run("after the outputs on one node", func(t *testing.T) { catch(t, "raft+kv", 1, lateSync, forked) })
	if testing.Short() {
		return
	}
	t.Run("on three", func(t *testing.T) { catch(t, "raft+kv", 3, noSync, forked) })
	t.Run("after the outputs on three", func(t *testing.T) { catch(t, "raft+kv", 3, lateSync, forked) })
	t.Run("under sets", func(t *testing.T) { catch(t, "crdt+sets", 1, noSync, "is lost") })
}

func TestTheClientsCatchStaleReadsAndOverlappingLeases(t *testing.T) {
	catch(t, "raft+kv", 3, localReads, "not linearizable")
	catch(t, "raft+lock", 3, shortLeases, "with token")
}
