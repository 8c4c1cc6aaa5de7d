package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// attempt looks for a path through a label that does just what a logged step did.
type attempt struct {
	*running
	process *process
	logged  *record.Step
	locals  []value.Value // as the step left them
	stored  []value.Value // likewise, the variables

	done    int           // accesses that this path has matched
	made    []value.Value // by this path: the handles of snapshots, each followed by its contents
	unread  value.Value   // after this path: what running.saving is
	nearest miss
}

// miss is how a path differs from the step.
type miss struct {
	done        int
	through     bool // the path got to its end
	differences []func() string
}

func (m miss) nearerThan(other miss) bool {
	switch {
	case other.differences == nil || m.done != other.done:
		return other.differences == nil || m.done > other.done
	case m.through != other.through:
		return m.through
	}
	return len(m.differences) < len(other.differences)
}

// take moves the spec's state on by a logged step, and fails if the spec has no such step.
func (r *running) take(logged *record.Step) {
	if logged.Process < 0 || logged.Process >= len(r.processes) {
		value.Fail("it is of a process that was not started")
	}
	p := r.processes[logged.Process]
	if p.at < 0 || int(p.at) != logged.From {
		value.Fail("the spec is at label %s", p.Step(p.at).Source)
	}
	a := &attempt{running: r, process: p, logged: logged}
	r.in.SetSelf(p.self)
	for i, v := range p.vars {
		*r.in.Variable(v.Decl) = p.values[i]
		a.locals = append(a.locals, find(logged.Locals, v.Decl.Name, p.values[i]))
	}
	for _, v := range r.variables {
		after := r.contents(v)
		if difference := find(logged.Variables, v.Name, value.Value{}); !difference.Absent() {
			after = value.Patch(after, difference)
		}
		a.stored = append(a.stored, after)
	}
	if kept, err := r.step.Paths(p.stack, a.run, a.fits); err != nil {
		value.Fail("%v", err)
	} else if !kept {
		value.Fail("%s", a.explain())
	}
	for i, v := range p.vars {
		p.values[i] = *r.in.Variable(v.Decl)
	}
	r.saving = a.unread
	for pair := range slices.Chunk(a.made, 2) {
		r.snapshots[value.Hash(pair[0])] = pair[1]
	}
}

// run takes one path. That it fails says nothing of the one that the code took.
func (a *attempt) run(s *machine.Step) (next machine.Label) {
	a.done, a.made, a.unread = 0, nil, a.saving
	if err := value.Catch(func() { next = a.in.Run(s, a.process.Process, a.process.Step(a.process.at), a) }); err != nil {
		a.missed(false, func() string { return "the spec fails: " + err.Error() })
		return machine.Blocked
	}
	return next
}

func (a *attempt) missed(through bool, differences ...func() string) {
	if m := (miss{a.done, through, differences}); m.nearerThan(a.nearest) {
		a.nearest = m
	}
}

func (a *attempt) fits(next machine.Label, stack *machine.Frame) bool {
	var differences []func() string
	compare := func(name string, code, spec value.Value) {
		if !value.EqualRelatives(code, spec) {
			differences = append(differences, func() string { return contrast(name, code, spec) })
		}
	}
	label := func(what string, code int, spec machine.Label) {
		if p := a.process; machine.Label(code) != spec {
			differences = append(differences, func() string {
				return fmt.Sprintf("the code %s %s, and the spec %s", what, p.Step(machine.Label(code)).Source, p.Step(spec).Source)
			})
		}
	}
	if rest := a.logged.Accesses[a.done:]; len(rest) > 0 {
		differences = append(differences, func() string { return "the code " + did(rest[0]) + ", and the spec does not" })
	}
	label("goes to", a.logged.To, next)
	label("will return to", a.logged.Resume, a.step.Resume())
	for i, v := range a.process.vars {
		compare(v.Source, a.locals[i], *a.in.Variable(v.Decl))
	}
	for i, v := range a.variables {
		compare(v.Var.Source, a.stored[i], a.contents(v))
	}
	if differences != nil {
		a.missed(true, differences...)
		return false
	}
	a.process.at, a.process.stack = next, stack
	return true
}

// match returns the next logged access, if it is the one that the spec makes. The value of a read is absent.
func (a *attempt) match(ref *flow.Ref, index []value.Value, written value.Value) (logged record.Access, kind stock.Kind, ok bool) {
	r := a.process.instance.Resources[ref.Target]
	spec, rest := record.Access{Resource: r.Name, Write: !written.Absent(), Index: index, Value: written}, a.logged.Accesses[a.done:]
	if len(rest) == 0 {
		a.missed(false, func() string { return "the spec " + did(spec) + ", and the code does not" })
		return logged, r.Kind, false
	}
	logged = rest[0]
	samePlace := logged.Resource == r.Name && logged.Write == spec.Write && slices.EqualFunc(logged.Index, index, value.Equal)
	if samePlace && (!spec.Write || value.Equal(logged.Value, written)) {
		a.done++
		return logged, r.Kind, true
	}
	if samePlace {
		a.missed(true, func() string { return contrast(place(logged), logged.Value, written) })
	} else {
		a.missed(false, func() string { return "the code " + did(logged) + ", and the spec " + did(spec) })
	}
	return logged, r.Kind, false
}

// Read answers with what the code read.
func (a *attempt) Read(_ *machine.Step, read *flow.Read, index []value.Value) (value.Value, bool) {
	logged, kind, ok := a.match(read.Ref, index, value.Value{})
	if ok && kind == stock.Snapshot {
		contents := a.unread
		if a.unread = (value.Value{}); contents.Absent() {
			value.Fail("it reads a snapshot that was not begun")
		}
		if known, again := a.snapshots[value.Hash(logged.Value)]; again && !value.Equal(known, contents) {
			value.Fail("the snapshot has the handle of one with other contents")
		}
		a.made = append(a.made, logged.Value, contents)
	}
	return logged.Value, ok
}

// Write gets through only if the code wrote the same.
func (a *attempt) Write(s *machine.Step, write *flow.Write, index []value.Value, v value.Value) bool {
	_, kind, ok := a.match(write.Ref, index, v)
	if !ok || kind != stock.Snapshot {
		return ok
	}
	if value.Equal(v, value.EmptySeq) {
		*a.in.Variable(write.Ref.Var.Decl) = value.EmptySeq
		a.in.Write(s, write.Ref.Target, index, v)
		a.unread, _ = a.in.Read(s, write.Ref.Target, index)
		return true
	}
	contents := a.snapshots[value.Hash(v)]
	for pair := range slices.Chunk(a.made, 2) {
		if value.Equal(pair[0], v) {
			contents = pair[1]
		}
	}
	if contents.Absent() {
		value.Fail("no recorded step made the snapshot that it installs")
	}
	return a.in.Write(s, write.Ref.Target, index, contents)
}

func (a *attempt) explain() string {
	if a.nearest.differences == nil {
		return "the spec is blocked on every path through this label"
	}
	lines := []string{"the spec has no such step; on the nearest path through the label"}
	for _, difference := range a.nearest.differences {
		lines = append(lines, "    "+difference())
	}
	return strings.Join(lines, "\n")
}
