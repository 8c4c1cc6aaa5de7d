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
	blobListener = "snapshots"
	tickSetting  = "tick"
)

// Module is the module, for core.Serve or link.Host.
var Module = handwritten.TestedOnly(handwritten.Module{
	Name:        "etcdraft",
	Ports:       []handwritten.Port{{Name: "consumer", Contract: "TotalOrder", Version: 1, Provides: true}},
	Listeners:   []handwritten.Listener{{Name: peerListener}, {Name: blobListener}},
	Replaceable: true,
	Settings:    map[string]string{tickSetting: "50ms"},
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
	s, err := newServer(node, disk, newNetwork(node, known))
	if err != nil {
		return err
	}
	group.Go(func() error { return s.peers.serve(ctx) })
	group.Go(func() error { return node.ShareBlobs(ctx, blobListener) })
	group.Go(func() error { return guard(func() error { return s.serve(ctx, tick) }) })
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
