package wiring

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// accesses finds the uses of an instance's resources that are plainly going to fail at run time.
type accesses struct {
	*wirer
	instance *Instance
	aliases  map[tla.Decl]tla.Expr // with (name = e)
	varying  map[tla.Decl]bool     // names that are assigned, read from a resource or taken from a set
}

func (w *wirer) checkAccesses(instance *Instance) {
	a := &accesses{wirer: w, instance: instance, aliases: map[tla.Decl]tla.Expr{}, varying: map[tla.Decl]bool{}}
	steps := slices.Clone(instance.Steps)
	for _, procedure := range instance.Procedures {
		steps = append(steps, procedure.Steps...)
	}
	for _, pass := range []func(tla.Node) bool{a.noteNames, a.check} {
		for _, step := range steps {
			tla.WalkAll(step.Body, pass)
		}
	}
}

func (a *accesses) noteNames(n tla.Node) bool {
	switch n := n.(type) {
	case *tla.With:
		if a.varying[n.Name] = n.In; !n.In {
			a.aliases[n.Name] = n.Value
		}
	case *tla.Binder:
		noteBound(n, a.varying)
	case *tla.Assign:
		for _, target := range n.Targets {
			a.varying[target.Var] = true
		}
	case *flow.Read:
		a.varying[n.Result] = true
	}
	return true
}

func noteBound(binder *tla.Binder, names map[tla.Decl]bool) {
	for _, binding := range binder.Bindings {
		for _, name := range binding.Names {
			names[name] = true
		}
	}
}

// varies reports whether e may differ from one step of a process to another.
func (a *accesses) varies(e tla.Expr) (found bool) {
	own := map[tla.Decl]bool{}
	tla.Walk(e, func(n tla.Node) bool {
		if binder, ok := n.(*tla.Binder); ok {
			noteBound(binder, own)
		}
		name := tla.NameOf(n)
		found = found || a.varying[name] && !own[name] || a.aliases[name] != nil && a.varies(a.aliases[name])
		return !found
	})
	return found
}

func (a *accesses) check(n tla.Node) bool {
	switch n := n.(type) {
	case *flow.Access:
		a.mustBeOwn(n.Pos(), n.Ref, n.Index)
	case *flow.Read:
		a.mustBeOwn(n.Pos(), n.Ref, n.Index)
	case *flow.Write:
		r := a.instance.Resources[n.Ref.Target]
		switch {
		case r == nil:
		case r.ReadOnly:
			a.mistakes.Add(n.Pos(), "%s is bound to %s, which cannot be written", n.Ref.Name, r.Kind)
		case r.Reach == stock.OwnNode:
			a.mustBeOwn(n.Pos(), n.Ref, n.Index)
		}
		if r != nil && r.Kind == stock.Port && r.Contract != nil {
			a.mustBeEvent(r, a.meaning(n.Value))
		}
	}
	return true
}

func (a *accesses) meaning(e tla.Expr) tla.Expr {
	if alias := a.aliases[tla.NameOf(e)]; alias != nil {
		return a.meaning(alias)
	}
	return e
}

// mustBeOwn refuses an index that is not the number of the node that the process runs on.
func (a *accesses) mustBeOwn(pos source.Pos, ref *flow.Ref, index []tla.Expr) {
	r := a.instance.Resources[ref.Target]
	if r == nil || r.Reach == stock.Anywhere || r.Owner != nil || r.Holes == 0 || len(index) == 0 {
		return
	}
	switch name := tla.NameOf(a.meaning(index[0])); {
	case a.varies(index[0]):
		a.mistakes.Add(pos, "%s is a %s, so a process reaches only its own node's part, and this index may vary", ref.Name, r.Kind)
	case name == a.Program.Self && a.instance.Self != nil && tla.NameOf(a.instance.Self) != a.Node:
		a.mistakes.Add(pos, "%s is a %s, so its index is the number of the node, but self is %s (%s)",
			ref.Name, r.Kind, a.instance.Settings.Self, a.instance.Self.Pos())
	}
}

// mustBeEvent refuses a record, written out in full, that this side of the contract cannot send.
func (a *accesses) mustBeEvent(r *Resource, e tla.Expr) {
	record, ok := e.(*tla.Record)
	if !ok {
		return
	}
	var fields, own []string
	var name *tla.String
	for _, field := range record.Fields {
		if fields = append(fields, field.Name); field.Name == resource.EventField {
			name, _ = field.Value.(*tla.String)
		}
	}
	if name == nil {
		if !slices.Contains(fields, resource.EventField) {
			a.mistakes.Add(e.Pos(), "an event needs the field %s, which holds its name", resource.EventField)
		}
		return
	}
	for _, event := range r.Contract.Events {
		if event.ByProvider != r.Provides() {
			continue
		}
		if own = append(own, event.Name); event.Name == name.Value {
			wanted := []string{resource.EventField}
			for _, arg := range event.Args {
				wanted = append(wanted, arg.Name)
			}
			if !slices.Equal(slices.Sorted(slices.Values(wanted)), slices.Sorted(slices.Values(fields))) {
				a.mistakes.Add(e.Pos(), "the event %s has the fields %v, not %v", event.Name, wanted, fields)
			}
			return
		}
	}
	a.mistakes.Add(name.Pos(), "this side of %s cannot send %q, only %q", r.Contract.Name, name.Value, own)
}
