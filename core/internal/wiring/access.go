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
	ranging  map[tla.Decl]bool     // names that a quantifier or the like takes through a set
}

func (w *wirer) checkAccesses(instance *Instance) {
	a := &accesses{wirer: w, instance: instance, aliases: map[tla.Decl]tla.Expr{}, ranging: map[tla.Decl]bool{}}
	steps := slices.Clone(instance.Steps)
	for _, procedure := range instance.Procedures {
		steps = append(steps, procedure.Steps...)
	}
	for _, step := range steps {
		tla.WalkAll(step.Body, a.visit)
	}
}

func (a *accesses) visit(n tla.Node) bool {
	switch n := n.(type) {
	case *tla.With:
		if !n.In {
			a.aliases[n.Name] = n.Value
		}
	case *tla.Binder:
		for _, binding := range n.Bindings {
			for _, name := range binding.Names {
				a.ranging[name] = true
			}
		}
	case *flow.Access:
		a.mustBeOwn(n.Pos(), n.Ref, n.Index)
	case *flow.Read:
		a.mustBeOwn(n.Pos(), n.Ref, n.Index)
	case *flow.Write:
		r := a.instance.Resources[n.Ref.Target]
		if r != nil && r.Kind != stock.FIFOLink {
			a.mustBeOwn(n.Pos(), n.Ref, n.Index)
		}
		if r != nil && r.Contract != nil {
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
	if r == nil || r.Kind == stock.Timer || r.Holes == 0 || len(index) == 0 {
		return
	}
	switch name := tla.NameOf(a.meaning(index[0])); {
	case a.ranging[name]:
		a.mistakes.Add(pos, "%s is a %s, so a process reaches only its own node's part, and %s ranges over a set", ref.Name, r.Kind, name)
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
