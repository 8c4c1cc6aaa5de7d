package render

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// definitions writes each of defs, with the RECURSIVE declarations that it is the first to need.
func (p *printer) definitions(defs []*tla.Def) []block {
	undeclared := map[tla.Decl]bool{}
	for _, def := range defs {
		undeclared[def] = def.Recursive && !isFunction(def)
	}
	return each(defs, func(def *tla.Def) block {
		var text block
		tla.Walk(def.Body, func(n tla.Node) bool {
			if d := tla.NameOf(n); undeclared[d] {
				text, undeclared[d] = append(text, "RECURSIVE "+signature(p.name(d), tla.Arity(d))), false
			}
			return true
		})
		undeclared[def] = false
		return above(text, p.definition(def))
	})
}

func isFunction(def *tla.Def) bool { return def.Function && len(def.Params) == 0 }

func signature(name string, arity int) string {
	return head(name, slices.Repeat([]string{"_"}, arity))
}

// head is what stands left of a definition's ==.
func head(name string, params []string) string {
	switch fixity, _, _ := syntax.FixityOf(name); {
	case len(params) == 0:
		return name
	case fixity == syntax.Infix:
		return params[0] + " " + name + " " + params[1]
	case fixity == syntax.Prefix:
		return name + " " + params[0]
	case fixity == syntax.Postfix:
		return params[0] + " " + name
	}
	return name + "(" + strings.Join(params, ", ") + ")"
}

func (p *printer) paramNames(params []*tla.Param) (names []string) {
	for _, param := range params {
		names = append(names, signature(p.bind(param).String(), param.Arity))
	}
	return names
}

func (p *printer) params(params []*tla.Param) block {
	return word(strings.Join(p.paramNames(params), ", "))
}

func (p *printer) definition(def *tla.Def) block {
	defer p.scope()()
	if function, ok := def.Body.(*tla.Binder); ok && isFunction(def) {
		return hang(p.bindings(function.Bindings).within(p.name(def)+"[", "] =="), p.expr(function.Body))
	}
	return hang(word(head(p.name(def), p.paramNames(def.Params))+" =="), p.expr(def.Body))
}

// borrow names what n uses and the module cannot name, such as the definitions behind a stock macro.
// It returns those definitions, each after the ones that it uses.
func (p *printer) borrow(n tla.Node) (defs []*tla.Def) {
	tla.Walk(n, func(n tla.Node) bool {
		switch n.(type) {
		case *tla.Check, *tla.Output:
			p.require(tla.Assert)
		}
		switch d := tla.NameOf(n).(type) {
		case tla.Builtin:
			p.require(d)
		case *tla.Def:
			if !d.Nested && p.names[d] == "" {
				p.names[d] = p.fresh(d.Name)
				defs = append(append(defs, p.borrow(d.Body)...), d)
			}
		}
		return true
	})
	return defs
}

// prelude writes what the algorithm's code relies on: its define block and what that or the code borrows.
func (p *printer) prelude() (units []Unit) {
	var defs []*tla.Def
	var instances []int // where in defs each of the define block's instances stands
	for _, d := range p.Defines {
		if d.Def == nil {
			instances = append(instances, len(defs))
		} else {
			defs = append(append(defs, p.borrow(d.Def.Body)...), d.Def)
		}
	}
	for _, def := range p.Defs {
		defs = append(defs, p.borrow(def.Body)...)
	}
	for i, text := range p.definitions(defs) {
		units = append(units, Unit{defs[i].Span, text.String()})
	}
	for _, d := range slices.Backward(p.Defines) {
		if last := len(instances) - 1; d.Def == nil {
			units, instances = slices.Insert(units, instances[last], d.Instance), instances[:last]
		}
	}
	if len(p.imports) > 0 {
		units = slices.Insert(units, 0, Unit{p.Program.Span, p.imports.String()})
	}
	return units
}
