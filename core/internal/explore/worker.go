package explore

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// state holds a value for each variable of the system.
type state = []value.Value

// move is a step, and the state that it leads to.
type move struct {
	label search.Label
	to    state
}

// worker is the checker's, and holds each of its answers against the code's.
type worker struct {
	search.Worker
	search.Observer
	model  *Model
	system *system
	err    error // why there is no system
	labels map[search.Action]search.Label
}

func (w *worker) Init(yield func(search.State) bool) error {
	if w.err != nil {
		return w.err
	}
	var all []state
	if err := w.Worker.Init(func(s search.State) bool { all = append(all, w.model.Values(s)); return true }); err != nil {
		return err
	}
	if err := w.system.startsIn(all, w.system.starts); err != nil {
		return fmt.Errorf("at the start, %w", err)
	}
	return w.Worker.Init(yield)
}

func (w *worker) Next(s search.State, out *search.Successors) error {
	first := out.Len()
	if err := errors.Join(w.err, w.Worker.Next(s, out)); err != nil {
		return err
	}
	from, crashes := w.model.Values(s), map[string][]state{}
	var specified []move
	for i := first; i < out.Len(); i++ {
		action, to := out.At(i)
		if label := w.label(action); label.Process != "" {
			specified = append(specified, move{label, w.model.Values(to)})
		} else if strings.HasPrefix(label.Name, "Crash(") {
			crashes[label.Name] = append(crashes[label.Name], w.model.Values(to))
		}
	}
	for crash, states := range crashes {
		if err := w.system.startsIn(states, w.system.restarts[crash]); err != nil {
			return fmt.Errorf("after %s, %w", crash, err)
		}
	}
	taken, err := w.system.moves(from)
	if err != nil {
		return err
	}
	taken = slices.DeleteFunc(taken, func(m move) bool { return !w.among(m, specified) && w.system.forbids(m) })
	w.model.states.Add(1)
	w.model.steps.Add(int64(len(taken)))
	return errors.Join(w.lacking(from, taken, specified, "code", "spec"), w.lacking(from, specified, taken, "spec", "code"))
}

func (w *worker) label(action search.Action) search.Label {
	if _, known := w.labels[action]; !known {
		w.labels[action] = w.model.Describe(action)
	}
	return w.labels[action]
}

func (w *worker) among(m move, others []move) bool {
	return slices.ContainsFunc(others, func(other move) bool { return w.system.same(m.to, other.to) })
}

// lacking describes the first of some moves that is not among others. One that changes nothing does not count.
func (w *worker) lacking(from state, some, others []move, who, whoNot string) error {
	for _, m := range some {
		if w.system.same(m.to, from) || w.among(m, others) {
			continue
		}
		text := fmt.Sprintf("%s: the %s takes a step at label %s of %s that the %s does not, to", m.label.Pos, who, m.label.Name, m.label.Process, whoNot)
		for _, slot := range w.system.own {
			if !value.Equal(m.to[slot], from[slot]) {
				text += fmt.Sprintf("\n    %s = %s", w.model.spec.Variables[slot].Name, m.to[slot])
			}
		}
		return errors.New(text)
	}
	return nil
}
