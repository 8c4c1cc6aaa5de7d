package contract

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// CloseRecord is the value of CloseEvent, for State.Happen.
var CloseRecord = value.NewShape(resource.EventField).Record(value.String(plug.Close))

// State is the state of a whole contract, as one end of a real link has seen it on all nodes.
// Its methods fail as value.Fail does.
type State struct {
	*Contract
	direct *eval.Direct
}

// NewState returns the initial state, with these values for the constants.
func NewState(c *Contract, constants map[eval.Overridden]eval.Override) *State {
	s := &State{c, eval.NewDirect(c.Spec.Variables, constants)}
	first := s.only(s.direct.Initial(s.Definition("Init").Body))
	if first == nil {
		value.Fail("the contract %s has no initial state", c.Name)
	}
	s.direct.SetState(first)
	return s
}

// Definition returns one that every contract has, or an event's action.
func (c *Contract) Definition(name string) *tla.Def { return c.Spec.Lookup(name).(*tla.Def) }

// only returns nil if there is no state.
func (s *State) only(states [][]value.Value, err error) []value.Value {
	s.evaluated(err)
	if len(states) == 0 {
		return nil
	}
	if slices.ContainsFunc(states[1:], func(other []value.Value) bool { return !slices.EqualFunc(other, states[0], value.Equal) }) {
		value.Fail("the contract %s allows more than one state here, and must be deterministic", s.Name)
	}
	return states[0]
}

func (s *State) evaluated(err error) {
	if err != nil {
		value.Fail("the contract %s cannot be evaluated: %v", s.Name, err)
	}
}

// after returns the state that an event leads to, or nil if it is not enabled.
func (s *State) after(node int, event value.Value) (action *tla.Def, next []value.Value) {
	action = s.Definition(value.Field(event, resource.EventField).Text())
	s.Bind(action.Params[0], value.Int(int64(node)))
	for _, param := range action.Params[1:] {
		s.Bind(param, value.Field(event, param.Name))
	}
	return action, s.only(s.direct.Next(action.Body))
}

// Allows reports whether an event may happen now.
func (s *State) Allows(node int, event value.Value) bool {
	_, next := s.after(node, event)
	return next != nil
}

// Happen takes the contract's action for an event, which must be enabled.
func (s *State) Happen(node int, event value.Value) {
	action, next := s.after(node, event)
	if next != nil {
		s.direct.SetState(next)
		return
	}
	clause := FailingClause(action.Body, func(e tla.Expr) bool {
		holds, err := s.direct.Value(e)
		return err == nil && holds == value.True
	})
	value.Fail("the contract %s does not allow %s\n%s: it breaks the clause `%s` of %s", s.Name, event.Brief(), clause.Pos(), s.Spec.Quote(clause.Extent()), action.Name)
}

// Bind gives a parameter its value, for Value.
func (s *State) Bind(param *tla.Param, v value.Value) { s.direct.Cell(param).Value = v }

// Value evaluates a part of the contract in this state.
func (s *State) Value(e tla.Expr) value.Value {
	v, err := s.direct.Value(e)
	s.evaluated(err)
	return v
}
