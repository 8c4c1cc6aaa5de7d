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
	"time"

	"github.com/mpcal-link/mpcal-link/internal/wait"
	"github.com/mpcal-link/mpcal-link/link/internal/host"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
)

// startLimit is how long processes have to start. It is far from tight, since the machine may be busy.
const startLimit = time.Minute

// Stall is the error of a cluster that stopped working, and did not recover.
type Stall struct{ error }

// Load is what uses the cluster during a trial.
type Load interface {
	// Run is given an address of each node. The trial ends when it returns.
	Run(ctx context.Context, addresses []string) error
	// Settle returns once the cluster has made progress.
	Settle(ctx context.Context) error
}

// Fault is one that took effect.
type Fault struct {
	Kind, What   string
	Nodes        []int
	Leader       bool
	Began, Ended time.Time
}

// Trial is one run of a cluster.
type Trial struct {
	Hosts    []*host.Process // node 1 first
	Load     Load
	Listener string // the key of the addresses that Load gets
	Seed     uint64
	Deck     Deck
	Faults   int
	Patience time.Duration // for progress, after each round
	Log      io.Writer     // gets a line for each fault

	// The rest is optional.
	Note     func(string)
	Break    func(node int) bool         // for a deck that breaks streams
	Rest     time.Duration               // before each round
	Duration time.Duration               // after which the next round is the last, and a blackout
	Finish   func(context.Context) error // runs on the mended cluster, within Patience

	Done []Fault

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
	t.network = newNetwork(ctx)

	var addresses []string
	for i, process := range t.Hosts {
		addresses = append(addresses, process.Config.Nodes[i][t.Listener])
		var err error
		if process.Config.Nodes, err = t.network.seenFrom(i+1, process.Config.Nodes); err != nil {
			return fmt.Errorf("cannot set up the network between the nodes: %w", err)
		}
		t.nodes = append(t.nodes, &node{Process: process})
		t.start(ctx, t.nodes[i])
	}
	t.tasks.Go(func() { t.fail(t.Load.Run(ctx, addresses)) })

	err := t.playAll(ctx)
	if err == nil && t.Finish != nil {
		patient, cancel := context.WithTimeout(ctx, t.Patience)
		defer cancel()
		if err = t.Finish(patient); err != nil {
			err = Stall{err}
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (t *Trial) playAll(ctx context.Context) error {
	if err := t.recover(ctx); err != nil {
		return err
	}
	began := time.Now()
	for round := range schedule(t.Seed, t.Deck, t.Faults, len(t.nodes)) {
		last := t.Duration > 0 && time.Since(began) >= t.Duration
		if last {
			round = []fault{{kind: blackout, nodes: []int{1}, lasts: round[0].after}}
		}
		wait.For(ctx, t.Rest)
		t.play(ctx, round)
		if err := t.recover(ctx); err != nil || last {
			return err
		}
	}
	return nil
}

func (t *Trial) note(text string) {
	if t.Note != nil {
		t.Note(text)
	}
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

// recover waits until every process runs and the load makes progress.
func (t *Trial) recover(ctx context.Context) error {
	if err := t.survey(ctx); err != nil {
		return err
	}
	patient, cancel := context.WithTimeout(ctx, t.Patience)
	defer cancel()
	if err := t.Load.Settle(patient); err != nil {
		return Stall{fmt.Errorf("no progress within %v, with every node up and no fault\n%w", t.Patience, err)}
	}
	t.note("Progress holds")
	return t.survey(ctx) // again, since only now is there sure to be a leader
}

func (t *Trial) survey(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for i, n := range t.nodes {
		for err := n.survey(ctx); err != nil; err = n.survey(ctx) {
			if !wait.For(ctx, 20*time.Millisecond) {
				return Stall{fmt.Errorf("node %d does not serve after %v: %w", i+1, startLimit, err)}
			}
		}
	}
	return nil
}

func (n *node) survey(ctx context.Context) error {
	answer, err := n.Hosts.Ask(ctx, n.Config.Nodes[n.Config.Node-1][layout.HTTP])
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
	if n.process, err = os.FindProcess(answer.PID); n.plugins == nil {
		n.plugins = []plugin{{"the fused modules", n.process}}
	}
	return err
}

// play does a round's harm, and mends it once the longest fault has lasted.
func (t *Trial) play(ctx context.Context, round []fault) {
	var longest time.Duration
	for _, f := range round {
		if !wait.For(ctx, f.after) {
			return
		}
		leader := slices.IndexFunc(t.nodes, func(n *node) bool { return n.leads }) + 1
		if f.atLeader && leader > 0 {
			others := slices.DeleteFunc(slices.Clone(f.nodes), func(node int) bool { return node == leader })
			f.nodes = append([]int{leader}, others[:len(f.nodes)-1]...)
		}
		f.nodes = f.victims(len(t.nodes))
		began := time.Now()
		if what, mend := t.inflict(ctx, f); what != "" {
			index := len(t.Done)
			t.Done = append(t.Done, Fault{string(f.kind), what, f.nodes, slices.Contains(f.nodes, leader), began, began})
			t.note("FAULT " + what)
			fmt.Fprintln(t.Log, "fault:", what)
			if mend != nil {
				defer func() { mend(); t.Done[index].Ended = time.Now() }()
			}
		}
		longest = max(longest-f.after, f.lasts)
	}
	wait.For(ctx, longest)
	t.note("faults end")
}
