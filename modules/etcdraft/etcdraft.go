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
	peerListener = "network"
	tickSetting  = "tick"
)

// Module is the module, for core.Serve or link.Host.
var Module = handwritten.TestedOnly(handwritten.Module{
	Name:      "etcdraft",
	Ports:     []handwritten.Port{{Name: "consumer", Contract: "TotalOrder", Version: 1, Provides: true}},
	Listeners: []handwritten.Listener{{Name: peerListener}},
	Settings:  map[string]string{tickSetting: "50ms"},
	Check: func(_ int, settings map[string]string) error {
		_, err := parseTick(settings[tickSetting])
		return err
	},
	Run: run,
})

func parseTick(text string) (time.Duration, error) {
	tick, err := time.ParseDuration(text)
	if err != nil || tick < time.Millisecond {
		return 0, fmt.Errorf("%s must be a duration of at least 1ms, such as 50ms, not %q", tickSetting, text)
	}
	return tick, nil
}

func run(ctx context.Context, node *handwritten.Node) (err error) {
	tick, err := parseTick(node.Setting(tickSetting))
	if err != nil {
		return err
	}
	var disk *storage
	if err := guard(func() (err error) { disk, err = openStorage(node.Dir(), node.Nodes()); return err }); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disk.db.Close()) }()
	known, err := openRoster(disk.db, uint64(node.ID()))
	if err != nil {
		return err
	}
	peers := newNetwork(node, known)
	outbox := make(chan []handwritten.Event)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return peers.serve(ctx) })
	group.Go(func() error { return guard(func() error { return serve(ctx, node, disk, peers, outbox, tick) }) })
	// Send waits for a slow consumer, and Raft must go on meanwhile.
	group.Go(func() error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case events := <-outbox:
				if err := node.Send(ctx, events...); err != nil {
					return err
				}
			}
		}
	})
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
