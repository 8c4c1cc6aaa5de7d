package tlamodel

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/lower"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Show prints a state: its variables, or the fields of the configuration's ALIAS.
func (m *Model) Show(s search.State) []search.Part {
	var parts []search.Part
	if m.alias != nil {
		if record, err := m.code.NewMachine().Value(m.alias, s, nil); err == nil && value.IsRecord(record) {
			for field := range value.All(value.Domain(record)) {
				parts = append(parts, part(field.Text(), value.Listed(value.Apply(record, field))))
			}
			return parts
		}
	}
	for i, v := range m.code.Decode(s) {
		parts = append(parts, part(m.variableName(m.spec.Variables[i]), value.Listed(v)))
	}
	return parts
}

func (m *Model) variableName(v *tla.Variable) string {
	for _, part := range m.spec.Parts {
		if slices.Contains(part.Variables, v) {
			return part.Name + "!" + v.Name
		}
	}
	return v.Name
}

func part(name string, v value.Value) search.Part {
	p := search.Part{Name: name, Text: v.String()}
	switch v.Kind() {
	case value.KindSet:
		for x := range value.All(v) {
			p.Parts = append(p.Parts, part("", x))
		}
	case value.KindFunction:
		record := value.IsRecord(v)
		for key := range value.All(value.Domain(v)) {
			selector := "[" + key.String() + "]"
			if record {
				selector = "." + key.Text()
			}
			p.Parts = append(p.Parts, part(selector, value.Apply(v, key)))
		}
	}
	return p
}

// Describe names an action: by its process and label in an algorithm, and elsewhere by its definition.
func (m *Model) Describe(a search.Action) search.Label {
	label := m.code.Labels()[a]
	call := label.Call
	if call == nil {
		return search.Label{Name: "Next", Pos: label.Alternative.Term.Pos()}
	}
	spec, prefix := m.spec, ""
	for _, part := range m.spec.Parts {
		if slices.Contains(part.Defs, call.Def) {
			spec, prefix = part.Spec, part.Name+"!"
		}
	}
	var self string
	if len(call.Args) > 0 {
		self = call.Args[0].Brief()
	}
	action := algorithmAction(spec.Algorithm, call.Def)
	switch {
	case action == nil && label.Alternative.Stray && call == label.Alternative.Call:
		return search.Label{Name: applied(call.Def.Name, call.Args), Pos: label.Alternative.Term.Pos(), Self: self}
	case action == nil:
		return search.Label{Name: applied(prefix+call.Def.Name, call.Args), Pos: call.Def.Pos(), End: call.Def.Body.Extent().End.Line, Self: self}
	}
	var owner string
	if action.Procedure != nil {
		owner = action.Procedure.Source
	} else if !spec.Algorithm.Program.Uniprocess {
		owner = action.Process.Source
	}
	return search.Label{Process: applied(prefix+owner, call.Args), Name: action.Step.Source, Pos: action.Step.Pos(), End: action.Step.End.Line, Self: self}
}

func applied(name string, args []value.Value) string {
	if len(args) == 0 {
		return name
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.Brief()
	}
	return name + "(" + strings.Join(texts, ", ") + ")"
}

func algorithmAction(algorithm *lower.Algorithm, def *tla.Def) *lower.Action {
	if algorithm != nil {
		if i := slices.IndexFunc(algorithm.Actions, func(a *lower.Action) bool { return a.Def == def }); i >= 0 {
			return algorithm.Actions[i]
		}
	}
	return nil
}

var branchNames = map[string]string{
	"then": "the then branch", "else": "the else branch", "either": "this branch of an either",
	"loop": "the body of this loop", "exit": "the exit of this loop",
}

// Coverage lists an algorithm's labels and branches, and the named actions of the next-state relation.
func (m *Model) Coverage() []search.Branch {
	if m.initial == nil {
		return nil
	}
	reached, defs := m.reachedDefs()
	var all []search.Branch
	algorithm := m.spec.Algorithm
	for _, def := range defs {
		if algorithm == nil || !slices.Contains(algorithm.Defs, def) {
			all = append(all, search.Branch{Pos: def.Pos(), Name: "action " + def.Name, Whole: true, Reached: reached[def]})
		}
	}
	if algorithm == nil {
		return all
	}
	for _, a := range algorithm.Actions {
		label := search.Branch{Pos: a.Step.Pos(), Name: "label " + a.Step.Source, Whole: true, Reached: reached[a.Def]}
		if a.Process != nil {
			label.Archetype = a.Process.Archetype
		} else {
			label.Procedure = a.Procedure.Source
		}
		all = append(all, label)
	}
	for _, b := range algorithm.Branches {
		if !b.Implicit {
			all = append(all, search.Branch{
				Pos: b.Pos, Name: branchNames[b.Kind], Archetype: b.Archetype, Procedure: b.Procedure, Reached: m.code.Reached(*b),
			})
		}
	}
	return all
}

// reachedDefs lists the definitions that name steps, and says which have taken one.
func (m *Model) reachedDefs() (reached map[*tla.Def]bool, defs []*tla.Def) {
	reached = map[*tla.Def]bool{}
	note := func(call *eval.Call, taken bool) {
		if _, listed := reached[call.Def]; !listed {
			defs = append(defs, call.Def)
		}
		reached[call.Def] = reached[call.Def] || taken
	}
	for _, label := range m.code.Labels() {
		outer := label.Alternative
		if outer.Call != nil && !outer.Stray {
			note(outer.Call, label.Reached())
		}
		if label.Call != outer.Call {
			note(label.Call, label.Reached())
		}
	}
	return reached, defs
}
