package gen

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// instance is the Go type of one instance's processes. It has its own copy of each procedure that they call.
type instance struct {
	*wiring.Instance
	g               *generator
	typeName, start string
	members         names
	vars            []*flow.Var
	fields          map[*tla.Variable]string
	handles         map[flow.Target]string
	steps           []*flow.Step
	labels, methods map[*flow.Step]string
	procedure       map[*flow.Step]*flow.Procedure
	arms            text // methods split off from long steps
}

func (g *generator) newInstance(wired *wiring.Instance) *instance {
	i := &instance{Instance: wired, g: g, members: newNames("sp", "self"), vars: wired.Locals(), steps: slices.Clone(wired.Steps),
		typeName: g.top.fresh(lowerFirst(wired.Source) + "Process"), start: g.top.fresh("start" + capital(wired.Source)),
		fields: map[*tla.Variable]string{}, handles: map[flow.Target]string{},
		labels: map[*flow.Step]string{flow.Done: "rt.Done", flow.Error: "rt.Stuck"}, methods: map[*flow.Step]string{},
		procedure: map[*flow.Step]*flow.Procedure{}}
	for _, procedure := range wired.Procedures {
		i.vars, i.steps = slices.Concat(i.vars, procedure.Params, procedure.Locals), append(i.steps, procedure.Steps...)
		for _, step := range procedure.Steps {
			i.procedure[step] = procedure
		}
		if lacksReturn(procedure) {
			g.mistakes.Add(procedure.Pos(), "cannot compile %s, which ends without a return", procedure.Source)
		}
	}
	for _, ref := range wired.Refs {
		i.handles[ref.Target] = i.members.fresh(ref.Name)
	}
	for _, v := range i.vars {
		i.fields[v.Decl] = i.members.fresh(v.Source)
	}
	for _, step := range i.steps {
		i.methods[step] = i.members.fresh(step.Source)
		i.labels[step] = g.top.fresh(lowerFirst(wired.Source) + capital(step.Source))
	}
	return i
}

// lacksReturn holds of a procedure whose only way out is to run off its end.
func lacksReturn(procedure *flow.Procedure) bool {
	var returns, runsOff, endless bool
	for _, step := range procedure.Steps {
		tla.WalkAll(step.Body, func(n tla.Node) bool {
			switch n := n.(type) {
			case *tla.If:
				endless = endless || isTrue(n.Cond)
			case *flow.Return:
				returns = true
			case *flow.Call:
				returns, runsOff = returns || n.Resume == nil, runsOff || n.Resume == flow.Error
			case *flow.Goto:
				runsOff = runsOff || n.To == flow.Error
			}
			return true
		})
	}
	return runsOff && !returns && !endless
}

func (i *instance) newFunction() *function {
	f := i.g.newFunction()
	f.instance, f.spec = i, "p.sp"
	f.bound[i.g.Program.Self] = valueCode("p.self")
	return f
}

func (i *instance) code() string {
	var t text
	t.line("// %s is a process of %s, an instance of the archetype %s (%s).", i.typeName, i.Source, i.Archetype, where(i.Pos()))
	t.line("type %s struct {\nsp *spec\nself rt.Value\n", i.typeName)
	for _, ref := range i.Refs {
		t.line("%s %s", i.handles[ref.Target], map[bool]string{true: "rt.Variable", false: "rt.Device"}[i.Resources[ref.Target].Variable])
	}
	t.line("")
	for _, v := range i.vars {
		t.line("%s rt.Value", i.fields[v.Decl])
	}
	t.line("}\n\nconst (\n%s rt.Label = iota", i.labels[i.steps[0]])
	for _, step := range i.steps[1:] {
		t.line("%s", i.labels[step])
	}
	t.line(")\n")
	t.add(i.constructor())
	for _, step := range i.steps {
		body, _ := (&stepWriter{function: i.newFunction(), step: step}).block(step.Body)
		t.line("// %s is the step at label %s (%s).", i.methods[step], step.Source, where(step.Pos()))
		t.line("func (p *%s) %s(s *rt.Step) rt.Label {\n%s}\n", i.typeName, i.methods[step], body)
		t.add(i.arms.String())
		i.arms.Reset()
	}
	return t.String()
}

func (i *instance) constructor() string {
	f := i.newFunction()
	var t text
	t.line("func %s(sp *spec, node *rt.Node, self rt.Value) {\np := &%s{sp: sp, self: self}", i.start, i.typeName)
	locals := i.Locals()
	for _, v := range locals {
		if v.In {
			t.line("p.%s = rt.AnyOf(%s)", i.fields[v.Decl], f.listed(v.Init))
		} else {
			t.line("p.%s = %s", i.fields[v.Decl], f.value(v.Init))
		}
	}
	for _, v := range i.vars[len(locals):] {
		t.line("p.%s = rt.Model(%q)", i.fields[v.Decl], "defaultInitValue")
	}
	for _, ref := range i.Refs {
		r, handle := i.Resources[ref.Target], i.handles[ref.Target]
		switch {
		case !r.Variable:
			t.line("p.%s = rt.BindDevice(node, %q)", handle, r.Name)
		case r.Owner != nil:
			t.line("p.%s = rt.BindVariable(node, %q, %s)", handle, r.Name, f.value(r.Var.Init))
		default:
			t.line("p.%s = rt.BindVariable(node, %q, %s.At(node.ID()))", handle, r.Name, f.initial(r.Var))
		}
	}
	for _, name := range i.Settings.Report {
		t.line("node.Report(%q, func(s *rt.Step) rt.Value { return %s })", name, i.reported(name))
	}
	t.line("node.Add(%q, self, []rt.Code{", i.Source)
	for _, step := range i.steps {
		t.line("%s: {Label: %q, Pos: %q, Run: p.%s},", i.labels[step], step.Source, where(step.Pos()), i.methods[step])
	}
	t.line("},")
	for _, v := range i.vars {
		t.line("rt.Local{Name: %q, Value: &p.%s},", v.Decl.Name, i.fields[v.Decl])
	}
	t.line(")\n}\n")
	return t.String()
}

func (i *instance) reported(name string) string {
	if at := slices.IndexFunc(i.Locals(), func(v *flow.Var) bool { return v.Source == name }); at >= 0 {
		return "p." + i.fields[i.vars[at].Decl]
	}
	ref := i.Refs[slices.IndexFunc(i.Refs, func(ref *flow.Ref) bool { return ref.Name == name })]
	return fmt.Sprintf("p.%s.Get(s)", i.handles[ref.Target])
}

func (f *function) initial(global *flow.Var) string {
	return f.spec + "." + f.methodFor(global.Decl, "initial"+capital(global.Source)) + "()"
}

// variable writes a variable's value. Only an initialiser can name one that the process does not hold.
func (f *function) variable(e *tla.Current) code {
	if global := f.global(e.Var); global != nil {
		return valueCode(f.initial(global))
	}
	if f.instance != nil {
		if field := f.instance.fields[e.Var]; field != "" {
			return valueCode("p." + field)
		}
		for _, ref := range f.instance.Refs {
			if ref.Var.Decl == e.Var {
				return f.expr(ref.Var.Init)
			}
		}
	}
	return f.refuse(e.Pos(), "%s here: it belongs to another process", e.Var)
}

// access writes the read of a ref parameter that has no macro.
func (f *function) access(e *flow.Access) code {
	index, target := f.values(e.Index), e.Ref.Target
	r := f.instance.Resources[target]
	var whole string
	switch {
	case r == nil:
		whole = f.variable(&tla.Current{Span: e.Span, Var: target.Var.Decl}).text
	case r.Variable:
		whole, index = call("p."+f.instance.handles[target]+".Get", append([]string{"s"}, index[:r.Holes]...)...), index[r.Holes:]
	default:
		return f.refuse(e.Pos(), "a read of %s, a %s, inside the index of another; bind it first with `with`", e.Ref.Name, r.Kind)
	}
	return valueCode(indexed(whole, index))
}

func indexed(function string, path []string) string {
	for _, key := range path {
		function = call(function+".At", key)
	}
	return function
}
