package search

import (
	"context"
	"errors"
	"slices"
)

// Graph is every state of a small model, with the initial ones first.
type Graph struct {
	States  []State
	Initial int
	Edges   []Edge
	Failing []int // the states whose steps cannot all be evaluated
}

// Edge is a step between two of a Graph's states.
type Edge struct {
	From, To int
	Action   Action
}

// ErrTooLarge is the error of Chart for a model beyond its limits.
var ErrTooLarge = errors.New("the graph is too large")

// Chart lists the states and steps within a model's constraints. It checks no property, so it goes on past a violation.
func Chart(ctx context.Context, model Model, mostStates, mostEdges int) (graph Graph, err error) {
	r := &run{ctx: ctx, model: model, plan: model.Plan()}
	c := &charter{numbers: map[fingerprint]int{}, mostStates: mostStates}
	panicked := guard(func() {
		c.checker = r.newChecker()
		failure := c.Init(func(s State) bool {
			_, err = c.number(nil, s)
			return err == nil && ctx.Err() == nil
		})
		err, c.Initial = errors.Join(err, failure), len(c.States)
		for i := 0; i < len(c.States) && err == nil && ctx.Err() == nil; i++ {
			if err = c.leave(i); len(c.Edges) > mostEdges {
				err = ErrTooLarge
			}
		}
	})
	return c.Graph, errors.Join(err, panicked, context.Cause(ctx))
}

type charter struct {
	*checker
	Graph
	numbers    map[fingerprint]int
	levels     []int
	mostStates int
}

// leave adds the steps from state i.
func (c *charter) leave(i int) error {
	s := c.States[i]
	c.level = c.levels[i]
	if c.next(s) != nil {
		c.Failing = append(c.Failing, i)
		return nil
	}
	drawn := map[Edge]bool{}
	for k := range c.successors.Len() {
		action, t := c.successors.At(k)
		to, err := c.number(s, t)
		if err != nil {
			return err
		}
		if edge := (Edge{i, to, action}); to >= 0 && !drawn[edge] {
			c.Edges, drawn[edge] = append(c.Edges, edge), true
		}
	}
	return nil
}

// number adds t if it is new, and is negative if the constraints exclude the step to it from s.
func (c *charter) number(s, t State) (int, error) {
	if within, err := c.within(s, t, false); !within {
		return -1, err
	}
	f, err := c.fingerprint(t)
	if n, known := c.numbers[f]; known || err != nil {
		return n, err
	}
	if len(c.States) == c.mostStates {
		return -1, ErrTooLarge
	}
	c.numbers[f] = len(c.States)
	c.States, c.levels = append(c.States, slices.Clone(t)), append(c.levels, c.level+1)
	return c.numbers[f], nil
}
