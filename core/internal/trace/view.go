package trace

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// view is the state of a whole contract, as one end of a link has seen it on all nodes.
type view struct {
	*contract.Contract
	direct *eval.Direct
}

// newView gives each of the contract's constants the value of the spec's own of that name.
// The rest are for models, so an action has no use for them.
func newView(c *contract.Contract, m *module, spec *eval.Direct) *view {
	overrides := map[eval.Overridden]eval.Override{}
	for _, constant := range c.Spec.Constants {
		if own := m.Spec.Lookup(constant.Name); constant.Name == contract.NodesConstant {
			overrides[eval.Overridden{Decl: constant}] = eval.Override{Value: m.nodeSet()}
		} else if own != nil && tla.Arity(own) == 0 {
			if v, err := spec.Value(tla.Call(constant.Span, own)); err == nil {
				overrides[eval.Overridden{Decl: constant}] = eval.Override{Value: v}
			}
		}
	}
	v := &view{c, eval.NewDirect(c.Spec.Variables, overrides)}
	if !v.enter(v.direct.Initial(v.action("Init").Body)) {
		value.Fail("the contract %s has no initial state", c.Name)
	}
	return v
}

func (v *view) action(name string) *tla.Def { return v.Spec.Lookup(name).(*tla.Def) }

func (v *view) enter(states [][]value.Value, err error) bool {
	if err != nil {
		value.Fail("the contract %s cannot be evaluated: %v", v.Name, err)
	}
	if len(states) == 0 {
		return false
	}
	if slices.ContainsFunc(states[1:], func(other []value.Value) bool { return !slices.EqualFunc(other, states[0], value.Equal) }) {
		value.Fail("the contract %s allows more than one state here, and must be deterministic", v.Name)
	}
	v.direct.SetState(states[0])
	return true
}

// happen takes the contract's action for an event, which must be enabled.
func (v *view) happen(node int, event value.Value) {
	action := v.action(eventName(event))
	v.direct.Cell(action.Params[0]).Value = value.Int(int64(node))
	for _, param := range action.Params[1:] {
		v.direct.Cell(param).Value = value.Field(event, param.Name)
	}
	if v.enter(v.direct.Next(action.Body)) {
		return
	}
	clause := contract.FailingClause(action.Body, func(e tla.Expr) bool {
		holds, err := v.direct.Value(e)
		return err == nil && holds == value.True
	})
	value.Fail("the contract %s does not allow %s\n%s: it breaks the clause `%s` of %s", v.Name, event.Brief(), clause.Pos(), v.quote(clause), action.Name)
}

func (v *view) quote(e tla.Expr) string {
	i := slices.IndexFunc(v.Spec.Files, func(f source.File) bool { return f.Path == e.Pos().File })
	return strings.Join(strings.Fields(v.Spec.Files[max(i, 0)].Quote(e.Extent())), " ")
}
