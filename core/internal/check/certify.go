package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/certificate"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// overridden reports whether a pass would be of something other than a module as its folder has it.
func (o Options) overridden() bool {
	return o.Config != "" || len(o.Constants) > 0 || len(o.SearchPath) > 0 || o.Translation || o.Replay != "" ||
		o.PartialDeadlock || o.Simulate || o.Runs != 0 || o.Depth != 0 || o.Seed != 0
}

// certifyModule checks a module, and certifies it if it passes.
func (c *checker) certifyModule(t target) {
	subject, inputs, err := identify(t)
	results := c.resultsOf(func() { c.checkModule(t) })
	if err != nil || !coversQuick(t.path, t.modelInputs()) {
		c.uncertified = true
		return
	}
	if after, inputsAfter, err := identify(t); err != nil || after != subject || !maps.Equal(inputsAfter, inputs) {
		fmt.Fprintf(c.Log, "warning: %s changed while it was being checked, so it gets no certificate\n", t.name())
		c.uncertified = true
		return
	}
	c.conclude(subject, inputs, results)
}

// coversQuick reports whether models, named as a certificate's inputs, include all that the module must pass to run.
func coversQuick(folder string, models []string) bool {
	t := target{path: folder, quick: true}
	t.findModels()
	return t.err == nil && !slices.ContainsFunc(t.modelInputs(), func(model string) bool { return !slices.Contains(models, model) })
}

func identify(t target) (certificate.Subject, certificate.Hashes, error) {
	description, err := Describe(t.path)
	if err != nil {
		return certificate.Subject{}, nil, err
	}
	inputs, err := certificate.ModuleInputs(t.path, t.modelInputs())
	return part{Description: description}.subject(), inputs, err
}

func (t target) modelInputs() (names []string) {
	for _, config := range t.configs {
		names = append(names, certificate.ModelInput(config))
	}
	return names
}

// certifyLink checks a link, and certifies it if it passes.
func (c *checker) certifyLink(t target) {
	if t.testedOnly {
		c.publish(&report.Result{Verdict: search.Incomplete, Target: t.path, Remark: "its contract has no model, so the link is tested only"})
		return
	}
	subject := certificate.Link(t.link.contracts())
	if slices.ContainsFunc(c.issued, func(issued *certificate.Certificate) bool { return issued.Subject == subject }) {
		c.publish(&report.Result{Verdict: search.OK, Target: t.path, Remark: "it has the same contracts as a link that has just passed"})
		return
	}
	results := c.resultsOf(func() { c.checkLinkOnce(t.link) })
	c.conclude(subject, certificate.LinkInputs(t.link.contracts()), results)
}

func (c *checker) resultsOf(check func()) report.Report {
	before := len(c.report)
	check()
	return c.report[before:]
}

// conclude certifies a pass.
func (c *checker) conclude(subject certificate.Subject, inputs certificate.Hashes, results report.Report) {
	if c.overridden() || !passed(results) {
		c.uncertified = true
		return
	}
	issued := certificate.New(subject, inputs, summarise(results))
	c.issued = append(c.issued, issued)
	if path, err := c.certificates.Add(issued); err != nil {
		fmt.Fprintf(c.Log, "warning: cannot keep the certificate of the %s %s: %v\n", subject.Kind, subject.Name, err)
	} else if path != "" {
		fmt.Fprintf(c.Output, "certificate of the %s %s: %s\n", subject.Kind, subject.Name, path)
	}
}

func summarise(results report.Report) (checks []certificate.Check) {
	for _, r := range results {
		check := certificate.Check{
			Method: string(r.Method), Shown: r.Shown, Bounds: r.Bounds, Assumes: r.Assumes, Nodes: r.Nodes,
			Distinct: r.Distinct, Generated: r.Generated, Depth: r.Depth,
		}
		if r.Config != "" {
			check.Model = modelName(r.Config)
		}
		checks = append(checks, check)
	}
	return checks
}
