package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/host"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

// startLimit is how long processes have to start. It is far from tight, since the machine may be busy.
const startLimit = time.Minute

// Stall is the error of a cluster that stopped working, and did not recover.
type Stall struct{ error }

// Trial is one run of a cluster whose plan has a stand-in.
type Trial struct {
	Hosts    []*host.Process // node 1 first
	Consumer *core.LiveConsumer
	Seed     uint64
	Faults   int
	Patience time.Duration // for Progress, after each round
	Log      io.Writer     // gets a line for each fault

	Done map[string]int // the faults that took effect, by kind

	network *network
	nodes   []*node
	tasks   sync.WaitGroup
	fail    context.CancelCauseFunc
}

type node struct {
	*host.Process
	stop func() // nil while it is stopped

	// As the round began:
	process *os.Process
	plugins []plugin
	leads   bool
}

type plugin struct {
	name    string
	process *os.Process
}

// Run returns nil if the cluster came through every fault. All its processes have ended by then.
func (t *Trial) Run(ctx context.Context) error {
	defer t.tasks.Wait()
	ctx, t.fail = context.WithCancelCause(ctx)
	defer t.fail(nil)
	t.Done, t.network = map[string]int{}, newNetwork(ctx)

	var standIns []string
	for i, process := range t.Hosts {
		modules := process.Config.Plan.Modules
		standIn := modules[slices.IndexFunc(modules, func(m plan.Module) bool { return m.StandIn })]
		standIns = append(standIns, process.Config.Nodes[i][layout.Key(standIn, standIn.Description.Listeners[0])])
		var err error
		if process.Config.Nodes, err = t.network.seenFrom(i+1, process.Config.Nodes); err != nil {
			return fmt.Errorf("cannot set up the network between the nodes: %w", err)
		}
		t.nodes = append(t.nodes, &node{Process: process})
		t.start(ctx, t.nodes[i])
	}
	t.tasks.Go(func() { t.fail(t.Consumer.Run(ctx, standIns)) })

	err := t.recover(ctx)
	for _, round := range schedule(t.Seed, t.Faults, len(t.nodes)) {
		if err == nil {
			t.play(ctx, round)
			err = t.recover(ctx)
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (t *Trial) start(ctx context.Context, n *node) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	n.stop = func() { cancel(); <-ended }
	t.tasks.Go(func() {
		defer close(ended)
		if err := n.Keep(ctx); errors.Is(err, host.ErrBreach) {
			t.fail(err)
		} else if err != nil {
			t.fail(Stall{err})
		}
	})
}

// recover waits until every process runs and the contract's Progress holds.
func (t *Trial) recover(ctx context.Context) error {
	if err := t.survey(ctx); err != nil {
		return err
	}
	patient, cancel := context.WithTimeout(ctx, t.Patience)
	defer cancel()
	if err := t.Consumer.Settle(patient); err != nil {
		return Stall{fmt.Errorf("no progress within %v, with every node up and no fault\n%w", t.Patience, err)}
	}
	t.Consumer.Note("Progress holds")
	return t.survey(ctx) // again, since only now is there sure to be a leader
}

func (t *Trial) survey(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for i, n := range t.nodes {
		for err := n.survey(ctx); err != nil; err = n.survey(ctx) {
			if !pause(ctx, 20*time.Millisecond) {
				return Stall{fmt.Errorf("node %d does not serve after %v: %w", i+1, startLimit, err)}
			}
		}
	}
	return nil
}

func (n *node) survey(ctx context.Context) error {
	answer, err := health.Ask(ctx, n.Config.Nodes[n.Config.Node-1][layout.HTTP])
	if err != nil {
		return err
	}
	if !answer.Serving {
		return errors.New(answer.Error)
	}
	n.plugins, n.leads = nil, false
	for _, module := range answer.Modules {
		if module.PID == 0 {
			return fmt.Errorf("%s is down", module.Name)
		}
		// Where it can, FindProcess holds on to the process itself, so no later one with its id is harmed.
		if process, err := os.FindProcess(module.PID); err == nil && module.PID != answer.PID {
			n.plugins = append(n.plugins, plugin{module.Name, process})
		}
		n.leads = n.leads || module.Report["leader"] == strconv.Itoa(answer.ID)
	}
	n.process, err = os.FindProcess(answer.PID)
	return err
}

// play does a round's harm, and mends it once the longest fault has lasted.
func (t *Trial) play(ctx context.Context, round []fault) {
	var longest time.Duration
	for _, f := range round {
		if !pause(ctx, f.after) {
			return
		}
		if leader := slices.IndexFunc(t.nodes, func(n *node) bool { return n.leads }) + 1; f.atLeader && leader > 0 {
			others := slices.DeleteFunc(slices.Clone(f.nodes), func(node int) bool { return node == leader })
			f.nodes = append([]int{leader}, others[:len(f.nodes)-1]...)
		}
		what, mend := t.inflict(ctx, f)
		if mend != nil {
			defer mend()
		}
		if what != "" {
			t.Done[string(f.kind)]++
			t.Consumer.Note("FAULT " + what)
			fmt.Fprintln(t.Log, "fault:", what)
		}
		longest = max(longest-f.after, f.lasts)
	}
	pause(ctx, longest)
	t.Consumer.Note("faults end")
}

// inflict returns "" for a fault that finds nothing to harm, as when the one before has killed its victim.
func (t *Trial) inflict(ctx context.Context, f fault) (what string, mend func()) {
	id, n := f.nodes[0], t.nodes[f.nodes[0]-1]
	victim := n.plugins[f.plugin%len(n.plugins)]
	switch {
	case f.kind == kill && victim.process.Kill() == nil:
		return fmt.Sprintf("kill %s on node %d", victim.name, id), nil
	case f.kind == crash && n.process.Kill() == nil:
		return fmt.Sprintf("crash node %d", id), nil
	case f.kind == blackout:
		for _, n := range t.nodes {
			_ = n.process.Kill() // it may be dead already
		}
		return "crash every node", nil
	case f.kind == restart && n.stop != nil:
		n.stop()
		n.stop = nil
		return fmt.Sprintf("stop node %d, and start it again", id), func() { t.start(ctx, n) }
	case f.kind == freeze && victim.process.Signal(syscall.SIGSTOP) == nil:
		return fmt.Sprintf("freeze %s on node %d", victim.name, id), func() { _ = victim.process.Signal(syscall.SIGCONT) }
	case f.kind == breakage && t.Consumer.Break(id):
		return fmt.Sprintf("break the stream on node %d", id), nil
	case f.kind == partition && len(t.nodes) > 1:
		return fmt.Sprintf("partition %v from the rest", f.nodes), t.network.isolate(f.nodes)
	case f.kind == cut && len(t.nodes) > 1:
		t.network.cut()
		return "cut every connection between nodes", nil
	}
	return "", nil
}

func pause(ctx context.Context, length time.Duration) (alive bool) {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
