package resource

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// A write to a channel or a reliable link blocks once this much waits.
const (
	windowValues = 1024
	windowBytes  = 4 << 20
)

// window is a queue with a bound. Only a step's first write can find it full, so that a step of any size gets through.
type window struct {
	inputs[value.Value]
	added int // by this step
	bytes int // of what waits
}

func (w *window) add(v value.Value) bool {
	if w.added == 0 && (len(w.waiting()) >= windowValues || w.bytes >= windowBytes) {
		return false
	}
	w.items, w.added, w.bytes = append(w.items, value.Own(v)), w.added+1, w.bytes+value.Size(v)
	return true
}

func (w *window) take(count int) []value.Value {
	taken := w.inputs.take(count)
	w.bytes -= sizeOf(taken)
	return taken
}

func (w *window) keep() {
	w.inputs.keep()
	w.added = 0
}

func (w *window) discard() {
	kept := len(w.items) - w.added
	w.bytes += sizeOf(w.items[:w.taken]) - sizeOf(w.items[kept:])
	w.items, w.taken, w.added = slices.Delete(w.items, kept, len(w.items)), 0, 0
}

func sizeOf(values []value.Value) (bytes int) {
	for _, v := range values {
		bytes += value.Size(v)
	}
	return bytes
}

// Channel is a queue between the processes of one node. A read blocks while it is empty, and a write while it is full.
type Channel struct {
	name  string
	node  int
	queue window
}

// NewChannel makes an empty channel.
func NewChannel(name string, node int) *Channel { return &Channel{name: name, node: node} }

func (c *Channel) Read(s *machine.Step, at Index) (value.Value, bool) {
	mustBeOwn(at, c.node, c.name)
	if len(c.queue.waiting()) == 0 {
		return value.Value{}, false
	}
	s.Touch(c)
	return c.queue.take(1)[0], true
}

func (c *Channel) Write(s *machine.Step, at Index, v value.Value) bool {
	mustBeOwn(at, c.node, c.name)
	s.Touch(c)
	return c.queue.add(v)
}

func (c *Channel) Keep() { c.queue.keep() }

func (c *Channel) Discard() { c.queue.discard() }
