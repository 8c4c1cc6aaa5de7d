package derived

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// blame finds the clause that forbids the event e, the first of a duty's culprits in the state s.
func (l Loaded) blame(duty Duty, e value.Value, s search.State) (source.Pos, string) {
	judge, culprit := duty.Judge, chosen(duty.Culprits)
	list := map[bool]string{true: "ProviderEvents", false: "ConsumerEvents"}[duty.ByProvider]
	var text string
	if duty.Local != "" {
		text = fmt.Sprintf("%s!LocalAllows(%s[%s[1]], %[3]s[2])", judge.Name, duty.Local, culprit)
	} else {
		events := judge.SentBy(duty.ByProvider)
		i := slices.IndexFunc(events, func(event resource.Event) bool { return event.Name == eventName(e) })
		if i < 0 {
			return definedAt(judge.Spec.Lookup(list)), fmt.Sprintf("is not among the %s of %s", list, judge.Contract.Name)
		}
		if formed, _ := l.evaluate(judge.WellFormed(duty.ByProvider, culprit+"[2]"), s, nil); formed != value.True {
			return definedAt(judge.Spec.Lookup(events[i].Name)), "does not have the arguments and types of " + events[i].Name
		}
		text = judge.Action(events[i], culprit+"[1]", culprit+"[2]")
	}
	parsed, _ := l.Spec.Expr(text, source.Pos{File: l.Root, Line: 1, Column: 1})
	call, _ := parsed.(*tla.Apply)
	if call == nil {
		return definedAt(judge.Spec.Lookup(list)), "is not allowed"
	}
	action := call.Op.(*tla.Def)
	clause := trial{l, s, action, call.Args}.failing(nil, action.Body)
	return clause.Pos(), fmt.Sprintf("breaks the clause `%s` of %s", l.quote(clause), action.Name)
}

func definedAt(decl tla.Decl) source.Pos {
	if def, ok := decl.(*tla.Def); ok {
		return def.Pos()
	}
	return source.Pos{}
}

// trial tries parts of an action that is not enabled, with its arguments.
type trial struct {
	Loaded
	state  search.State
	action *tla.Def
	args   []tla.Expr
}

func (t trial) enabled(clauses ...tla.Expr) bool {
	span := t.action.Span
	part := &tla.Def{Span: span, Name: t.action.Name, Module: t.action.Module, Params: t.action.Params,
		Body: tla.Call(span, tla.Enabled, tla.Call(span, tla.And, clauses...))}
	v, err := t.Built.Evaluate(tla.Call(span, part, t.args...), t.state, nil)
	return err == nil && v == value.True
}

// failing returns the smallest part of e that cannot hold after the clauses that passed.
func (t trial) failing(passed []tla.Expr, e tla.Expr) tla.Expr {
	call, _ := e.(*tla.Apply)
	switch {
	case call == nil:
	case call.Op == tla.And:
		for _, clause := range call.Args {
			with := append(slices.Clone(passed), clause)
			if !t.enabled(with...) {
				return t.failing(passed, clause)
			}
			passed = with
		}
	case call.Op == tla.IfThenElse && t.enabled(append(slices.Clone(passed), call.Args[0])...):
		return t.failing(passed, call.Args[1])
	case call.Op == tla.IfThenElse:
		return t.failing(passed, call.Args[2])
	}
	return e
}

func (l Loaded) definitionAround(pos source.Pos) *tla.Def {
	for _, def := range l.Spec.Defs {
		if span := def.Body.Extent(); span.Start.File == pos.File && !pos.Before(span.Start) && pos.Before(span.End) {
			return def
		}
	}
	return nil
}
