package lower

import (
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// specification defines Terminating, Next, Spec and Termination.
func (l *lowering) specification(init *tla.Def) {
	span := l.span
	allDone := func() tla.Expr {
		return l.overAll(tla.Forall, func(v *view) tla.Expr { return v.at(tla.Eq, flow.Done, span) })
	}
	var next *tla.Def
	if l.Uniprocess && l.PC == nil {
		next = l.processes[l.Processes[0]]
	} else {
		choices := l.choices()
		if !l.Endless && !l.Options.NoDoneDisjunct {
			stutter := tla.Call(span, tla.And, allDone(), tla.Call(span, tla.Unchanged, tla.Call(span, l.vars)))
			choices = append(choices, tla.Call(span, l.defineWeakly("Terminating", stutter)))
		}
		next = l.define(span, "Next", nil, junction(span, tla.Or, choices))
	}
	parts := []tla.Expr{
		tla.Call(span, init),
		tla.Call(span, tla.Always, tla.Call(span, tla.BoxAction, tla.Call(span, next), tla.Call(span, l.vars))),
	}
	l.define(span, "Spec", nil, tla.Call(span, tla.And, append(parts, l.promises(next)...)...))
	l.scope.Namespace("Algorithm", map[string]*tla.Def{"Fairness": l.narrowedFairness(next), "Step": l.stepOf(next)})
	if !l.Endless {
		l.defineWeakly("Termination", tla.Call(span, tla.Eventually, allDone()))
	}
}

// promises returns the fairness conjuncts of Spec.
func (l *lowering) promises(next *tla.Def) (parts []tla.Expr) {
	if l.Options.FairNext || l.Uniprocess && l.Processes[0].Fairness != flow.Unfair {
		parts = append(parts, l.fair(flow.Weak, tla.Call(l.span, next)))
	}
	for _, p := range l.Processes {
		if !l.Uniprocess && p.Fairness != flow.Unfair {
			parts = append(parts, l.overProcess(tla.Forall, p, func(v *view) tla.Expr { return v.fairness(p) }))
		}
	}
	return parts
}

// narrowedFairness makes Algorithm!Fairness(A), for a module that extends this one with steps of its own.
// It is Spec's fairness, promised only of the steps that are also A steps.
func (l *lowering) narrowedFairness(next *tla.Def) *tla.Def {
	also := &tla.Param{Span: l.span, Name: "A"}
	body := conjunction(l.span, l.promises(next))
	tla.Walk(body, func(n tla.Node) bool {
		if fair, ok := n.(*tla.Apply); ok && (fair.Op == tla.WeakFair || fair.Op == tla.StrongFair) {
			fair.Args[0] = tla.Call(fair.Span, tla.And, fair.Args[0], tla.Call(fair.Span, also))
		}
		return true
	})
	return l.newDef(l.span, "Algorithm!Fairness", also, body)
}

// stepOf makes Algorithm!Step(self), the steps of one process.
func (l *lowering) stepOf(next *tla.Def) *tla.Def {
	self := &tla.Param{Span: l.span, Name: "self"}
	if l.Uniprocess {
		return l.newDef(l.span, "Algorithm!Step", self, tla.Call(l.span, next))
	}
	var choices []tla.Expr
	v := l.viewAs(named(self))
	for _, p := range l.Procedures {
		choices = append(choices, v.apply(l.procedures[p]))
	}
	for _, p := range l.Processes {
		isOne := tla.Call(l.span, tla.In, tla.Call(l.span, self), p.IDs())
		choices = append(choices, tla.Call(l.span, tla.And, isOne, v.apply(l.processes[p])))
	}
	return l.newDef(l.span, "Algorithm!Step", self, junction(l.span, tla.Or, choices))
}

// defineWeakly makes a definition that the user's own may replace, since the PlusCal translator
// leaves it out of some MPCal programs that have it here.
func (l *lowering) defineWeakly(name string, body tla.Expr) *tla.Def {
	def := l.newDef(l.span, name, nil, body)
	l.scope.Generated(def, l.MPCal)
	l.result.Defs = append(l.result.Defs, def)
	return def
}

// choices lists the disjuncts of Next in the translator's order, so that searches meet states in TLC's.
func (l *lowering) choices() []tla.Expr {
	var single, procedures, sets []tla.Expr
	if len(l.Procedures) > 0 {
		procedures = append(procedures, l.overAll(tla.Exists, func(v *view) tla.Expr {
			var all []tla.Expr
			for _, p := range l.Procedures {
				all = append(all, v.apply(l.procedures[p]))
			}
			return junction(l.span, tla.Or, all)
		}))
	}
	if l.Uniprocess {
		return append(procedures, l.viewAs(nil).applyAll(l.Processes[0].Steps)...)
	}
	for _, p := range l.Processes {
		choice := l.overProcess(tla.Exists, p, func(v *view) tla.Expr { return v.apply(l.processes[p]) })
		if p.Set {
			sets = append(sets, choice)
		} else {
			single = append(single, choice)
		}
	}
	return append(append(single, procedures...), sets...)
}

func (l *lowering) fair(kind flow.Fairness, action tla.Expr) tla.Expr {
	op := tla.WeakFair
	if kind == flow.Strong {
		op = tla.StrongFair
	}
	return tla.Call(action.Extent(), op, action, tla.Call(l.span, l.vars))
}

// fairness is what a fair process is promised: on its own steps, and apart from that on each procedure's.
func (v *view) fairness(p *flow.Process) tla.Expr {
	var promises []tla.Expr
	promise := func(whole *tla.Def, steps []*flow.Step) {
		var conditions, strong []tla.Expr
		for _, step := range steps {
			if step.Minus {
				conditions = append(conditions, v.at(tla.NotEq, step, step.Span))
			}
			if step.Plus && p.Fairness == flow.Weak {
				strong = append(strong, v.fair(flow.Strong, v.apply(v.steps[step])))
			}
		}
		promises = append(promises, v.fair(p.Fairness, junction(whole.Span, tla.And, append(conditions, v.apply(whole)))))
		promises = append(promises, strong...)
	}
	promise(v.processes[p], p.Steps)
	for _, procedure := range p.Procedures {
		promise(v.procedures[procedure], procedure.Steps)
	}
	return junction(p.Span, tla.And, promises)
}
