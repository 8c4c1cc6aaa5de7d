// Package etcdraft is the module etcdraft: etcd's Raft library as a provider of TotalOrder.
//
// It is plain Go on the package handwritten and has no spec, so it is tested only. The library decides the
// order. This package gives it a disk and a network, and turns its log into the contract's events.
package etcdraft

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

const (
	peerListener    = "network"
	blobListener    = "snapshots"
	tickSetting     = "tick"
	patienceSetting = "patience"
)

// Module is the module, for core.Serve or link.Host.
var Module = handwritten.TestedOnly(handwritten.Module{
	Name:        "etcdraft",
	Ports:       []handwritten.Port{{Name: "consumer", Contract: "TotalOrder", Version: 1, Provides: true}},
	Listeners:   []handwritten.Listener{{Name: peerListener}, {Name: blobListener}},
	Replaceable: true,
	Settings:    map[string]string{tickSetting: "50ms", patienceSetting: "1m"},
	Check: func(_ int, settings map[string]string) error {
		_, err := parseTiming(func(name string) string { return settings[name] })
		return err
	},
	Run: run,
})

// timing is the settings.
type timing struct {
	tick time.Duration
	// patience is how long a leader puts off a cut for a follower that answers and is behind it. Entries cost that
	// follower less than a snapshot, and one that is fetching the last must have time to.
	patience time.Duration
}

func parseTiming(setting func(name string) string) (t timing, err error) {
	parse := func(name string) time.Duration {
		length, failure := time.ParseDuration(setting(name))
		if failure != nil || length < time.Millisecond {
			err = fmt.Errorf("%s must be a duration of at least 1ms, such as 50ms, not %q", name, setting(name))
		}
		return length
	}
	t = timing{tick: parse(tickSetting), patience: parse(patienceSetting)}
	return t, err
}

func run(ctx context.Context, node *handwritten.Node) (err error) {
	times, err := parseTiming(node.Setting)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	room := func(bytes int64) error { return awaitRoom(ctx, node, bytes) }
	var disk *storage
	if err := guard(func() (err error) { disk, err = openStorage(node.Dir(), node.Nodes(), room); return err }); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disk.db.Close()) }()
	known, err := openRoster(disk, uint64(node.ID()), uint64(node.Generation()))
	if err != nil {
		return err
	}
	s, err := newServer(node, times, disk, newNetwork(node, known))
	if err != nil {
		return err
	}
	group.Go(func() error { return s.peers.serve(ctx) })
	group.Go(func() error { return node.ShareBlobs(ctx, blobListener) })
	group.Go(func() error { return guard(func() error { return s.serve(ctx) }) })
	return group.Wait()
}

// guard turns a panic into an error. Both libraries report a damaged disk by one, which would end a fused node whole.
func guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot go on with the log in %s: %v", storageFile, cause)
		}
	}()
	return f()
}
