package manifest

import (
	"maps"
	"slices"
)

// Front is one more protocol by which clients reach a client-requests resource. Its key names its listener.
type Front struct {
	Frontend string `toml:"frontend"`
	Try      string `toml:"try"`
}

// OtherListeners returns the keys of Also in order.
func (b Binding) OtherListeners() []string { return slices.Sorted(maps.Keys(b.Also)) }

// Frontends returns the names of the binding's front ends.
func (b Binding) Frontends() (names []string) {
	if b.Frontend != "" {
		names = append(names, b.Frontend)
	}
	for _, listener := range b.OtherListeners() {
		names = append(names, b.Also[listener].Frontend)
	}
	return names
}
