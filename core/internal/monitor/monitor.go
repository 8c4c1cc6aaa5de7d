// Package monitor watches the events of one running link for breaches of its contract.
//
// It checks each event's sender and arguments against the contract's declarations, and runs the contract's
// Local machine. The checker's evaluator keeps every value that it meets, so Local is compiled here instead:
// the state becomes a fixed row of cells, one for each leaf of LocalInit, and LocalAllows and LocalNext become
// closures for each event, with all that depends only on the event's name folded away. The compiler refuses
// a Local that it cannot show to be bounded (see growth), and one that looks into an opaque argument.
package monitor

import (
	"fmt"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Monitor is for one link, and one goroutine at a time.
type Monitor struct {
	contract *contract.Contract
	rules    []rule
	initial  []value.Value
	state    code // assembles s, for messages

	frame   frame
	next    []value.Value
	scanner plug.Scanner
}

// rule is all that the contract says of one event.
type rule struct {
	resource.Event
	pos     source.Pos
	kinds   []plug.Kind
	clauses []clause
	updates []update
	seen    uint64
}

// New makes the monitor of a link in a cluster of so many nodes. Its stream has just opened.
func New(c *contract.Contract, nodes int) (*Monitor, error) {
	m := &Monitor{contract: c}
	for _, event := range c.Events {
		r := rule{Event: event, pos: c.Definition(event.Name).Pos()}
		for _, arg := range event.Args {
			r.kinds = append(r.kinds, resource.ArgumentKinds[arg.Type])
		}
		m.rules = append(m.rules, r)
	}
	if c.LocalInit != nil {
		if err := m.compile(nodes); err != nil {
			return nil, err
		}
	}
	m.Reset()
	return m, nil
}

// Reset is Close: it starts a new stream.
func (m *Monitor) Reset() { m.frame.cells = append(m.frame.cells[:0], m.initial...) }

// Check takes the encoded events that one side sends next, and describes the first that is a breach.
// After that, the stream must be closed.
func (m *Monitor) Check(byProvider bool, events []byte) error {
	return m.scanner.Scan(events, func(name []byte, args []plug.Arg) error {
		for i := range m.rules {
			if r := &m.rules[i]; r.Name == string(name) && r.ByProvider == byProvider {
				r.seen++
				return m.step(r, args)
			}
		}
		return m.unknown(string(name), byProvider)
	})
}

func (m *Monitor) unknown(name string, byProvider bool) error {
	list := "ConsumerEvents"
	if byProvider {
		list = "ProviderEvents"
	}
	pos := m.contract.Definition(list).Pos()
	return fmt.Errorf("it sent %.60q, which is not among the %s at %s", name, list, pos)
}

func (m *Monitor) step(r *rule, args []plug.Arg) error {
	if err := m.load(r, args); err != nil {
		return err
	}
	if len(r.clauses) == 0 && len(r.updates) == 0 {
		return nil
	}
	var broken *clause
	failure := value.Catch(func() {
		for i := range r.clauses {
			if broken = &r.clauses[i]; !broken.holds(&m.frame).Bool() {
				return
			}
		}
		broken, m.next = nil, m.next[:0]
		for _, u := range r.updates {
			m.next = append(m.next, u.value(&m.frame))
		}
		for i, u := range r.updates {
			m.frame.cells[u.cell] = m.next[i]
		}
	})
	if broken == nil && failure == nil {
		return nil
	}
	return m.breach(r, broken, failure)
}

// load puts an event's arguments in the frame. An opaque one stays where it is.
func (m *Monitor) load(r *rule, args []plug.Arg) error {
	if len(args) != len(r.kinds) {
		return fmt.Errorf("it sent %s with %d arguments, and %s declares %d", r.Name, len(args), r.pos, len(r.kinds))
	}
	m.frame.args = m.frame.args[:0]
	for i := range args {
		var v value.Value
		var err error
		switch arg := &args[i]; {
		case arg.Kind != r.kinds[i]:
			return fmt.Errorf("it sent %s with the wrong type of %s, which %s declares as %q", r.Name, r.Args[i].Name, r.pos, r.Args[i].Type)
		case arg.Kind == plug.KindInt:
			v = value.Int(arg.Int)
		case arg.Kind == plug.KindBlob:
			v = resource.BlobHandle(arg.Blob)
		case arg.Kind == plug.KindValue:
			if v, err = value.Decode(arg.Bytes); err != nil {
				return fmt.Errorf("it sent %s, whose %s is declared as a value at %s, and is %w", r.Name, r.Args[i].Name, r.pos, err)
			}
		}
		m.frame.args = append(m.frame.args, v)
	}
	return nil
}

// breach describes a clause that is false or has no value, or else the failure of LocalNext.
func (m *Monitor) breach(r *rule, broken *clause, failure error) error {
	args := make([]string, len(r.Args))
	for i, arg := range r.Args {
		if args[i] = arg.Name; r.kinds[i] == plug.KindInt || r.kinds[i] == plug.KindValue {
			args[i] += " = " + m.frame.args[i].Brief()
		}
	}
	sent := fmt.Sprintf("it sent %s(%s) when s = %.400s", r.Name, strings.Join(args, ", "), m.state(&m.frame).String())
	switch {
	case broken == nil:
		return fmt.Errorf("%s, and LocalNext at %s has no value: %w", sent, m.contract.LocalNext.Pos(), failure)
	case failure != nil:
		return fmt.Errorf("%s, and the clause at %s has no value (%w): %s", sent, broken.Pos(), failure, m.contract.Spec.Quote(broken.Span))
	}
	return fmt.Errorf("%s, which breaks the clause at %s: %s", sent, broken.Pos(), m.contract.Spec.Quote(broken.Span))
}
