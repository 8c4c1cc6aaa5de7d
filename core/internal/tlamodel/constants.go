package tlamodel

import (
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// overrides gives a meaning to each name in the configuration's CONSTANT sections.
func (b *builder) overrides() map[eval.Overridden]eval.Override {
	all := map[eval.Overridden]eval.Override{}
	for _, part := range b.spec.Parts {
		inner := &builder{Model: &Model{spec: part.Spec}, cfg: b.derived.Parts[part.Name]}
		maps.Copy(all, inner.overrides())
		b.errors = append(b.errors, inner.errors...)
	}
	for _, given := range b.cfg.Constants {
		targets := b.targets(given)
		if len(targets) == 0 {
			continue
		}
		arity := tla.Arity(slices.MinFunc(targets, func(x, y eval.Overridden) int {
			return tla.Arity(x.Decl) - tla.Arity(y.Decl)
		}).Decl)
		override := b.override(given, arity, all[targets[0]])
		for _, target := range targets {
			all[target] = override
		}
	}
	for _, constant := range b.spec.Constants {
		if _, given := all[eval.Overridden{Decl: constant}]; !given && !constant.Implicit {
			b.errors.Add(constant.Pos(), "the constant %s has no value: give it one in %s", constant, b.cfg.Path)
		}
	}
	return all
}

// targets returns what an entry overrides.
func (b *builder) targets(given config.Constant) (targets []eval.Overridden) {
	name := given.Name
	var decls []tla.Decl
	if given.Module != "" {
		if decls = b.spec.LookupIn(given.Module, name.Text); len(decls) == 0 {
			b.errors.Add(name.Pos, "the spec has no module %s that defines %s", given.Module, name.Text)
		}
	} else if decl := b.spec.Lookup(name.Text); decl != nil {
		decls = b.copies(decl, name.Text)
	} else if given.Replacement != nil || given.Required {
		b.unknown(name)
	} else if !given.DeclaresModelValue() {
		// TLC passes over these, so configurations that are shared or old have them.
		b.spec.Warnings.Add(name.Pos, "the value for %s is not used, since it is %s", name.Text, b.undefined(name))
	}
	for _, decl := range decls {
		switch decl.(type) {
		case *tla.Variable:
			b.errors.Add(name.Pos, "%s is a variable, so the configuration cannot give it a value", name.Text)
		case tla.Builtin:
			// Nat <- [Naturals]X names where Nat is defined, so it holds wherever Nat is used.
			within := given.Module
			if _, native, _ := resolve.Standard(within); native {
				within = ""
			}
			targets = append(targets, eval.Overridden{Decl: decl, Module: within})
		default:
			targets = append(targets, eval.Overridden{Decl: decl})
		}
	}
	return targets
}

// copies returns a definition and each instance's copy of it, since overriding one overrides them all.
func (b *builder) copies(decl tla.Decl, name string) []tla.Decl {
	decls := []tla.Decl{decl}
	if def, ok := decl.(*tla.Def); ok && def.Name == name {
		for _, other := range b.spec.Defs {
			if other != def && other.Span == def.Span && other.Name == def.Name && !other.Substitute {
				decls = append(decls, other)
			}
		}
	}
	return decls
}

func (b *builder) override(given config.Constant, arity int, earlier eval.Override) eval.Override {
	name := given.Name
	switch {
	case given.Replacement != nil:
		replacement := b.spec.Lookup(given.Replacement.Text)
		if replacement == nil {
			b.unknown(*given.Replacement)
		} else if tla.Arity(replacement) != arity {
			b.errors.Add(given.Replacement.Pos, "%s takes %d arguments, but %s takes %d",
				name.Text, arity, given.Replacement.Text, tla.Arity(replacement))
		}
		return eval.Override{Decl: replacement}
	case given.Args == nil:
		return eval.Override{Value: given.Value}
	case len(given.Args) != arity:
		b.errors.Add(name.Pos, "%s takes %d arguments, not %d", name.Text, arity, len(given.Args))
	}
	table := value.Single(value.Tuple(given.Args...), given.Value)
	if !earlier.Table.Absent() {
		table = value.Merge(table, earlier.Table)
	}
	return eval.Override{Table: table}
}

func (b *builder) unknown(name config.Name) {
	b.errors.Add(name.Pos, "%s is %s", name.Text, b.undefined(name))
}

func (b *builder) undefined(name config.Name) string {
	return "not defined in module " + b.spec.Name + source.Suggest(name.Text, b.spec.Names())
}
