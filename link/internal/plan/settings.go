package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// set fills in the defaults and then the assignments. A bare name sets it in every module that has it.
func (p *Plan) set(assignments []string) error {
	var known []string
	for i := range p.Modules {
		module := &p.Modules[i]
		module.Settings = maps.Clone(module.Description.Settings)
		for _, name := range slices.Sorted(maps.Keys(module.Settings)) {
			known = append(known, module.Name()+"."+name)
		}
	}
	for _, assignment := range assignments {
		target, value, ok := strings.Cut(assignment, "=")
		if !ok || target == "" {
			return fmt.Errorf("--set %q: want NAME=VALUE or module.NAME=VALUE", assignment)
		}
		found := false
		for _, module := range p.Modules {
			name := strings.TrimPrefix(target, module.Name()+".")
			if _, ok := module.Settings[name]; ok {
				module.Settings[name], found = value, true
			}
		}
		if !found && len(known) == 0 {
			return fmt.Errorf("--set %q: %s has no settings", assignment, p.Name())
		}
		if !found {
			return fmt.Errorf("--set %q: unknown setting %s; the settings are %s", assignment, target, strings.Join(known, ", "))
		}
	}
	return nil
}
