package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

func (c *checker) checkModule(t target) {
	if len(t.configs) == 0 {
		c.publish(&report.Result{Verdict: search.Incomplete, Target: t.path, Remark: "--model chooses none of its models: " + modelNames(t.others)})
		return
	}
	var outcomes []outcome
	for _, config := range t.configs {
		o := c.checkModel(t, config)
		c.publish(o.Result)
		outcomes = append(outcomes, o)
	}
	if c.script != nil {
		return
	}
	// A simulation that a module asks for shows all that it can by finishing, but cannot vouch for the module alone.
	searched := slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Result.Verdict == search.OK })
	var compiled, modelled []search.Branch
	var met []string
	for _, o := range outcomes {
		if o.Result.Verdict == search.OK {
			met = append(met, o.Met...)
		}
		o.Result.Excused = searched && o.Passed && o.Result.Method == report.Simulation
		compiled, modelled = append(compiled, o.Compiled...), append(modelled, o.Modelled...)
	}
	if !slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.Passed }) {
		result := coverage(t, merged(compiled), merged(modelled))
		for _, need := range outcomes[0].Claim.Lacks(met) {
			result.Verdict, result.Problems = search.Incomplete, append(result.Problems, report.At(need.Pos, need.Lack))
		}
		if result.Verdict == search.OK {
			result.Assumes = outcomes[0].Claim.Environment
		}
		c.publish(result)
	}
}

func coverage(t target, branches, modelled []search.Branch) *report.Result {
	result := &report.Result{Verdict: search.OK, Target: t.path, Method: report.Coverage}
	for _, b := range branches {
		if !b.Reached {
			result.Verdict = search.Incomplete
			owner := "archetype " + b.Archetype
			if b.Procedure != "" {
				owner = "procedure " + b.Procedure
			}
			result.Problems = append(result.Problems, report.At(b.Pos, fmt.Sprintf("no chosen model reaches %s, in %s", b.Name, owner)))
		}
	}
	for _, b := range modelled {
		if !b.Reached {
			result.Warnings = append(result.Warnings, report.At(b.Pos, "no chosen model reaches "+b.Name))
		}
	}
	if len(branches) == 0 {
		result.Verdict, result.Remark = search.Incomplete, "no chosen model runs an archetype that the module compiles"
		return result
	}
	result.Remark = fmt.Sprintf("%d of %d labels and branches reached, counting only %s", len(branches)-len(result.Problems), len(branches), modelNames(t.configs))
	if len(t.others) > 0 {
		result.Remark += " and not " + modelNames(t.others)
	}
	return result
}

func modelNames(configs []string) string {
	names := make([]string, len(configs))
	for i, config := range configs {
		names[i] = modelName(config)
	}
	return strings.Join(names, ", ")
}

// noteCoverage warns of the labels that a spec never reaches. A module answers for its branches as a whole instead.
func (o *outcome) noteCoverage(j job) {
	module := j.module != nil
	never := " is never reached"
	if o.Result.Method == report.Simulation {
		never = " was reached in no run"
	}
	for _, b := range merged(j.model.Coverage()) {
		switch {
		case module && j.compiles(b):
			o.Compiled = append(o.Compiled, b)
		case module && b.Whole:
			o.Modelled = append(o.Modelled, b)
		case b.Whole && !b.Reached && o.Result.Generated > 0:
			o.Result.Warnings = append(o.Result.Warnings, report.At(b.Pos, b.Name+never))
		}
	}
}

// compiles reports whether b is in a compiled archetype, or in a procedure that one can call.
func (j job) compiles(b search.Branch) bool {
	if b.Procedure == "" {
		return slices.Contains(j.module.Compiled, b.Archetype)
	}
	return slices.ContainsFunc(j.spec.Algorithm.Program.Processes, func(p *flow.Process) bool {
		return slices.Contains(j.module.Compiled, p.Archetype) &&
			slices.ContainsFunc(p.Procedures, func(called *flow.Procedure) bool { return called.Source == b.Procedure })
	})
}

// merged lists each branch once, in the order of the text, as reached if any of its copies was.
func merged(branches []search.Branch) (distinct []search.Branch) {
	order := func(a, b search.Branch) int {
		if a.Pos.File == "System.tla" && b.Pos.File == a.Pos.File { // it is written for each model, so its lines differ
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Archetype, b.Archetype), cmp.Compare(a.Procedure, b.Procedure))
	}
	for _, b := range slices.SortedFunc(slices.Values(branches), order) {
		if last := len(distinct) - 1; last >= 0 && order(distinct[last], b) == 0 {
			distinct[last].Reached = distinct[last].Reached || b.Reached
		} else {
			distinct = append(distinct, b)
		}
	}
	return distinct
}
