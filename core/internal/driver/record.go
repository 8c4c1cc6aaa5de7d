package driver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// recorder logs a node's steps. A node that does not record has a nil one, and its resources are not wrapped.
type recorder struct {
	log        *record.Writer
	sources    string   // their digest
	ports      []string // by index
	variables  []*watchedVariable
	locals     [][]value.Value // by process, as last logged
	accesses   []record.Access // of the current attempt
	unreleased bool
}

func newRecorder(dir string, p Program) (*recorder, error) {
	sources := maps.Clone(p.Sources)
	for _, b := range p.Bindings {
		maps.Copy(sources, b.Contract.Files)
	}
	log, err := record.Append(dir)
	if err != nil {
		return nil, err
	}
	if log.Empty() {
		if err := record.SaveSpec(dir, sources); err != nil {
			return nil, errors.Join(err, log.Close())
		}
	}
	return &recorder{log: log, sources: record.Digest(sources)}, nil
}

// begin logs the state in which the node's processes start.
func (r *recorder) begin(p Program, n *Node) error {
	start := &record.Start{Time: time.Now().UnixNano(), Cluster: int64(n.plug.Cluster), Node: n.plug.ID, Nodes: n.plug.Count,
		Sources: r.sources}
	for _, name := range slices.Sorted(maps.Keys(n.cluster.constants)) {
		start.Constants = append(start.Constants, record.Named{Name: name, Value: n.cluster.constants[name]})
	}
	for i, port := range p.Module().Ports {
		r.ports = append(r.ports, port.Name)
		start.Streams = append(start.Streams, record.Named{Name: port.Name, Value: value.Int(int64(n.plug.FirstStream(i)))})
	}
	for _, process := range n.machine.Processes() {
		r.locals = append(r.locals, make([]value.Value, len(process.Locals)))
		start.Processes = append(start.Processes,
			record.Process{Instance: process.Instance, Self: process.Self, Locals: r.changedLocals(len(r.locals)-1, process)})
	}
	fresh := true
	note := func(name string, initial, contents value.Value) {
		found := record.Fingerprint(contents)
		fresh = fresh && found == record.Fingerprint(initial)
		start.Initial = append(start.Initial, record.Named{Name: name, Value: initial})
		start.Found = append(start.Found, record.Named{Name: name, Value: found})
	}
	err := n.machine.Inspect(func(s *machine.Step) {
		for _, v := range r.variables {
			note(v.name, v.initial, v.contents(s))
		}
		for _, b := range p.Bindings {
			link, reliable := n.resources[b.Name].(interface{ Counts(int) (int64, int64) })
			for peer := 1; reliable && peer <= n.plug.Count; peer++ {
				sent, taken := link.Counts(peer)
				note(record.Sent(b.Name, peer), value.Int(0), value.Int(sent))
				note(record.Taken(b.Name, peer), value.Int(0), value.Int(taken))
			}
		}
	})
	if err != nil {
		return fmt.Errorf("cannot record the stored data: %w", err)
	}
	if r.log.Empty() && !fresh {
		n.plug.Log.Warn().Msg("the data is older than the record, so trace check will not accept it; record from a new data folder")
	}
	n.machine.Watch(r)
	r.log.Add(start)
	return r.log.Flush()
}

func (r *recorder) changedLocals(index int, p *machine.Process) (changed []record.Named) {
	for i, local := range p.Locals {
		if last := &r.locals[index][i]; *local.Value != *last {
			*last, changed = *local.Value, append(changed, record.Named{Name: local.Name, Value: *local.Value})
		}
	}
	return changed
}

func (r *recorder) Attempting() {
	r.accesses = r.accesses[:0]
	for _, v := range r.variables {
		v.written, v.installed = false, false
	}
}

func (r *recorder) Taking(s *machine.Step, p *machine.Process, next machine.Label) {
	step := &record.Step{Time: time.Now().UnixNano(), Process: p.Index, From: int(p.At), To: int(next), Resume: int(s.Resume()),
		Accesses: r.accesses, Locals: r.changedLocals(p.Index, p)}
	for _, v := range r.variables {
		if v.written {
			contents := v.contents(s)
			if v.installed {
				contents = value.Own(contents) // which is no difference from what it held
			}
			step.Variables = append(step.Variables, record.Named{Name: v.name, Value: value.Difference(contents)})
		}
	}
	r.log.Add(step)
	r.unreleased = true
}

// arrived notes the stream that follows each Close, which the spec does not see.
func (r *recorder) arrived(events []plug.Event) {
	if r == nil {
		return
	}
	for _, event := range events {
		if event.Name == plug.Close {
			r.log.Add(&record.Closed{Port: r.ports[event.Port], Stream: int64(event.Stream)})
		}
	}
}

// mark puts the log ahead of whatever the disk or another process is about to see.
func (r *recorder) mark(m record.Mark) error {
	if r == nil || m == record.Release && !r.unreleased {
		return nil
	}
	r.unreleased = r.unreleased && m != record.Release
	r.log.Add(m)
	return r.log.Flush()
}

func (r *recorder) failed(err error) {
	if r != nil {
		r.log.Add(&record.Failed{Time: time.Now().UnixNano(), Reason: err.Error()})
	}
}

type watchedVariable struct {
	resource.Resource
	name               string
	initial            value.Value
	written, installed bool
}

func (r *recorder) watchVariable(name string, initial value.Value, inner resource.Resource) resource.Resource {
	if i := slices.IndexFunc(r.variables, func(v *watchedVariable) bool { return v.name == name }); i >= 0 {
		return r.variables[i]
	}
	v := &watchedVariable{Resource: inner, name: name, initial: initial}
	r.variables = append(r.variables, v)
	return v
}

func (v *watchedVariable) contents(s *machine.Step) value.Value {
	contents, _ := v.Read(s, resource.Index{})
	return contents
}

func (v *watchedVariable) Write(s *machine.Step, at resource.Index, next value.Value) bool {
	v.written = true
	return v.Resource.Write(s, at, next)
}

type watchedDevice struct {
	inner    resource.Resource
	name     string
	parts    []string // the variables that a write replaces
	recorder *recorder
}

func (d *watchedDevice) Read(s *machine.Step, at resource.Index) (value.Value, bool) {
	v, ok := d.inner.Read(s, at)
	if ok {
		access := record.Access{Value: v}
		if link, ok := d.inner.(interface{ Sender() int }); ok {
			access.Sender = link.Sender()
		}
		d.note(access, at)
	}
	return v, ok
}

func (d *watchedDevice) Write(s *machine.Step, at resource.Index, v value.Value) bool {
	d.note(record.Access{Write: true, Value: v}, at)
	for _, variable := range d.recorder.variables {
		if slices.Contains(d.parts, variable.name) && !value.Equal(v, value.EmptySeq) {
			variable.written, variable.installed = true, true
		}
	}
	return d.inner.Write(s, at, v)
}

func (d *watchedDevice) note(access record.Access, at resource.Index) {
	access.Resource, access.Index = d.name, slices.DeleteFunc(at[:], value.Value.Absent)
	d.recorder.accesses = append(d.recorder.accesses, access)
}
