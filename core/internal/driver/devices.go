package driver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Site is core.Site.
type Site struct {
	Node, Nodes int
	Dir         string
	Wake        func()
}

// open makes the store and the devices. Variables wait for the processes, which know their initial values.
func (n *Node) open(openStore func() (*store.Store, error), openDevice func(Binding) error) (err error) {
	if slices.ContainsFunc(n.bindings, func(b Binding) bool { return b.traits().Stored }) {
		if n.store, err = openStore(); err != nil {
			return err
		}
	}
	// A device that looks at others comes after them.
	for _, looks := range []bool{false, true} {
		for _, b := range n.bindings {
			if looks != (len(b.Of) > 0) {
				continue
			}
			if failure := value.Catch(func() { err = openDevice(b) }); failure != nil {
				return failure
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

const storeFolder = "store"

func (n *Node) storeDir() string { return filepath.Join(n.plug.Dir, storeFolder) }

func (n *Node) openStore() (*store.Store, error) {
	return store.Open(n.lifetime, n.storeDir(), n.plug.Log)
}

func (n *Node) disk() resource.Disk {
	return resource.Disk{Store: n.store, MustSync: func() { n.mustSync = true }}
}

func (n *Node) openDevice(b Binding) error {
	if b.hasPeers() && b.Kind != stock.DurableBlob { // a blob is known by its hash, whoever has it
		return n.openAmongPeers(b)
	}
	switch set := n.cluster.durations; b.Kind {
	case stock.Timer:
		n.resources[b.Name] = resource.NewTimer(set[b.Name], set[b.Name+jitterSuffix]).WithBackoff(set[b.Name+backoffSuffix])
	case stock.Channel:
		n.resources[b.Name] = resource.NewChannel(b.Name, n.plug.ID)
	case stock.InboxLength:
		n.resources[b.Name] = n.resources[b.Of[0]].(interface{ Length() resource.Resource }).Length()
	case stock.Port:
		n.addDevice(b, n.newPort(b))
	case stock.ReliableLink:
		n.addDevice(b, resource.NewSupplied(n.newPort(b), n.plug.Count, n.disk()))
	case stock.ClientRequests:
		n.addFrontend(b)
	case stock.File:
		n.addDevice(b, resource.NewFiles(b.Name, n.plug.ID, b.Global, filepath.Join(n.plug.Dir, "files"), n.disk()))
	case stock.Snapshot:
		n.addDevice(b, n.newSnapshot(b))
	case stock.DurableBlob:
		n.addDevice(b, resource.NewDurableBlob(b.Name, n.plug.ID, n.sharedBlobs(), n.disk()))
	case stock.Generation:
		n.resources[b.Name] = resource.Generation{Number: n.plug.Generation}
	case stock.Own:
		return n.openOwn(b)
	}
	return nil
}

func (n *Node) openAmongPeers(b Binding) error {
	peers, err := n.peers(b)
	if err != nil {
		return err
	}
	var device interface {
		resource.Device
		Serve(context.Context) error
	}
	switch set := n.cluster.durations; b.Kind {
	case stock.LossyLink:
		if device, err = resource.NewLossy(n.lifetime, b.Name, peers, n.bell); err != nil {
			return err
		}
	case stock.FIFOLink:
		device = resource.NewFIFO(b.Name, peers, n.bell)
	case stock.ReliableLink:
		device = resource.NewReliable(b.Name, peers, n.bell, n.disk())
	case stock.Detector:
		device = resource.NewDetector(b.Name, peers, n.bell, set[b.Name], set[b.Name+timeoutSuffix])
	case stock.PerfectDetector:
		detector, err := resource.OpenPerfectDetector(b.Name, peers, n.bell, set[b.Name], n.plug.Dir, n.disk())
		if err != nil {
			return err
		}
		n.plug.AddDetector(b.Name, detector)
		device, n.detectors = detector, append(n.detectors, detector)
	}
	n.services = append(n.services, device.Serve)
	n.addDevice(b, device)
	return nil
}

func (n *Node) addDevice(b Binding, device resource.Device) {
	n.resources[b.Name] = device
	n.devices = append(n.devices, device)
}

func (n *Node) newPort(b Binding) *resource.Port {
	port := resource.NewPort(b.Name, n.plug.ID, len(n.ports), n.portLink(b), n.bell, b.Contract, b.Provides)
	n.ports = append(n.ports, port)
	return port
}

func (n *Node) openOwn(b Binding) error {
	site := Site{Node: n.plug.ID, Nodes: n.plug.Count, Dir: filepath.Join(n.plug.Dir, "own", b.Name), Wake: n.bell.Ring}
	if err := os.MkdirAll(site.Dir, 0o700); err != nil {
		return err
	}
	foreign, err := b.Open(n.lifetime, site)
	if err != nil {
		return fmt.Errorf("cannot open %s: %w", b.Name, err)
	}
	// It is flushed first, so that no stock output tells of an effect that has yet to happen.
	own := resource.NewOwn(b.Name, foreign)
	n.resources[b.Name], n.devices = own, slices.Insert(n.devices, 0, resource.Device(own))
	return nil
}
