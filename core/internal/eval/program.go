// Package eval evaluates resolved TLA+ the way TLC does, and much faster.
//
// It works in three stages. A Program expands definitions into terms: operators are inlined with their
// arguments passed by name, primes are pushed down to the variables, and constant parts are folded.
// Code compiles terms to closures for one layout of the state, in which a function such as pc has a slot
// for each process and a slot holds the id of an interned value. A Machine runs the closures for one goroutine.
//
// Most of the time a Machine runs nothing at all. An action or a predicate reads a few slots, and its
// result is a function of the ids that it found there, so results are remembered by those ids (see memo.go).
//
// The closures keep no positions. When one fails, the same term is compiled again with tracing and rerun.
package eval

import (
	"io"
	"sync"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Options say what a spec's names stand for, and how it is evaluated.
type Options struct {
	Variables []*tla.Variable
	// Overrides gives constants their values, and replaces definitions and built-in operators.
	Overrides map[Overridden]Override
	Print     io.Writer // for Print, PrintT and print; nil discards
	// Plain turns off folding, the splitting of variables and actions, and caching. Tests compare the two ways.
	Plain bool
	// CacheBytes bounds the memory for remembered results, if it is not zero.
	CacheBytes int64
}

// Overridden is a name that a configuration gives a meaning.
type Overridden struct {
	Decl   tla.Decl
	Module string // for a built-in operator, the one module in which it is replaced; otherwise ""
}

// Override is a Value, another operator, or a Table: a function from tuples of arguments to results.
type Override struct {
	Value, Table value.Value
	Decl         tla.Decl
}

// Program expands the expressions of one spec into terms. It is for one goroutine.
type Program struct {
	options   Options
	variables map[*tla.Variable]int
	names     []string // of the variables, then of those that ENABLED adds
	stand     map[*tla.Def]int
	globals   map[tla.Decl]*meaning

	locals  int // slots for bound names, handed out so far
	marks   int // see Term.free
	terms   int
	nesting int
	active  []*function // recursive definitions being expanded

	levelUse source.Pos

	folder  *Machine
	effects effects
}

// effects is what the impure operators of the TLC module share.
type effects struct {
	sync.Mutex
	print     io.Writer
	registers map[int64]value.Value
}

// NewProgram starts a program.
func NewProgram(options Options) *Program {
	p := &Program{
		options:   options,
		variables: map[*tla.Variable]int{},
		stand:     map[*tla.Def]int{},
		globals:   map[tla.Decl]*meaning{},
		effects:   effects{print: options.Print, registers: map[int64]value.Value{}},
	}
	for _, v := range options.Variables {
		p.variables[v] = p.newVariable(v.Name)
	}
	p.folder = p.NewCode(nil).NewMachine()
	return p
}

func (p *Program) newVariable(name string) int {
	p.names = append(p.names, name)
	return len(p.names) - 1
}

// LevelUse returns where TLCGet("level") first stands in the terms expanded so far, if it does.
func (p *Program) LevelUse() (source.Pos, bool) { return p.levelUse, p.levelUse.Line > 0 }

// Expand turns an expression with no free bound names into a term.
func (p *Program) Expand(e tla.Expr) *Term { return p.expand(e, &scope{}, mode{}) }

// ExpandInitial is Expand for an initial predicate, in which x = e gives x its value as x' = e does in an action.
func (p *Program) ExpandInitial(e tla.Expr) *Term { return p.expand(e, &scope{}, mode{primed: true}) }

// Value evaluates a term that mentions no variable.
func (p *Program) Value(t *Term) (v value.Value, err error) {
	if t.Level() != tla.ConstantLevel {
		return v, source.Errorf(t.pos, "expected a constant expression, found one of %s level", t.Level())
	}
	m := p.folder
	m.grow()
	err = m.attempt(t, func(c *compiler) { v = c.value(t)(m) })
	return v, err
}

// Recover is deferred around a program's use. It turns an expansion that would never end into an error.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *source.Error:
		*err = source.Errors{cause}
	default:
		panic(cause)
	}
}

// Constant evaluates an expression that mentions no variable, given values for constants and free bound names.
func Constant(e tla.Expr, values map[tla.Decl]value.Value) (_ value.Value, err error) {
	defer Recover(&err)
	overrides := map[Overridden]Override{}
	for decl, v := range values {
		overrides[Overridden{Decl: decl}] = Override{Value: v}
	}
	p := NewProgram(Options{Overrides: overrides})
	return p.Value(p.Expand(e))
}
