package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/certificate"
	"github.com/mpcal-link/mpcal-link/core/internal/modulecheck"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// Survey is documented at core.Survey.
func Survey(options Options, composition *Composition, certificates map[string]string) (profiles []report.Profile, err error) {
	c := newChecker(context.Background(), options)
	defer c.stop(nil)
	if err := c.readCertificates(certificates); err != nil {
		return nil, err
	}
	for _, p := range composition.parts {
		profile, err := c.profile(p)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, profile)
	}
	return profiles, nil
}

func (c *checker) readCertificates(texts map[string]string) error {
	for name, text := range texts {
		if err := c.certificates.Read(text); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (c *checker) profile(p part) (report.Profile, error) {
	profile := report.Profile{Name: p.Name, Assurance: report.Unchecked}
	for _, port := range p.Ports {
		side := &profile.Requires
		if port.Provides {
			side = &profile.Provides
		}
		*side = append(*side, report.Port{Port: port.Name, Contract: port.Contract, Version: int(port.Version)})
	}
	for _, listener := range p.Listeners {
		if listener.Clients {
			profile.Serves = append(profile.Serves, listener.Name)
		}
	}
	if p.TestedOnly {
		profile.Assurance = report.TestedOnly
		return profile, nil
	}
	for _, found := range c.certificatesOf(p) {
		addCertificate(&profile, found)
	}
	if p.folder == "" {
		return profile, nil
	}
	return profile, addSpec(&profile, p.folder)
}

func addCertificate(profile *report.Profile, found *certificate.Certificate) {
	profile.Assurance = report.Checked
	for _, check := range found.Checks {
		if check.Method == string(report.Coverage) {
			profile.Assumes = check.Assumes
		} else if !profile.Passed(check.Model) {
			profile.Models = append(profile.Models, report.Model{Name: check.Model, Method: report.Method(check.Method),
				Nodes: check.Nodes, Distinct: check.Distinct, Shown: check.Shown, Bounds: check.Bounds, Assumes: check.Assumes})
		}
	}
	slices.SortFunc(profile.Models, func(a, b report.Model) int { return cmp.Compare(a.Name, b.Name) })
}

// addSpec adds what only the module's folder tells, and what it tells without a certificate.
func addSpec(profile *report.Profile, folder string) error {
	module, err := wiring.Load(folder)
	if err != nil {
		return err
	}
	profile.Assumes, profile.Serves = modulecheck.Environment(module), nil
	for _, r := range module.Resources {
		if r.Kind == stock.ClientRequests {
			profile.Serves = append(append(profile.Serves, r.Listener()), r.Settings.OtherListeners()...)
		}
	}
	configs, _ := models(folder) // a module may have none yet
	for _, config := range configs {
		if name := modelName(config); !profile.Passed(name) {
			profile.Uncertified = append(profile.Uncertified, name)
		}
	}
	slices.Sort(profile.Uncertified)
	return nil
}
