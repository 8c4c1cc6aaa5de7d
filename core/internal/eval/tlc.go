package eval

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// tlcOperator compiles the operators of the TLC module that have effects, and refuses what has no value.
func (c *compiler) tlcOperator(t *Term) valueFn {
	if t.has(temporal) {
		return failing("a temporal formula has no value in one state or step")
	}
	args := c.values(t.args)
	switch t.op {
	case tla.Print, tla.PrintT:
		return func(m *Machine) value.Value {
			m.effect()
			shown, result := args[0](m), value.True
			if len(args) > 1 {
				result = args[1](m)
			}
			m.print(shown)
			return result
		}
	case tla.Assert:
		holds := c.test(t.args[0])
		return func(m *Machine) value.Value {
			if !holds(m) {
				message := args[1](m)
				if message.Kind() == value.KindString {
					panic(&assertion{message.Text()})
				}
				panic(&assertion{value.Printed(message)})
			}
			return value.True
		}
	case tla.TLCGet:
		return func(m *Machine) value.Value { return m.register(args[0](m), value.Value{}) }
	case tla.TLCSet:
		return func(m *Machine) value.Value { return m.register(args[0](m), args[1](m)) }
	case tla.JavaTime:
		return func(m *Machine) value.Value {
			m.effect()
			m.polls++
			return value.Int(time.Now().Unix())
		}
	case tla.RandomElement:
		return func(m *Machine) value.Value { return m.draw(args[0](m)) }
	}
	return failing(fmt.Sprintf("%s cannot be evaluated", t.op))
}

// effect keeps the evaluations under way from being folded or remembered.
func (m *Machine) effect() {
	if m.folding {
		panic(notConstant{})
	}
	m.effects++
}

func (m *Machine) print(v value.Value) {
	shared := &m.code.program.effects
	if shared.print == nil || m.tracing || m.code.quiet {
		return
	}
	shared.Lock()
	defer shared.Unlock()
	fmt.Fprintln(shared.print, value.Printed(v))
}

// register is TLCSet, or TLCGet if v is absent. All workers share the registers.
func (m *Machine) register(key, v value.Value) value.Value {
	m.effect()
	m.polls++
	switch {
	case key.Kind() == value.KindInt:
	case v.Absent():
		return m.figure(key)
	default:
		value.Fail("TLCSet is supported for numbered registers only, not for %s", key.Brief())
	}
	shared := &m.code.program.effects
	shared.Lock()
	defer shared.Unlock()
	if !v.Absent() {
		if !m.tracing && !m.code.quiet {
			shared.registers[key.Int()] = v
		}
		return value.True
	}
	if v = shared.registers[key.Int()]; v.Absent() {
		value.Fail("TLCGet(%d) comes before any TLCSet of that register", key.Int())
	}
	return v
}

// Figures are those of a search that has ended.
type Figures struct{ Distinct, Generated, Queue, Diameter int64 }

var (
	levelKey   = value.Name("level")
	statsKey   = value.Name("stats")
	statsShape = value.NewShape("distinct", "generated", "queue", "diameter")
)

// figure is TLCGet of a name.
func (m *Machine) figure(key value.Value) value.Value {
	if _, tracked := m.code.program.LevelUse(); tracked && value.Equal(key, levelKey) {
		return value.Int(int64(m.Level))
	}
	f := cmp.Or(m.Figures, &Figures{})
	stats := statsShape.Record(value.Int(f.Distinct), value.Int(f.Generated), value.Int(f.Queue), value.Int(f.Diameter))
	v, known := value.Lookup(stats, key)
	if value.Equal(key, statsKey) {
		v, known = stats, true
	}
	switch {
	case !known:
		value.Fail(`TLCGet(%s) is not supported; it takes a number, the literal "level", "stats" or one of %s`,
			key.Brief(), value.Domain(stats))
	case m.Figures == nil:
		value.Fail("TLCGet(%s) is supported only in a POSTCONDITION, since elsewhere it depends on the order of the search", key.Brief())
	}
	return v
}

// draw is RandomElement. It is seeded by the current state, so that a trace can be replayed.
func (m *Machine) draw(set value.Value) value.Value {
	m.effect()
	size := value.Cardinality(set)
	if size == 0 {
		value.Fail("RandomElement of an empty set")
	}
	var seed uint64
	if m.settling == 0 && m.loaded {
		seed = value.Hash(value.Tuple(m.code.Decode(m.ids[m.base:])...))
	}
	m.draws++
	return value.Nth(set, rand.New(rand.NewPCG(seed, m.draws)).Int64N(size))
}
