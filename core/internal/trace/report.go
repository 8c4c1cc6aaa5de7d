package trace

import (
	"fmt"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
)

// Report is what trace check --json prints. With a misfit, the counts are of what came before it.
type Report struct {
	Verdict    string   `json:"verdict"` // "ok" or "misfit"
	Nodes      int      `json:"nodes"`
	Modules    []Module `json:"modules"`
	NotChecked []string `json:"not_checked,omitempty"` // hand-written modules
	Misfit     *Misfit  `json:"misfit,omitempty"`
}

// Module counts what was checked of a module, over all nodes.
type Module struct {
	Name     string `json:"name"`
	Starts   int    `json:"starts"`
	Steps    int    `json:"steps"`
	Messages int    `json:"messages"`
	Ports    []Port `json:"ports,omitempty"`
}

// Port counts the events that were held against a contract.
type Port struct {
	Name     string `json:"name"`
	Contract string `json:"contract"`
	Events   int    `json:"events"`
}

// Misfit is a step or a start that the specs do not allow.
type Misfit struct {
	Module   string    `json:"module"`
	Node     int       `json:"node"`
	Start    int       `json:"start"`          // which run of the module, from 1
	Step     int       `json:"step,omitempty"` // over all its runs, from 1
	Time     time.Time `json:"time"`
	Process  string    `json:"process,omitempty"`
	Label    string    `json:"label,omitempty"`
	Position string    `json:"position,omitempty"`
	Accesses []string  `json:"accesses,omitempty"`
	Reason   string    `json:"reason"`
}

func (n *node) misfit(reason error) *Misfit {
	m := &Misfit{Module: n.name, Node: n.id, Start: n.begun, Time: time.Unix(0, n.time).UTC(), Reason: reason.Error()}
	switch entry := n.entry.(type) {
	case *record.Failed:
		m.Step = n.number + 1
	case *record.Step:
		m.Step = n.number
		for _, access := range entry.Accesses {
			m.Accesses = append(m.Accesses, did(access))
		}
		if n.running != nil && entry.Process >= 0 && entry.Process < len(n.running.processes) {
			p := n.running.processes[entry.Process]
			step := p.Step(machine.Label(entry.From))
			m.Process, m.Label, m.Position = fmt.Sprintf("%s(%s)", p.Source, p.self), step.Source, step.Pos().String()
		}
	}
	return m
}

func (c *cluster) report(misfit *Misfit) *Report {
	report := &Report{Verdict: "ok", Nodes: c.Nodes, Misfit: misfit}
	if misfit != nil {
		report.Verdict = "misfit"
	}
	for _, m := range c.modules {
		counts := Module{Name: m.name, Starts: m.starts, Steps: m.steps, Messages: m.messages}
		for _, r := range m.Resources {
			if p := m.ports[r.Name]; p != nil {
				counts.Ports = append(counts.Ports, Port{p.Name, p.Contract.Name, p.events})
			}
		}
		report.Modules = append(report.Modules, counts)
	}
	for _, m := range c.Modules {
		if m.TestedOnly {
			report.NotChecked = append(report.NotChecked, m.Name)
		}
	}
	return report
}

func (r *Report) String() string {
	if r.Misfit != nil {
		return r.Misfit.String()
	}
	var b strings.Builder
	for _, m := range r.Modules {
		fmt.Fprintf(&b, "%s: starts %d, steps %d, messages %d", m.Name, m.Starts, m.Steps, m.Messages)
		for _, p := range m.Ports {
			fmt.Fprintf(&b, ", events of %s at %s %d", p.Contract, p.Name, p.Events)
		}
		b.WriteString("\n")
	}
	for _, name := range r.NotChecked {
		fmt.Fprintf(&b, "%s: not checked, since it is hand-written and logs no steps\n", name)
	}
	return b.String() + "ok: every recorded step fits its spec, and every event its contract\n"
}

func (m *Misfit) String() string {
	text := fmt.Sprintf("step %d of %s on node %d does not fit", m.Step, m.Module, m.Node)
	if m.Step == 0 {
		text = fmt.Sprintf("start %d of %s on node %d does not fit", m.Start, m.Module, m.Node)
	}
	if m.Label != "" {
		text = fmt.Sprintf("%s: %s\nat label %s of %s,", m.Position, text, m.Label, m.Process)
	} else {
		text += "\nat"
	}
	text += " " + m.Time.Format(time.RFC3339Nano) + "\n"
	for _, access := range m.Accesses {
		text += "    it " + access + "\n"
	}
	return strings.ReplaceAll(text+m.Reason, "\n", "\n    ") + "\n"
}
