package tlamodel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// process is one member of an algorithm's ProcSet.
type process struct {
	*flow.Process
	id value.Value
}

// watchProcesses puts the algorithm's processes in the plan.
func (b *builder) watchProcesses() {
	top := source.Pos{File: b.cfg.Path, Line: 1, Column: 1}
	algorithm := b.spec.Algorithm
	switch {
	case algorithm == nil || b.spec.Lookup("Algorithm!Step") == nil:
		b.errors.Add(top, "--partial-deadlock needs the processes of a PlusCal or MPCal algorithm, and %s is checked as plain TLA+; "+
			"for an action A, the property []<>ENABLED A asks something close", b.spec.Name)
		return
	case b.initial == nil:
		b.errors.Add(top, "--partial-deadlock has no behaviour to search: add SPECIFICATION, or INIT and NEXT")
		return
	case algorithm.Program.Uniprocess:
		b.spec.Warnings.Add(algorithm.Program.Pos(), "the algorithm has only one process, so it can have no partial deadlock")
		return
	}
	var ids []value.Value
	owners := map[string]*flow.Process{}
	for _, p := range algorithm.Program.Processes {
		set, err := b.program.Value(b.program.Expand(p.IDs()))
		if err == nil {
			err = value.Catch(func() {
				for id := range value.All(set) {
					ids, owners[id.String()] = append(ids, id), p
				}
			})
		}
		if err != nil {
			b.report(p.Pos(), err)
			return
		}
	}
	enabled := b.ofEachProcess(cmp.Or(b.derived.Settled, "TRUE") + ` /\ ENABLED Algorithm!Step(self__)`)
	done := make([]search.Pred, len(enabled))
	if pc := algorithm.Program.PC; pc != nil {
		done = b.ofEachProcess(fmt.Sprintf("%s[self__] = %q", pc.Name, flow.Done.Label))
	}
	if len(b.errors) > 0 {
		return
	}
	for i, id := range value.Elements(value.SetOf(ids...)) {
		b.processes = append(b.processes, process{owners[id.String()], id})
		b.plan.Processes = append(b.plan.Processes, search.Process{Enabled: enabled[i], Done: done[i]})
	}
}

// ofEachProcess makes a state predicate about self__ for each member of ProcSet, in the set's order.
func (b *builder) ofEachProcess(predicate string) (preds []search.Pred) {
	pos := b.spec.Algorithm.Program.Pos()
	// A quantifier over a temporal formula is written out, with a term for each member.
	e, err := b.spec.Expr(`\A self__ \in ProcSet : [](`+predicate+`)`, pos)
	if err != nil {
		b.report(pos, err)
		return nil
	}
	for _, always := range b.conjuncts(b.program.Expand(e)) {
		if _, args := b.open(always); len(args) == 1 {
			preds = append(preds, b.number(b.code.Predicate(args[0])))
		}
	}
	return preds
}

// Stuck names a finding's stuck processes, each with the label that it is at. No worker may be running.
func (m *Model) Stuck(found search.Finding) (labels []search.Label) {
	last := m.code.Decode(found.Trace[len(found.Trace)-1].State)
	for _, i := range found.Stuck {
		p := m.processes[i]
		label := search.Label{Process: p.Source, Name: p.Steps[0].Source, Pos: p.Steps[0].Pos()}
		if p.Set {
			label.Process = applied(p.Source, []value.Value{p.id})
		}
		if pc := slices.Index(m.spec.Variables, m.spec.Algorithm.Program.PC); pc >= 0 {
			label.Name, label.Pos = value.Apply(last[pc], p.id).Text(), p.Pos()
			for _, a := range m.spec.Algorithm.Actions {
				if a.Step.Label == label.Name {
					label.Name, label.Pos = a.Step.Source, a.Step.Pos()
					break
				}
			}
		}
		labels = append(labels, label)
	}
	return labels
}
