package gen

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// laziness decides what may be evaluated early. TLA+ evaluates an argument, a LET or a with only
// where it is used, so one that would fail does no harm if it is not. Evaluating early is the same
// if the name is sure to be used, or if its expression cannot fail.
type laziness struct {
	module *wiring.Module
	known  map[need]bool
	lazy   map[*tla.Param]bool
	withs  map[*tla.Bound]*tla.With
}

type need struct {
	def  *tla.Def
	name tla.Decl
}

func newLaziness(module *wiring.Module) *laziness {
	l := &laziness{module: module, known: map[need]bool{}, lazy: map[*tla.Param]bool{}, withs: map[*tla.Bound]*tla.With{}}
	var calls []*tla.Apply
	visit := func(n tla.Node) bool {
		switch n := n.(type) {
		case *tla.Apply:
			calls = append(calls, n)
		case *tla.With:
			l.withs[n.Name] = n
		case *tla.Operator:
			if def := l.definition(n.Op); def != nil && !def.Lambda {
				for _, param := range def.Params {
					l.lazy[param] = param.Arity == 0 && !l.defNeeds(def, param)
				}
			}
		}
		return true
	}
	for _, n := range roots(module) {
		tla.Walk(n, visit)
	}
	for changed := true; changed; {
		changed = false
		for _, c := range calls {
			if def := l.definition(c.Op); def != nil {
				for i, param := range def.Params {
					if param.Arity == 0 && !l.lazy[param] && !l.cannotFail(c.Args[i]) && !l.defNeeds(def, param) {
						l.lazy[param], changed = true, true
					}
				}
			}
		}
	}
	return l
}

// roots lists all the text that may be compiled.
func roots(module *wiring.Module) (nodes []tla.Node) {
	for _, def := range module.Spec.Defs {
		if def.Level() == tla.ConstantLevel {
			nodes = append(nodes, def.Body)
		}
	}
	for _, assumption := range module.Spec.Assumptions {
		nodes = append(nodes, assumption.Body)
	}
	for _, constant := range module.Constants {
		nodes = append(nodes, constant.Expr)
	}
	vars := slices.Clone(module.Program.Globals)
	for _, i := range module.Instances {
		nodes, vars = append(nodes, i.ID, i.Self, i.On), append(vars, i.Vars...)
		steps := slices.Clone(i.Steps)
		for _, procedure := range i.Procedures {
			steps, vars = append(steps, procedure.Steps...), append(vars, procedure.Locals...)
		}
		for _, step := range steps {
			for _, stmt := range step.Body {
				nodes = append(nodes, stmt)
			}
		}
	}
	for _, v := range vars {
		nodes = append(nodes, v.Init)
	}
	return slices.DeleteFunc(nodes, func(n tla.Node) bool { return n == nil })
}

// definition returns the TLA+ that is compiled for a name, if any is.
func (l *laziness) definition(name tla.Decl) *tla.Def {
	if constant, replaced := l.module.Constants[name]; replaced {
		return constant.Def
	}
	if def, ok := name.(*tla.Def); ok && !isNative(def) {
		return def
	}
	return nil
}

// cannotFail holds of what is already a value, or as good as one.
func (l *laziness) cannotFail(e tla.Expr) bool {
	switch e := e.(type) {
	case *tla.Bool, *tla.Int, *tla.String, *tla.Current:
		return true
	case *flow.Access:
		return len(e.Index) == 0
	case *tla.Apply:
		switch op := e.Op.(type) {
		case *tla.Param:
			return op.Arity == 0 && !l.lazy[op]
		case *tla.Bound:
			return !l.mayHaveFailed(op)
		case tla.Builtin:
			return (op == tla.Tuple || op == tla.SetOf) && len(e.Args) == 0
		}
		if constant, replaced := l.module.Constants[e.Op]; replaced {
			return constant.Expr == nil && constant.Def == nil
		}
		def := l.definition(e.Op)
		return def != nil && len(def.Params) == 0 && !def.Recursive && l.cannotFail(def.Body)
	}
	return false
}

// mayHaveFailed holds of a with's name whose failure is put off.
func (l *laziness) mayHaveFailed(name *tla.Bound) bool {
	with := l.withs[name]
	return with != nil && !with.In && !l.cannotFail(with.Value) && !l.stmtsNeed(with.Body, name)
}

// defNeeds reports whether evaluating a definition's body is sure to evaluate name.
func (l *laziness) defNeeds(def *tla.Def, name tla.Decl) bool {
	key := need{def, name}
	if _, known := l.known[key]; !known {
		l.known[key] = false // the safe answer within a recursion
		l.known[key] = !def.Function && l.needs(def.Body, name)
	}
	return l.known[key]
}

func (l *laziness) anyNeeds(list []tla.Expr, name tla.Decl) bool {
	return slices.ContainsFunc(list, func(e tla.Expr) bool { return l.needs(e, name) })
}

// needs reports whether evaluating e is sure to evaluate name.
func (l *laziness) needs(e tla.Expr, name tla.Decl) bool {
	switch e := e.(type) {
	case *tla.Apply:
		return e.Op == name || l.callNeeds(e, name)
	case *flow.Access:
		return l.anyNeeds(e.Index, name)
	case *tla.Binder:
		return l.needs(e.Bindings[0].Set, name)
	case *tla.Record:
		return slices.ContainsFunc(e.Fields, func(f tla.Field) bool { return l.needs(f.Value, name) })
	case *tla.Except:
		return l.needs(e.Base, name)
	case *tla.Let:
		return l.needs(e.Body, name)
	case *tla.Case:
		needed := e.Other == nil || l.needs(e.Other, name)
		for _, arm := range slices.Backward(e.Arms) {
			needed = l.needs(arm.Guard, name) || needed && l.needs(arm.Value, name)
		}
		return needed
	}
	return false
}

func (l *laziness) callNeeds(e *tla.Apply, name tla.Decl) bool {
	switch e.Op {
	case tla.And, tla.Or, tla.Implies, tla.Assert:
		return l.needs(e.Args[0], name)
	case tla.IfThenElse:
		return l.needs(e.Args[0], name) || l.needs(e.Args[1], name) && l.needs(e.Args[2], name)
	}
	if _, isOperator := e.Op.(*tla.Param); isOperator {
		return false
	}
	def := l.definition(e.Op)
	if def == nil {
		return l.anyNeeds(e.Args, name)
	}
	for i, param := range def.Params {
		if l.needs(e.Args[i], name) && l.defNeeds(def, param) {
			return true
		}
	}
	return def.Nested && l.defNeeds(def, name)
}

// stmtsNeed reports whether running body is sure to evaluate name before it can block or end.
func (l *laziness) stmtsNeed(body []tla.Stmt, name tla.Decl) bool {
	for _, stmt := range body {
		switch stmt := stmt.(type) {
		case *tla.Assign:
			if slices.ContainsFunc(stmt.Targets, func(t tla.Target) bool {
				return l.anyNeeds(t.Path, name) || l.needs(t.Value, name)
			}) {
				return true
			}
		case *flow.Write:
			if l.anyNeeds(stmt.Index, name) || l.needs(stmt.Value, name) || stmt.Ref.Mapping != nil {
				return stmt.Ref.Mapping == nil
			}
		case *tla.If:
			return l.needs(stmt.Cond, name) || l.stmtsNeed(stmt.Then.Body, name) && l.stmtsNeed(stmt.Else.Body, name)
		case *tla.Await:
			return l.needs(stmt.Cond, name)
		case *tla.Check:
			return l.needs(stmt.Cond, name)
		case *tla.With:
			if stmt.In {
				return l.needs(stmt.Value, name)
			}
			return l.stmtsNeed(stmt.Body, name) || l.needs(stmt.Value, name) && l.stmtsNeed(stmt.Body, stmt.Name)
		default:
			return false
		}
	}
	return false
}
