package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	var branches []search.Branch
	for _, o := range outcomes {
		o.Result.Excused = searched && o.Passed && o.Result.Method == report.Simulation
		branches = append(branches, o.Branches...)
	}
	if len(branches) > 0 && !slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.Passed }) {
		c.publish(coverage(t, merged(branches)))
	}
}

func coverage(t target, branches []search.Branch) *report.Result {
	result := &report.Result{Verdict: search.OK, Target: t.path, Method: report.Coverage}
	for _, b := range branches {
		if !b.Reached {
			result.Verdict = search.Incomplete
			result.Problems = append(result.Problems, report.At(b.Pos, fmt.Sprintf("no chosen model reaches %s, in archetype %s", b.Name, b.Archetype)))
		}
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

// noteCoverage keeps the branches that a module answers for as a whole, and warns of other labels never reached.
func (o *outcome) noteCoverage(j job, module bool) {
	if o.Result.Generated == 0 {
		return
	}
	branches := j.model.Coverage()
	compiled := func(b search.Branch) bool {
		return module && b.Archetype != "" && (j.compiled == nil || slices.Contains(j.compiled, b.Archetype))
	}
	never := " is never reached"
	if o.Result.Method == report.Simulation {
		never = " was reached in no run"
	}
	for _, b := range merged(branches) {
		if compiled(b) {
			o.Branches = append(o.Branches, b)
		} else if b.Whole && !b.Reached && !module {
			o.Result.Warnings = append(o.Result.Warnings, report.At(b.Pos, b.Name+never))
		}
	}
}

// merged lists each branch once, in the order of the text, as reached if any of its copies was.
func merged(branches []search.Branch) (distinct []search.Branch) {
	order := func(a, b search.Branch) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Archetype, b.Archetype))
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
