package lower

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// eachVar visits the variables in the order of their initialisers, with the process that owns each, if one does.
func (l *lowering) eachVar(visit func(*flow.Var, *flow.Process)) {
	owners := map[*flow.Var]*flow.Process{}
	for _, p := range l.Processes {
		for _, v := range p.Vars {
			owners[v] = p
		}
	}
	for _, v := range l.Vars() {
		visit(v, owners[v])
	}
}

func (l *lowering) init() tla.Expr {
	var parts []tla.Expr
	give := func(span source.Span, v *tla.Variable, op tla.Builtin, value tla.Expr) {
		parts = append(parts, tla.Call(span, op, tla.Call(span, v), flow.BeforeStep(value)))
	}
	l.eachVar(func(v *flow.Var, owner *flow.Process) {
		op := tla.Eq
		if v.In {
			op = tla.In
		}
		give(v.Decl.Span, v.Decl, op, l.initialiser(v, owner))
	})
	if l.Stack != nil {
		give(l.span, l.Stack, tla.Eq, l.overAll(tla.Function, func(*view) tla.Expr { return tla.Call(l.span, tla.Tuple) }))
	}
	if l.PC != nil {
		give(l.span, l.PC, tla.Eq, l.overAll(tla.Function, (*view).firstLabel))
	}
	return conjunction(l.span, parts)
}

// initialiser returns a variable's whole initial value, or the set of them.
func (l *lowering) initialiser(v *flow.Var, owner *flow.Process) tla.Expr {
	span := v.Init.Extent()
	value := func(as *view) tla.Expr { return as.Expr(v.Init) }
	switch {
	case !v.Indexed:
		as, _ := l.enter(owner)
		return value(as)
	case owner == nil:
		return l.overAll(tla.Function, value)
	case !v.In:
		return l.over(tla.Function, owner.IDs(), value)
	case !tla.Uses(v.Init, l.VariesByProcess):
		return tla.Call(span, tla.FunctionSet, owner.IDs(), tla.Clone(v.Init))
	}
	// Each process chooses from a set of its own.
	choice := &tla.Bound{Span: span, Name: "choice"}
	all := tla.Call(span, tla.FunctionSet, owner.IDs(), tla.Call(span, tla.Union, l.over(tla.Image, owner.IDs(), value)))
	return bind(span, tla.Filter, choice, all, l.over(tla.Forall, owner.IDs(), func(as *view) tla.Expr {
		return tla.Call(span, tla.In, tla.Call(span, tla.Index, tla.Call(span, choice), as.self(span)), value(as))
	}))
}

func (v *view) firstLabel() tla.Expr {
	if len(v.Processes) == 1 {
		return text(v.span, v.Processes[0].Steps[0].Label)
	}
	choice := &tla.Case{Span: v.span}
	for _, p := range v.Processes {
		op := tla.Eq
		if p.Set {
			op = tla.In
		}
		guard := tla.Call(p.ID.Extent(), op, v.self(v.span), tla.Clone(p.ID))
		choice.Arms = append(choice.Arms, tla.Arm{Guard: guard, Value: text(p.Span, p.Steps[0].Label)})
	}
	return choice
}

// initialValues defines Initial!x for each variable: the set of values that it may start with. It takes the process id
// if the variable is a function of one. If it depends on an earlier local or value argument y of its process, it is
// an action that reads y'.
func (l *lowering) initialValues() {
	sets := map[*tla.Variable]*tla.Def{}
	members := map[string]*tla.Def{}
	define := func(v *tla.Variable, self *tla.Param, set tla.Expr) {
		def := l.newDef(v.Span, "Initial!"+v.Name, self, set)
		sets[v], members[v.Name] = def, def
	}
	l.eachVar(func(v *flow.Var, owner *flow.Process) {
		as, self := l.enter(owner)
		if !v.Indexed {
			self = nil
		}
		define(v.Decl, self, as.initialSet(v, owner, sets))
	})
	if as, self := l.enter(nil); l.Stack != nil {
		define(l.Stack, self, tla.Call(as.span, tla.SetOf, tla.Call(l.span, tla.Tuple)))
	}
	if as, self := l.enter(nil); l.PC != nil {
		define(l.PC, self, tla.Call(l.span, tla.SetOf, as.firstLabel()))
	}
	l.scope.Namespace("Initial", members)
}

// initialSet returns what v's initialiser can give, over all initial values of the variables that it uses.
// Those that restart with the same process are instead read primed, so that they agree with it.
func (v *view) initialSet(variable *flow.Var, owner *flow.Process, sets map[*tla.Variable]*tla.Def) tla.Expr {
	span := variable.Init.Extent()
	var used []*tla.Variable
	values := map[*tla.Variable]*tla.Bound{}
	set := v.Expr((&tla.Rewriter{Replace: func(e tla.Expr) tla.Expr {
		current, ok := e.(*tla.Current)
		if !ok || sets[current.Var] == nil {
			return nil
		}
		if restartsWith(owner, current.Var) {
			var next tla.Expr = tla.Call(current.Span, tla.Prime, tla.Call(current.Span, current.Var))
			for _, index := range v.path(current.Span, current.Var) {
				next = tla.Call(current.Span, tla.Index, next, index)
			}
			return next
		}
		if values[current.Var] == nil {
			used, values[current.Var] = append(used, current.Var), &tla.Bound{Span: span, Name: current.Var.Name}
		}
		return tla.Call(current.Span, values[current.Var])
	}}).Expr(variable.Init))
	if !variable.In {
		set = tla.Call(span, tla.SetOf, set)
	}
	for _, u := range slices.Backward(used) {
		set = tla.Call(span, tla.Union, bind(span, tla.Image, values[u], v.apply(sets[u]), set))
	}
	return flow.BeforeStep(set)
}

// restartsWith reports whether v is a local or a value argument of p, which may be nil.
func restartsWith(p *flow.Process, v *tla.Variable) bool {
	return p != nil && slices.ContainsFunc(p.Vars, func(own *flow.Var) bool { return own.Decl == v }) &&
		!slices.ContainsFunc(p.Refs, func(ref *flow.Ref) bool { return ref.Var.Decl == v })
}
