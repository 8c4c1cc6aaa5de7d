package flow

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Override forces the mapping macro of one ref parameter, whatever the instance says.
type Override struct {
	Pos                 source.Pos // blamed if one of the names is unknown
	Instance, Parameter string     // as written
	Macro               string     // from a macro module even if the algorithm shadows it; "" for no mapping
	Own                 bool       // Macro is looked for in the algorithm first
	// Snapshot, in place of Macro, lists other parameters. Writing <<>> saves them as one value,
	// which a read then takes, and writing that value puts them back.
	Snapshot []string
}

func (b *builder) checkOverrides() {
	for _, o := range b.Overrides {
		isInstance := func(p *syntax.Process) bool { return p.Name.Name == o.Instance && p.Archetype.Name != "" }
		if len(b.processes) > 0 && !slices.ContainsFunc(b.processes, isInstance) {
			b.Errorf(o.Pos, "%s has no instance %s", b.Module(), o.Instance)
		}
	}
}

func (b *builder) applyOverrides(p *Process) {
	for _, o := range b.Overrides {
		if o.Instance != p.Source {
			continue
		}
		switch ref := b.parameter(p, o.Parameter, o.Pos); {
		case ref == nil:
		case len(o.Snapshot) > 0:
			ref.Mapping = b.snapshot(p, o)
		case o.Macro == "":
			ref.Mapping = nil
		default:
			ref.Mapping = b.findMapping(syntax.Ident{Span: spanAt(o.Pos), Name: o.Macro}, o.Own)
		}
	}
}

func (b *builder) parameter(p *Process, name string, pos source.Pos) *Ref {
	i := slices.IndexFunc(p.Refs, func(r *Ref) bool { return r.Name == name })
	if i < 0 {
		b.Errorf(pos, "archetype %s has no ref parameter %s", p.Archetype, name)
		return nil
	}
	return p.Refs[i]
}

// snapshot makes the one macro that cannot be written in MPCal, where a macro sees a single variable.
// Its fields have names that no spec can write after a dot, since at run time the value is a handle.
func (b *builder) snapshot(p *Process, o Override) *Mapping {
	span := spanAt(o.Pos)
	m := &Mapping{Span: span, Name: "Snapshot", Module: b.Module(),
		Variable: &tla.Variable{Span: span, Name: "$variable", Module: b.Module()}, Value: &tla.Bound{Span: span, Name: "$value"}}
	blob, install := &tla.Record{Span: span}, &tla.Assign{Span: span}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(o.Snapshot))) {
		if ref := b.parameter(p, name, o.Pos); ref != nil {
			field := "saved " + name
			blob.Fields = append(blob.Fields, tla.Field{Name: field, Value: &tla.Current{Span: span, Var: ref.Var.Decl}})
			saved := tla.Call(span, tla.Index, tla.Call(span, m.Value), &tla.String{Span: span, Value: field})
			install.Targets = append(install.Targets, tla.Target{Var: ref.Var.Decl, Update: tla.Update{Value: saved}})
		}
	}
	isNone := func(e tla.Expr) tla.Expr { return tla.Call(span, tla.Eq, e, tla.Call(span, tla.Tuple)) }
	held := func() tla.Expr { return &tla.Current{Span: span, Var: m.Variable} }
	saved := &tla.Bound{Span: span, Name: "saved"}
	m.Read = []tla.Stmt{&tla.With{Span: span, Name: saved, Value: held(), Body: []tla.Stmt{
		&tla.Await{Span: span, Cond: tla.Call(span, tla.Not, isNone(tla.Call(span, saved)))},
		&tla.Assign{Span: span, Targets: []tla.Target{{Var: m.Variable, Update: tla.Update{Value: tla.Call(span, tla.Tuple)}}}},
		&Yield{span, tla.Call(span, saved)}}}}
	m.Write = []tla.Stmt{&tla.If{Span: span, Cond: isNone(tla.Call(span, m.Value)),
		Then: tla.Block{Body: []tla.Stmt{&tla.Await{Span: span, Cond: isNone(held())}, &Yield{span, blob}}},
		Else: tla.Block{Body: []tla.Stmt{install}}}}
	return m
}
