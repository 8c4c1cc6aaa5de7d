package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// plusCalWords end an expression or start a statement for the PlusCal translator.
var plusCalWords = strings.Fields(`algorithm assert await begin call define do either else elsif end fair goto if macro
	or print procedure process return skip then variable variables when while with`)

// printer writes text in which every name has one meaning, since TLA+ lets none hide another.
type printer struct {
	*Input
	names   map[tla.Decl]string
	taken   map[string]bool
	bound   []string               // the names to release as their scopes end
	modules map[string]string      // for each standard module that had to be brought in, its operators' prefix
	imports block                  // the lines that bring them in
	primed  map[*tla.Variable]bool // already assigned in the action being written
	// usesDefault says that the text has defaultInitValue, which the module does not declare.
	usesDefault bool
}

func newPrinter(in *Input) *printer {
	p := &printer{Input: in, names: maps.Clone(in.Spellings), taken: map[string]bool{}, modules: map[string]string{}}
	for _, name := range slices.Concat(slices.Collect(maps.Values(in.Spellings)), in.Later, plusCalWords) {
		name, _, _ = strings.Cut(name, "!")
		p.taken[name] = true
	}
	p.names[in.Program.Self] = "self"
	return p
}

// fresh takes a name that is like wanted, and not in use.
func (p *printer) fresh(wanted string) string {
	if !syntax.IsName(wanted) {
		wanted = "Operator"
	}
	name := wanted
	for n := 1; p.taken[name]; n++ {
		name = fmt.Sprint(wanted, n)
	}
	p.taken[name] = true
	return name
}

// bind names d until the innermost scope ends.
func (p *printer) bind(d tla.Decl) block {
	p.names[d] = p.fresh(d.String())
	p.bound = append(p.bound, p.names[d])
	return word(p.names[d])
}

// scope returns the function that ends it.
func (p *printer) scope() func() {
	outer := len(p.bound)
	return func() {
		for _, name := range p.bound[outer:] {
			delete(p.taken, name)
		}
		p.bound = p.bound[:outer]
	}
}

func (p *printer) name(d tla.Decl) string {
	if d == p.Program.Default {
		p.usesDefault = !p.DeclaresDefault
	}
	if name, ok := p.names[d]; ok {
		return name
	}
	if b, ok := d.(tla.Builtin); ok && b.Module() != "" {
		return p.modules[b.Module()] + b.String()
	}
	return d.String()
}

// require brings in b's module, unless b has a name already. The instance has a name only if
// its operators would clash with the user's, since the PlusCal translator writes some of them bare.
func (p *printer) require(b tla.Builtin) {
	module := b.Module()
	if _, done := p.modules[module]; done || module == "" || p.names[b] != "" {
		return
	}
	var operators []tla.Builtin
	for other := range tla.Builtins() {
		if other.Module() == module || other.Module() == "Naturals" && module == "Integers" {
			operators = append(operators, other)
		}
	}
	clashes := func(b tla.Builtin) bool {
		_, imported := p.modules[b.Module()]
		return p.taken[b.String()] && p.names[b] != b.String() && !imported
	}
	if slices.ContainsFunc(operators, clashes) {
		name := p.fresh("Standard" + module)
		p.modules[module], p.imports = name+"!", append(p.imports, "LOCAL "+name+" == INSTANCE "+module)
		return
	}
	for _, b := range operators {
		p.taken[b.String()] = true
	}
	p.modules[module], p.imports = "", append(p.imports, "LOCAL INSTANCE "+module)
}
