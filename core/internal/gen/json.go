package gen

import (
	"maps"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// withJSON writes the call that gives a binding the stock front end.
func (g *generator) withJSON(r *wiring.Resource) string {
	f := g.newFunction()
	probe := "rt.Value{}"
	if r.Probe != nil {
		probe = f.value(r.Probe)
	}
	var readers []string
	for _, i := range g.Instances {
		if slices.Contains(slices.Collect(maps.Values(i.Resources)), r) {
			readers = append(readers, f.placement(i))
		}
	}
	var t text
	t.line(".WithJSON(%q, func(cluster *rt.Cluster) (rt.Value, rt.Value, []rt.Placement) {", r.Name)
	t.line("sp := &spec{cluster: cluster}\n_ = sp")
	t.line("return %s,\n%s,\n[]rt.Placement{%s}", f.value(r.Accepts), probe, strings.Join(readers, ", "))
	return t.String() + "})"
}
