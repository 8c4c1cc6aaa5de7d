package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/link/internal/chaos"
)

// ErrStall matches the error of Torture if the cluster stopped working, and did not recover.
var ErrStall = errors.New("the cluster stalled")

// TortureOptions says how Torture treats a cluster. Errors name these fields by the flags of `mpcal-link torture`.
type TortureOptions struct {
	// Listener names the client listener whose addresses the Clients get.
	Listener string
	// Seed gives the faults. Duration is for how long they come.
	Seed     uint64
	Duration time.Duration
	// Timeout is how long Settle and Finish may take. It is 30 seconds if zero.
	Timeout time.Duration
}

// Clients use a cluster under Torture, and judge it.
type Clients interface {
	// Run is given each node's address, and goes on until ctx ends. If it returns sooner, so does Torture, with its error.
	Run(ctx context.Context, addresses []string) error
	// Settle returns once every node has served some more requests. It is called before and after each round of faults.
	Settle(ctx context.Context) error
	// Finish is called last, while the cluster still serves.
	Finish(ctx context.Context) error
}

// Fault is some harm that Torture did.
type Fault struct {
	// Kind is one word, and What a phrase.
	Kind, What string
	// Nodes are those that it struck. Leader says that one of them led before the round.
	Nodes  []int
	Leader bool
	// Began and Ended are the same for a fault that is not mended, such as a kill.
	Began, Ended time.Time
}

// Torture runs a composition, unchecked, as a cluster on this machine, and does it harm while clients use it. The last fault
// kills every node. It returns the faults so far with any error. ErrBreach and ErrStall are the cluster's fault.
// Of the options it reads Composition, Set, Links, Nodes, Data, Fuse, HostCommand, Builtins, Log, and Out, which gets a line for each fault.
func Torture(ctx context.Context, options Options, torture TortureOptions, clients Clients) (faults []Fault, err error) {
	if torture.Duration <= 0 {
		return nil, fmt.Errorf("--duration must be positive, not %v", torture.Duration)
	}
	if torture.Timeout < 0 {
		return nil, fmt.Errorf("--timeout must not be negative, as %v is", torture.Timeout)
	}
	c := &cluster{options: Options{
		Composition: options.Composition, Set: options.Set, Links: options.Links, Nodes: options.Nodes, Data: options.Data,
		Fuse: options.Fuse, HostCommand: options.HostCommand, Builtins: options.Builtins, Unchecked: true,
	}}
	defer c.release()
	if err := c.resolve(ctx); err != nil {
		return nil, err
	}
	if !slices.Contains(c.config.Keys.Clients, torture.Listener) {
		return nil, fmt.Errorf("torture's clients need a listener named %s, and %s has none", torture.Listener, options.Composition)
	}
	if err := c.acquire(ctx); err != nil {
		return nil, err
	}
	trial := &chaos.Trial{
		Hosts: c.hosts(options.Log), Load: clients, Listener: torture.Listener,
		Seed: torture.Seed, Deck: chaos.TortureDeck, Faults: math.MaxInt, Patience: cmp.Or(torture.Timeout, defaultPatience),
		Log: options.Out, Rest: 500 * time.Millisecond, Duration: torture.Duration, Finish: clients.Finish,
	}
	for _, process := range trial.Hosts {
		process.Apart = true // so that a perfect failure detector hears of a node that is kept down
	}
	if err = trial.Run(ctx); errors.As(err, new(chaos.Stall)) {
		err = fmt.Errorf("%w: %w", ErrStall, err)
	}
	for _, fault := range trial.Done {
		faults = append(faults, Fault(fault))
	}
	return faults, err
}
