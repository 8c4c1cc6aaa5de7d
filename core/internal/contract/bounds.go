package contract

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// refuseParameters keeps constants out of what a contract means. Each check gives them its own values,
// so two modules could otherwise pass against what are in effect two contracts. The monitor guards Local itself.
func (r *reader) refuseParameters(c *Contract) {
	seen := map[tla.Decl]bool{r.spec.Lookup(NodesConstant): true}
	var visit func(tla.Node) bool
	follow := func(decl tla.Decl) {
		if def, ok := decl.(*tla.Def); ok && !seen[def] {
			seen[def] = true
			tla.Walk(def.Body, visit)
		}
	}
	visit = func(n tla.Node) bool {
		if constant, ok := tla.NameOf(n).(*tla.Constant); ok && !seen[constant] {
			seen[constant] = true
			r.mistakes.Add(n.Pos(), "what a contract allows or promises cannot depend on the constant %s, since each module's "+
				"models give it their own value; make it a definition, or use it only in Domains and constraints", constant.Name)
		}
		follow(tla.NameOf(n))
		return true
	}
	for _, name := range []string{"Init", plug.Close, "Progress", "Urgent"} {
		follow(r.spec.Lookup(name))
	}
	for _, event := range c.Events {
		follow(r.spec.Lookup(event.Name))
	}
}

// requireDomains leaves a Domains that is not written as a record for the checks to evaluate.
func (r *reader) requireDomains(c *Contract) {
	record, ok := r.definition("Domains", 0).(*tla.Record)
	if !ok {
		return
	}
	var covered []string
	for _, field := range record.Fields {
		covered = append(covered, field.Name)
	}
	for _, event := range c.Events {
		for _, arg := range event.Args {
			if !slices.Contains(covered, arg.Name) {
				covered = append(covered, arg.Name)
				r.mistakes.Add(record.Pos(), "Domains lacks %s, an argument of %s", arg.Name, event.Name)
			}
		}
	}
}
