package derived

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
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
	clause := contract.FailingClause(action.Body, func(formula tla.Expr) bool {
		part := &tla.Def{Span: action.Span, Name: action.Name, Module: action.Module, Params: action.Params, Body: formula}
		v, err := l.Built.Evaluate(tla.Call(action.Span, part, call.Args...), s, nil)
		return err == nil && v == value.True
	})
	return clause.Pos(), fmt.Sprintf("breaks the clause `%s` of %s", l.Spec.Quote(clause.Extent()), action.Name)
}

func definedAt(decl tla.Decl) source.Pos {
	if def, ok := decl.(*tla.Def); ok {
		return def.Pos()
	}
	return source.Pos{}
}

func (l Loaded) definitionAround(pos source.Pos) *tla.Def {
	for _, def := range l.Spec.Defs {
		if span := def.Body.Extent(); span.Start.File == pos.File && !pos.Before(span.Start) && pos.Before(span.End) {
			return def
		}
	}
	return nil
}
