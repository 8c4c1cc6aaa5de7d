package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/chaos"
	"github.com/mpcal-link/mpcal-link/link/internal/host"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/logs"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

// LiveOptions says how hard CheckLive tries. Errors name these fields by the flags of `mpcal-link check`.
type LiveOptions struct {
	// Seed gives the faults. Faults is how many.
	Seed   uint64
	Faults int
	// Timeout is how long the contract's Progress may take after each round of faults. It is 30 seconds if zero.
	Timeout time.Duration
}

const (
	maxFaults       = 1_000_000
	defaultPatience = 30 * time.Second
)

// CheckLive runs a provider as a cluster on this machine, plays its consumer, and does it harm. It holds all
// events against the whole contract. An error says that the provider could not be tried, not that it is at fault.
// Of the options it reads Composition, Set, Links, Nodes, HostCommand, Builtins and Log, which gets a line for each fault.
func CheckLive(ctx context.Context, options Options, live LiveOptions) (report *LiveReport, err error) {
	if live.Faults < 0 || live.Faults > maxFaults {
		return nil, fmt.Errorf("--faults must be from 0 to %d, not %d", maxFaults, live.Faults)
	}
	if live.Timeout < 0 {
		return nil, fmt.Errorf("--timeout must not be negative, as %v is", live.Timeout)
	}
	folder, err := os.MkdirTemp("", "mpcal-link-live-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if report == nil || report.found.Folder == "" {
			os.RemoveAll(folder)
		}
	}()
	c := &cluster{options: Options{
		Composition: options.Composition, Set: options.Set, Links: options.Links, Nodes: options.Nodes,
		HostCommand: options.HostCommand, Builtins: options.Builtins,
		Data: filepath.Join(folder, "data"), Unchecked: true, standIn: true,
	}}
	if err := c.resolve(ctx); err != nil {
		return nil, err
	}
	defer c.release()
	events, err := os.Create(filepath.Join(folder, "events.log"))
	if err != nil {
		return nil, err
	}
	defer events.Close()
	log, err := os.Create(filepath.Join(folder, "cluster.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if err := c.acquire(ctx); err != nil {
		return nil, err
	}

	name, port := c.config.Plan.Tried()
	consumer, err := core.NewLiveConsumer(port, c.options.Nodes, live.Seed, events)
	if err != nil {
		return nil, err
	}
	modules := c.config.Plan.Modules
	standIn := modules[slices.IndexFunc(modules, func(m plan.Module) bool { return m.StandIn })]
	trial := &chaos.Trial{
		Hosts: c.hosts(log), Load: consumer, Listener: layout.Key(standIn, standIn.Description.Listeners[0]),
		Seed: live.Seed, Deck: chaos.LiveDeck, Faults: live.Faults, Patience: cmp.Or(live.Timeout, defaultPatience),
		Log: options.Log, Note: consumer.Note, Break: consumer.Break,
	}
	err = trial.Run(ctx)

	found := liveResult{Verdict: "ok", Port: name, Contract: port.Contract, Nodes: c.options.Nodes, Seed: live.Seed, Faults: map[string]int{}}
	for _, fault := range trial.Done {
		found.Faults[fault.Kind]++
	}
	found.Provider, found.Consumer = consumer.Counts()
	switch {
	case errors.Is(err, ErrBreach), errors.Is(err, core.ErrLiveBreach):
		found.Verdict, found.Message, found.Folder = "contract", err.Error(), folder
	case ctx.Err() != nil:
		found.Verdict, found.Message = "incomplete", "it was interrupted"
	case errors.As(err, new(chaos.Stall)):
		found.Verdict, found.Message, found.Folder = "liveness", err.Error(), folder
	case err != nil:
		return nil, err
	case total(found.Provider) == 0:
		found.Verdict, found.Message, found.Folder = "incomplete", "the provider sent no event, so nothing is shown", folder
	}
	return &LiveReport{found}, nil
}

// LiveReport is what CheckLive found.
type LiveReport struct{ found liveResult }

type liveResult struct {
	Verdict  string         `json:"verdict"`
	Message  string         `json:"message,omitempty"`
	Port     string         `json:"port"`
	Contract string         `json:"contract"`
	Nodes    int            `json:"nodes"`
	Seed     uint64         `json:"seed"`
	Faults   map[string]int `json:"faults"`
	Provider map[string]int `json:"provider_events"`
	Consumer map[string]int `json:"consumer_events"`
	Folder   string         `json:"folder,omitempty"` // is kept only if there is something to look into
}

// Verdict is "ok", "contract", "liveness" or "incomplete".
func (r *LiveReport) Verdict() string { return r.found.Verdict }

// WriteJSON writes the object that check --live --json prints.
func (r *LiveReport) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r.found)
}

// String counts what was done, and gives the verdict with its reason.
func (r *LiveReport) String() string {
	f := r.found
	text := fmt.Sprintf("live      %s provides %s; nodes %d, seed %d\nfaults    %s\nconsumer  %s\nprovider  %s\n",
		f.Port, f.Contract, f.Nodes, f.Seed, listCounts(f.Faults), listCounts(f.Consumer), listCounts(f.Provider))
	if f.Folder != "" {
		text += "kept      " + f.Folder + ": events.log, cluster.log and the data\n"
	}
	return text + f.Verdict + ": " + cmp.Or(f.Message, "this run kept the contract; that is a test, not a proof") + "\n"
}

func listCounts(counts map[string]int) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		items = append(items, fmt.Sprint(name, " ", counts[name]))
	}
	return cmp.Or(strings.Join(items, ", "), "none")
}

func total(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// hosts returns the nodes of a trial, which it starts and stops itself.
func (c *cluster) hosts(log io.Writer) (hosts []*host.Process) {
	shared := logs.New(log)
	for _, node := range c.localNodes() {
		process := &host.Process{Command: c.options.HostCommand, Config: c.config, Sockets: c.layout.Sockets[node], Lock: c.folder.Lock, Log: shared}
		process.Config.Node, process.Config.Cores = node, 1
		hosts = append(hosts, process)
	}
	return hosts
}
