package model

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/govalue"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// machine is a Model as the search sees it, and its only worker. A search.State is one index into states.
type machine[S any] struct {
	model      *Model[S]
	stop       context.CancelCauseFunc
	plan       search.Plan
	predicates []Formula[S] // by search.Pred, less one
	states     govalue.Table[S]
	taken      []bool // by action
}

// notDeterministic follows the name of a function that gave two answers.
const notDeterministic = " is not deterministic: two calls with the last state gave different results. " +
	"It must not depend on time, chance, the order of a map, or variables outside the state"

func (c *machine[S]) Plan() *search.Plan       { return &c.plan }
func (c *machine[S]) NewWorker() search.Worker { return c }

func (c *machine[S]) Describe(a search.Action) search.Label {
	if int(a) == len(c.model.actions) {
		return search.Label{Name: "MayEnd"}
	}
	return search.Label{Name: c.model.actions[a].name, Pos: c.model.actions[a].pos}
}

func (c *machine[S]) Show(s search.State) []search.Part { return c.states.Show(s[0]) }

func (c *machine[S]) Coverage() (branches []search.Branch) {
	for i, a := range c.model.actions {
		branches = append(branches, search.Branch{Pos: a.pos, Name: "action " + a.name, Whole: true, Reached: c.taken[i]})
	}
	return branches
}

func (c *machine[S]) Init(yield func(search.State) bool) error {
	for _, s := range c.model.initial {
		id, err := c.states.Add(s)
		if err != nil {
			return source.Errorf(c.model.pos, "%v", err)
		}
		if !yield(search.State{id}) {
			break
		}
	}
	return nil
}

func (c *machine[S]) Next(s search.State, out *search.Successors) error {
	for i := range c.model.actions {
		ids, err := c.successors(i, s[0])
		if err != nil {
			return &search.StepError{Action: search.Action(i), Err: err}
		}
		for _, id := range ids {
			c.taken[i] = true
			out.Add(search.Action(i), search.State{id})
		}
	}
	if out.Len() > 0 {
		return nil
	}
	mayEnd, err := c.evaluate(Or(c.model.ends...), s[0])
	if mayEnd {
		out.Add(search.Action(len(c.model.actions)), s)
	}
	return err
}

// successors are in the order of their text, so an action may offer them in the order of a map.
func (c *machine[S]) successors(action int, from uint32) ([]uint32, error) {
	a := c.model.actions[action]
	var answers [2]map[uint32]bool
	for i := range answers {
		answers[i] = map[uint32]bool{}
		var refused error
		err := c.call("action "+a.name, a.pos, func() {
			a.step(c.states.Get(from), func(s S) {
				id, err := c.states.Add(s)
				if answers[i][id] = true; err != nil {
					refused = source.Errorf(a.pos, "after action %s, %v", a.name, err)
				}
			})
		})
		if err := cmp.Or(err, refused); err != nil {
			return nil, err
		}
	}
	if !maps.Equal(answers[0], answers[1]) {
		return nil, source.Errorf(a.pos, "action %s%s", a.name, notDeterministic)
	}
	return slices.SortedFunc(maps.Keys(answers[0]), c.states.Compare), nil
}

func (c *machine[S]) Holds(p search.Pred, s search.State) (bool, error) {
	return c.evaluate(c.predicates[p-1], s[0])
}

// evaluate takes a formula that is not temporal.
func (c *machine[S]) evaluate(f Formula[S], id uint32) (bool, error) {
	switch f.kind {
	case statePredicate:
		var first, second bool
		err := c.call("a predicate", f.pos, func() { first, second = f.holds(c.states.Get(id)), f.holds(c.states.Get(id)) })
		if first != second {
			return false, source.Errorf(f.pos, "this predicate%s", notDeterministic)
		}
		return first, err
	case actionEnabled:
		ids, err := c.successors(f.action.index, id)
		return len(ids) > 0, err
	case atRest:
		for i := range c.model.actions {
			if ids, err := c.successors(i, id); err != nil || slices.ContainsFunc(ids, func(to uint32) bool { return to != id }) {
				return false, err
			}
		}
		return true, nil
	}
	if f.op == search.OpNot {
		holds, err := c.evaluate(f.args[0], id)
		return !holds, err
	}
	decisive := f.op == search.OpOr
	for _, arg := range f.args {
		if holds, err := c.evaluate(arg, id); holds == decisive || err != nil {
			return decisive, err
		}
	}
	return !decisive, nil
}

// The plan has no step predicate and no key.
func (c *machine[S]) HoldsOn(search.Pred, search.State, search.State) (bool, error) {
	return false, errors.ErrUnsupported
}
func (c *machine[S]) Key(search.State) ([]uint32, error) { return nil, errors.ErrUnsupported }
