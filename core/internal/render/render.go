// Package render writes a lowered algorithm as text: as the TLA+ that TLC reads, and as plain PlusCal.
//
// Both are printed from the tree that the checker evaluates, so all three have the same variables, labels and steps.
package render

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/lower"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Input is an algorithm that has a process, with the names around it.
type Input struct {
	*lower.Algorithm
	Defines []Define
	// Spellings has the name of all that can be named directly after the algorithm.
	Spellings map[tla.Decl]string
	// Later has the names that the module declares after that.
	Later []string
	// DeclaresDefault says that the module has its own CONSTANT defaultInitValue.
	DeclaresDefault bool
}

// isReplaced reports whether the user has taken the name of a generated definition.
func (in *Input) isReplaced(def *tla.Def) bool {
	return in.Spellings[def] == "" || slices.Contains(in.Later, def.Name)
}

// Define is one entry of the define block: a definition, or else an instance as it was written.
type Define struct {
	Def      *tla.Def
	Instance Unit
}

// Unit is a declaration or a definition as text, with the part of the source that it comes from.
type Unit struct {
	source.Span
	Text string
}

// Join returns the units with blank lines between them.
func Join(units []Unit) string {
	texts := make([]string, len(units))
	for i, u := range units {
		texts[i] = u.Text
	}
	return strings.Join(texts, "\n\n")
}

// TLA returns the algorithm's TLA+.
func TLA(in *Input) []Unit {
	p := newPrinter(in)
	for _, def := range in.Defs {
		if in.isReplaced(def) {
			p.names[def] = p.fresh(def.Name)
		}
	}
	variables := commas(each(in.Variables, func(v *tla.Variable) block { return word(v.Name) }))
	var units []Unit
	if len(in.Variables) > 0 {
		units = append(units, Unit{in.Program.Span, variables.within("VARIABLES ", "").String()})
	}
	units = append(units, p.prelude()...)
	for _, def := range in.Defs {
		units = append(units, Unit{def.Span, p.definition(def).String()})
	}
	if p.usesDefault {
		units = slices.Insert(units, 0, Unit{in.Program.Span, "CONSTANT " + in.Program.Default.Name})
	}
	return units
}
