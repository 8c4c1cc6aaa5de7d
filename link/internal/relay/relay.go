// Package relay moves parcels between the modules of one node. It does no I/O and never waits.
//
// Each link has a stream number, which rises when either end dies. The survivor is then sent Close,
// and a parcel with an older number is dropped wherever it is, so no event crosses a Close. Parcels for a
// module that is down wait for its next life. The sender's window bounds them; the relay only checks that it does.
//
// Each link has a monitor, which sees the events of both ends in the order that they get here, before their receiver does.
package relay

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// maxHeld is the most that a sender who keeps to its window can have waiting on one link.
const maxHeld = pluginv1.Window + pluginv1.MaxFrame

// Monitor judges the events of one link, as core.Monitor does.
type Monitor interface {
	Check(byProvider bool, events []byte) error
	Reset()
}

// Breach is an event that the link's contract does not allow.
type Breach struct {
	port, contract string
	cause          error
}

func (b *Breach) Error() string {
	return fmt.Sprintf("%s broke the contract %s, and was stopped: %v", b.port, b.contract, b.cause)
}

// Relay holds what is waiting for each module.
type Relay struct {
	mu      sync.Mutex
	modules []*Module
	closing bool
}

// Module is the relay's side of one module, through all its lives.
type Module struct {
	relay *Relay
	name  string
	ports []port
	wake  chan struct{}

	attached            bool
	queue               []*pluginv1.Parcel
	ping, stop, reports bool // due in the next frame
	report              *pluginv1.Report
}

type link struct {
	stream   uint64
	contract string // the required one
	monitor  Monitor
	breached bool // the monitor has seen events that were never delivered, so it can judge no more of this stream
}

type port struct {
	*link
	name        string
	provides    bool
	partner     *Module
	partnerPort uint32
	held        int // the weight of this port's parcels in the queue
}

// New returns a relay whose modules are all down. It takes a monitor for each of the plan's links.
func New(p *plan.Plan, monitors []Monitor, firstStream uint64) *Relay {
	r := &Relay{}
	for _, module := range p.Modules {
		ports := make([]port, len(module.Description.Ports))
		r.modules = append(r.modules, &Module{relay: r, name: module.Name(), ports: ports, wake: make(chan struct{}, 1)})
	}
	described := func(end plan.End) *pluginv1.Port { return p.Modules[end.Module].Description.Ports[end.Port] }
	for i, planned := range p.Links {
		shared := &link{stream: firstStream, contract: described(planned.Consumer).Contract, monitor: monitors[i]}
		join := func(a, b plan.End) {
			r.modules[a.Module].ports[a.Port] = port{
				link: shared, name: described(a).Name, provides: a == planned.Provider,
				partner: r.modules[b.Module], partnerPort: uint32(b.Port),
			}
		}
		join(planned.Provider, planned.Consumer)
		join(planned.Consumer, planned.Provider)
	}
	return r
}

// Module returns a module by its index in the plan.
func (r *Relay) Module(index int) *Module { return r.modules[index] }

// Attach begins a life of the module, and returns the stream number of each port.
func (m *Module) Attach() []uint64 {
	m.relay.mu.Lock()
	defer m.relay.mu.Unlock()
	m.attached, m.reports, m.ping, m.stop = true, true, false, false
	m.signal()
	streams := make([]uint64, len(m.ports))
	for i := range m.ports {
		streams[i] = m.ports[i].stream
	}
	return streams
}

// Detach ends a life, once nothing more of it will be given to Accept or taken from Next.
func (m *Module) Detach() {
	m.relay.mu.Lock()
	defer m.relay.mu.Unlock()
	m.attached = false
	m.setReport(nil)
	for i := range m.ports {
		own := &m.ports[i]
		own.stream, own.breached = own.stream+1, false
		own.monitor.Reset()
		partner, all := own.partner, func(*pluginv1.Parcel) bool { return true }
		m.discard(uint32(i), all)
		partner.discard(own.partnerPort, all)
		// A partner that is down learns the number when it starts.
		if partner.attached && !m.relay.closing {
			partner.enqueue(&pluginv1.Parcel{Port: own.partnerPort, Stream: own.stream, Content: &pluginv1.Parcel_Close{Close: &pluginv1.Close{}}})
		}
	}
}

func (m *Module) discard(port uint32, unwanted func(*pluginv1.Parcel) bool) {
	m.queue = slices.DeleteFunc(m.queue, func(parcel *pluginv1.Parcel) bool {
		if parcel.Port != port || !unwanted(parcel) {
			return false
		}
		m.ports[port].held -= weight(parcel)
		return true
	})
}

// Accept takes over a frame from the module. An error is a *Breach, or else a breach of the protocol.
func (m *Module) Accept(frame *pluginv1.PluginFrame) error {
	m.relay.mu.Lock()
	defer m.relay.mu.Unlock()
	if frame.Report != nil {
		m.setReport(frame.Report)
	}
	for _, parcel := range frame.Parcels {
		if int(parcel.Port) >= len(m.ports) {
			return fmt.Errorf("it sent on port %d, and has only %d", parcel.Port, len(m.ports))
		}
		own := &m.ports[parcel.Port]
		switch {
		case parcel.Stream < own.stream, own.breached:
			continue
		case parcel.Stream > own.stream:
			return fmt.Errorf("it sent on stream %d, and the newest is %d", parcel.Stream, own.stream)
		case parcel.GetClose() != nil:
			return fmt.Errorf("it sent Close, which only the host may send")
		case own.partner.ports[own.partnerPort].held+weight(parcel) > maxHeld:
			return fmt.Errorf("it sent past its window of %d bytes", pluginv1.Window)
		case len(parcel.GetEvents()) > pluginv1.MaxEvent+2*pluginv1.MaxBatch:
			return fmt.Errorf("it sent a parcel of %d bytes", len(parcel.GetEvents()))
		}
		if err := own.monitor.Check(own.provides, parcel.GetEvents()); err != nil {
			own.breached = true
			return &Breach{m.name + "." + own.name, own.contract, err}
		}
		parcel.Port = own.partnerPort
		own.partner.enqueue(parcel)
	}
	return nil
}

func weight(parcel *pluginv1.Parcel) int {
	if events := parcel.GetEvents(); len(events) > 0 {
		return len(events)
	}
	return 256 + len(parcel.GetChunk().GetData())
}

func (m *Module) enqueue(parcel *pluginv1.Parcel) {
	defer m.signal()
	m.ports[parcel.Port].held += weight(parcel)
	switch content := parcel.Content.(type) {
	case *pluginv1.Parcel_Events:
		if len(m.queue) == 0 || len(content.Events) == 0 {
			break
		}
		// Two encoded lists of events, end to end, are the encoding of one.
		last := m.queue[len(m.queue)-1]
		if waiting := last.GetEvents(); last.Port == parcel.Port && len(waiting) > 0 && len(waiting)+len(content.Events) <= pluginv1.MaxBatch {
			last.Content.(*pluginv1.Parcel_Events).Events = append(waiting, content.Events...)
			return
		}
	case *pluginv1.Parcel_ChunkRequest:
		// A reader asks for one chunk at a time, so it has given up on an earlier one. News that a blob is taken covers earlier such news.
		m.discard(parcel.Port, func(earlier *pluginv1.Parcel) bool {
			return earlier.GetChunkRequest() != nil && earlier.GetChunkRequest().GetTaken() == content.ChunkRequest.GetTaken()
		})
	}
	m.queue = append(m.queue, parcel)
}

func (m *Module) setReport(report *pluginv1.Report) {
	m.report = report
	for _, module := range m.relay.modules {
		module.reports = true
		module.signal()
	}
}

// Report returns the last report of the module's present life. Callers must not change it.
func (m *Module) Report() map[string]string {
	m.relay.mu.Lock()
	defer m.relay.mu.Unlock()
	return m.report.GetFields()
}

// Ping puts a ping in the next frame.
func (m *Module) Ping() {
	m.relay.mu.Lock()
	defer m.relay.mu.Unlock()
	m.ping = true
	m.signal()
}

// Stop asks the module to end, as part of the whole node ending. No module is sent Close after that.
func (m *Module) Stop() {
	m.relay.mu.Lock()
	defer m.relay.mu.Unlock()
	m.stop, m.relay.closing = true, true
	m.signal()
}

func (m *Module) signal() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// Waiting yields when Next may have a frame.
func (m *Module) Waiting() <-chan struct{} { return m.wake }

// Next takes what is waiting for the module, up to the size of a batch. It returns nil if there is nothing.
func (m *Module) Next() *pluginv1.HostFrame {
	m.relay.mu.Lock()
	defer m.relay.mu.Unlock()
	if len(m.queue) == 0 && !m.ping && !m.stop && !m.reports {
		return nil
	}
	count := 0
	for size := 0; count < len(m.queue) && size < pluginv1.MaxBatch; count++ {
		parcel := m.queue[count]
		m.ports[parcel.Port].held -= weight(parcel)
		size += weight(parcel) + pluginv1.ParcelOverhead
	}
	frame := &pluginv1.HostFrame{Parcels: slices.Clone(m.queue[:count]), Ping: m.ping, Stop: m.stop}
	if m.queue = slices.Delete(m.queue, 0, count); len(m.queue) > 0 {
		m.signal()
	}
	if m.reports {
		frame.Reports = &pluginv1.Reports{Modules: map[string]*pluginv1.Report{}}
		for _, module := range m.relay.modules {
			if module.report != nil {
				frame.Reports.Modules[module.name] = module.report
			}
		}
	}
	m.ping, m.stop, m.reports = false, false, false
	return frame
}
