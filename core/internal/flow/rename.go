package flow

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

// claim returns name with the lowest suffix that makes it new. An unused name keeps none unless suffixed.
func (b *builder) claim(name string, suffixed bool) string {
	claimed := name
	for n := 0; b.taken[claimed] || b.Lookup(claimed) != nil || suffixed && claimed == name; n++ {
		claimed = fmt.Sprint(name, n)
	}
	b.taken[claimed] = true
	return claimed
}

// claimedVar makes a variable of an instance or of a procedure copy. The first of a name keeps it.
func (b *builder) claimedVar(name syntax.Ident, indexed bool) *Var {
	v := b.newVar(name, indexed)
	v.Decl.Name = b.claim(name.Name, false)
	return v
}

// disambiguate settles the clashes that are left as the PlusCal translator does: the last of a name keeps it.
func (b *builder) disambiguate() {
	type entry struct {
		name  *string
		owner string
	}
	var labels, procedures, processes, processVars, locals, params []entry
	addLabels := func(steps []*Step, owner string) {
		for _, step := range steps {
			labels = append(labels, entry{&step.Label, owner})
		}
	}
	vars := func(list []entry, vars []*Var, owner string) []entry {
		for _, v := range vars {
			list = append(list, entry{&v.Decl.Name, owner})
		}
		return list
	}
	for _, p := range b.program.Procedures {
		addLabels(p.Steps, p.Name)
		procedures = append(procedures, entry{name: &p.Name})
		locals, params = vars(locals, p.Locals, p.Name), vars(params, p.Params, p.Name)
	}
	for _, p := range b.program.Processes {
		if b.program.Uniprocess {
			addLabels(p.Steps, "")
			continue
		}
		addLabels(p.Steps, p.Name)
		processes, processVars = append(processes, entry{name: &p.Name}), vars(processVars, p.Vars, p.Name)
	}
	all := slices.Concat(labels, procedures, processes, processVars, locals, params)
	uses := map[string]int{}
	for _, e := range vars(slices.Clone(all), b.program.Globals, "") {
		uses[*e.name]++
	}
	for _, e := range all {
		for added := 0; uses[*e.name] > 1; added++ {
			uses[*e.name]--
			switch {
			case added == 0:
				*e.name += "_"
			case added <= len(e.owner):
				*e.name += e.owner[added-1 : added]
			default:
				*e.name += fmt.Sprint(added + 1)
			}
			uses[*e.name]++
		}
	}
}
