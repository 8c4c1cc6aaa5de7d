package plan

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// IsBackedUp reports whether a backup must hold the module's data. It holds no provider's, so that any other can take its place.
func (m Module) IsBackedUp() bool {
	return !slices.ContainsFunc(m.Description.Ports, (*pluginv1.Port).GetProvides)
}

// BackedUp returns the names of those modules, sorted.
func (p *Plan) BackedUp() (names []string) {
	for _, module := range p.Modules {
		if module.IsBackedUp() {
			names = append(names, module.Name())
		}
	}
	slices.Sort(names)
	return names
}
