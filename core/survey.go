package core

import (
	"encoding/json"

	"github.com/mpcal-link/mpcal-link/core/internal/check"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
)

// Profile is what a module provides, requires and assumes, and how far it is checked.
type Profile struct{ inner report.Profile }

// Survey returns the profile of each module of a composition. It finds certificates as Admit does, and runs no check.
func Survey(options CheckOptions, composition *Composition, certificates map[string]string) (profiles []Profile, err error) {
	found, err := check.Survey(check.Options(options), composition, certificates)
	for _, profile := range found {
		profiles = append(profiles, Profile{profile})
	}
	return profiles, err
}

// Text gives the lines that the modules command prints. In detail they have each model's claims and bounds.
func (p Profile) Text(detail bool) string { return p.inner.Text(detail) }

// MarshalJSON gives the object that modules --json lists.
func (p Profile) MarshalJSON() ([]byte, error) { return json.Marshal(p.inner) }
