package trace

import (
	"context"
	"fmt"
	"maps"

	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// life is what only the next start shows about a run of a module: how much of it was saved.
type life struct {
	stored map[string]value.Value // at its start
	wrong  error                  // why its start does not follow from the life before
	// lasting counts its steps that were saved or whose outputs left. The rest are as if never taken.
	lasting int
}

// moment is what the variables held after some steps of a life.
type moment struct {
	steps  int
	values map[string]value.Value
}

func (m moment) clone() moment { return moment{m.steps, maps.Clone(m.values)} }

// survey takes a log at its word, and works out its lives.
type survey struct {
	*node
	now, released moment
	saved         []moment // those that a crash could bring back, the latest first
}

func (n *node) survey(ctx context.Context) error {
	s := &survey{node: n}
	for entry, err := range record.Read(n.dir, n.length) {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		start, _ := entry.(*record.Start)
		if start != nil {
			if err := s.belongs(start); err != nil {
				return err
			}
		}
		if err := value.Catch(func() { s.note(entry) }); err != nil {
			return fmt.Errorf("the log in %s is damaged: %w", n.dir, err)
		}
		if start != nil && len(n.lives) == 1 && n.lives[0].wrong != nil {
			return fmt.Errorf("the log in %s begins with data that it does not explain; record from a new data folder", n.dir)
		}
	}
	return nil
}

func (s *survey) belongs(start *record.Start) error {
	switch {
	case start.Node != s.id || start.Nodes != s.count || uint64(start.Cluster) != s.cluster:
		return fmt.Errorf("the log in %s is of another node, or of another cluster", s.dir)
	case start.Sources != s.sources:
		return fmt.Errorf("the log in %s is of another spec than %s: the copy was edited, or the module was built again while it recorded",
			s.dir, s.Manifest.Dir())
	}
	return nil
}

func (s *survey) note(entry record.Entry) {
	// Any entry after the mark of a commit shows that the commit was finished.
	if _, starts := entry.(*record.Start); !starts && len(s.lives) == 0 {
		value.Fail("it does not begin with a start")
	} else if !starts {
		s.saved = s.saved[:1]
	}
	switch entry := entry.(type) {
	case *record.Start:
		s.restart(entry)
	case *record.Step:
		s.step(entry)
	case record.Mark:
		switch entry {
		case record.Commit:
			s.saved = []moment{s.now.clone(), s.saved[0]}
		case record.Release:
			s.released, s.lives[len(s.lives)-1].lasting = s.now.clone(), s.now.steps
		}
	}
}

func (s *survey) step(step *record.Step) {
	s.now.steps++
	held := func(name string) value.Value {
		if s.now.values[name].Absent() {
			value.Fail("it does not start with %s", name)
		}
		return s.now.values[name]
	}
	for _, v := range step.Variables {
		s.now.values[v.Name] = value.Patch(held(v.Name), v.Value)
	}
	for _, access := range step.Accesses {
		r := s.resources[access.Resource]
		if r == nil {
			value.Fail("the spec has no resource %s", access.Resource)
		}
		if r.Kind == stock.ReliableLink {
			count := record.Taken(r.Name, access.Sender)
			if access.Write {
				count = record.Sent(r.Name, destination(access))
			}
			s.now.values[count] = value.Int(held(count).Int() + 1)
		}
	}
}

func (s *survey) survival(name string) stock.Survival {
	if r := s.resources[name]; r != nil {
		return r.Survival
	}
	return stock.Durable
}

func (s *survey) restart(start *record.Start) {
	next := s.recover(start, moment{})
	for i, saved := range s.saved {
		if tried := s.recover(start, saved); tried.wrong == nil {
			before := &s.lives[len(s.lives)-1]
			next, before.lasting = tried, max(before.lasting, saved.steps)
			break
		} else if i == 0 {
			next = tried
		}
	}
	s.lives = append(s.lives, next)
	first := moment{values: next.stored}
	s.now, s.released, s.saved = first.clone(), first, []moment{first}
}

// recover returns the life that begins if the store holds what it did at a moment.
func (s *survey) recover(start *record.Start, saved moment) life {
	l := life{stored: map[string]value.Value{}}
	for _, v := range start.Initial {
		held, survival := saved.values[v.Name], s.survival(v.Name)
		if held.Absent() || survival == stock.Reset {
			held = v.Value
		}
		l.stored[v.Name] = held
		switch promised := s.released.values[v.Name]; {
		case l.wrong != nil:
		case record.Fingerprint(held) != find(start.Found, v.Name, value.Value{}):
			l.wrong = fmt.Errorf("it does not come back with what its last commit saved of %s, which is %s; "+
				"the data was lost or replaced, or the node ran for a while without --record", v.Name, held.Brief())
		case survival == stock.Durable && saved.steps < s.released.steps && !promised.Absent() && !value.Equal(held, promised):
			l.wrong = fmt.Errorf("it comes back with %s as %s, but outputs had left when that was %s", v.Name, held.Brief(), promised.Brief())
		}
	}
	return l
}
