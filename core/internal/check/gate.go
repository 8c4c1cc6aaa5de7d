package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/certificate"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// Admission is documented at core.Admission.
type Admission struct {
	Verdict              string
	Checked, TestedLinks []string
	Nodes                map[string]int
	Evidence             map[string]Evidence
}

// Evidence is documented at core.Evidence.
type Evidence struct {
	Source, Extent string
	Shown, Assumes []string
}

// claim is a module or link that may run only with a certificate.
type claim struct {
	name  string
	check target                            // what earns one
	find  func() []*certificate.Certificate // those that it has now
}

// Admit is documented at core.Admit.
func Admit(ctx context.Context, options Options, composition *Composition, certificates map[string]string) (Admission, error) {
	c := newChecker(ctx, options)
	defer c.stop(nil)
	if err := c.readCertificates(certificates); err != nil {
		return Admission{}, err
	}
	modules, err := c.moduleClaims(composition)
	if err != nil {
		return Admission{}, err
	}
	links, tested := c.linkClaims(composition)
	var lacking []target
	// Links go first, since they take the least time to refuse.
	for _, claim := range slices.Concat(links, modules) {
		if len(claim.find()) > 0 {
			continue
		}
		if claim.check.err != nil {
			return Admission{}, fmt.Errorf("%w, or pass --unchecked", claim.check.err)
		}
		lacking = append(lacking, claim.check)
	}
	if verdict := c.checkUntilFailure(lacking); verdict != search.OK {
		return Admission{Verdict: string(verdict)}, nil
	}
	admission := Admission{Verdict: string(search.OK), TestedLinks: tested, Nodes: map[string]int{}, Evidence: map[string]Evidence{}}
	for _, claim := range slices.Concat(modules, links) {
		found := claim.find()
		if len(found) == 0 {
			return Admission{}, fmt.Errorf("%s changed while it was being checked; run compose again", claim.name)
		}
		admission.Checked, admission.Nodes[claim.name] = append(admission.Checked, claim.name), largestCluster(found)
		admission.Evidence[claim.name] = evidence(found)
	}
	return admission, nil
}

func evidence(found []*certificate.Certificate) Evidence {
	var profile report.Profile
	for _, c := range found {
		if c.Kind != "link" {
			addCertificate(&profile, c)
		} else if profile.Models == nil { // a link's certificates are all alike, and its checks have no names
			for _, check := range c.Checks {
				profile.Models = append(profile.Models, report.Model{Method: report.Method(check.Method), Nodes: check.Nodes, Distinct: check.Distinct, Shown: check.Shown})
				profile.Assumes = append(profile.Assumes, check.Assumes...)
			}
		}
	}
	return Evidence{Source: found[0].Source, Extent: profile.Extent(), Shown: profile.Shown(), Assumes: profile.Assumes}
}

// moduleClaims fails if a plugin is stale.
func (c *checker) moduleClaims(composition *Composition) (claims []claim, err error) {
	for _, p := range composition.parts {
		if p.TestedOnly {
			continue
		}
		t := p.target()
		if p.folder == "" {
			t.err = c.unvouched(p)
		} else if err := p.checkFresh(); err != nil {
			return nil, err
		} else {
			t.findModels()
		}
		claims = append(claims, claim{p.Name, t, func() []*certificate.Certificate { return c.certificatesOf(p) }})
	}
	return claims, nil
}

// unvouched is the error for a plugin that has neither a certificate nor a spec.
func (c *checker) unvouched(p part) error {
	why := c.certificates.WhyVoid(p.subject())
	if why != "" {
		why = " (the one given " + why + ")"
	}
	return fmt.Errorf("no certificate matches the plugin of %s%s, and its spec is not at hand; name the module's folder, "+
		"give --certificates the file that `mpcal-link check FOLDER --certificates FILE` writes", p.Name, why)
}

// linkClaims also names the links that no check can cover.
func (c *checker) linkClaims(composition *Composition) (claims []claim, tested []string) {
	for i := range composition.links {
		t := composition.linkTarget(i)
		if t.testedOnly {
			tested = append(tested, t.path)
			continue
		}
		subject := certificate.Link(t.link.contracts())
		claims = append(claims, claim{t.path, t, func() []*certificate.Certificate { return c.certificates.Find(subject) }})
	}
	return claims, tested
}

func (c *checker) checkUntilFailure(targets []target) search.Verdict {
	if len(targets) == 0 {
		return search.OK
	}
	var names []string
	for _, t := range targets {
		names = append(names, t.name())
	}
	fmt.Fprintf(c.Output, "no certificate matches %s; running the quick checks first\n", strings.Join(names, ", "))
	for _, t := range targets {
		if verdict := c.resultsOf(func() { c.check(t) }).Overall().Verdict; verdict != search.OK {
			return verdict
		}
	}
	return search.OK
}

// checkFresh fails if the plugin was not built from the spec that is at hand.
func (p part) checkFresh() error {
	spec, err := Describe(p.folder)
	if err == nil && spec.SourceHash != p.SourceHash {
		mend := fmt.Sprintf("run `mpcal-link build %s`", p.folder)
		if p.label != "" {
			mend = "run `go generate ./...` and build mpcal-link again"
		}
		return fmt.Errorf("the plugin of %s is stale: its spec, manifest, contracts or stock macros have changed since it was built; %s", p.Name, mend)
	}
	return err
}

// certificatesOf returns the certificates that let a plugin run. If its folder is at hand they must be of the
// files as they are now, and of every quick model.
func (c *checker) certificatesOf(p part) []*certificate.Certificate {
	found := c.certificates.Find(p.subject())
	if p.folder == "" {
		return found
	}
	return slices.DeleteFunc(found, func(old *certificate.Certificate) bool {
		now, err := certificate.ModuleInputs(p.folder, old.Models())
		return err != nil || !maps.Equal(now, old.Inputs) || !coversQuick(p.folder, old.Models())
	})
}

// largestCluster counts only the models that were searched in full.
func largestCluster(certificates []*certificate.Certificate) (nodes int) {
	for _, c := range certificates {
		for _, check := range c.Checks {
			if check.Method == string(report.Exhaustive) {
				nodes = max(nodes, check.Nodes)
			}
		}
	}
	return nodes
}
