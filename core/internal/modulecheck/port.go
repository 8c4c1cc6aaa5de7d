package modulecheck

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// port is what the templates know of a port, and of its copy of a contract.
type port struct {
	contract.View
	Var, Invariant       string
	Pos                  source.Pos
	Provides, FaultsStop bool
	Constants            []string // the contract's, which a model may set for this port alone
	Before               []string // the ports whose events cross first
	Others               []string // what stays as it is when one of its events crosses
	Witnesses            []witness
}

// witness is a state predicate that a search looks out for.
type witness struct{ Name, Text string }

func (s *system) addPort(m *wiring.Module, r *wiring.Resource) {
	name := r.Var.Decl.Name
	p := &port{View: contract.View{Contract: r.Contract, Name: "Contract_" + name + "__"},
		Var: name, Invariant: "Keeps" + r.Contract.Name, Pos: r.Pos, Provides: r.Provides(), FaultsStop: s.FaultsStop}
	for _, constant := range r.Contract.Spec.Constants {
		if constant.Name == contract.NodesConstant || m.Spec.Lookup(constant.Name) != nil {
			continue
		}
		if constant.Arity == 0 {
			p.Constants = append(p.Constants, constant.Name)
		}
		if !slices.Contains(s.Constants, constant.Name) {
			s.Constants = append(s.Constants, constant.Name)
		}
	}
	for _, event := range p.incoming() {
		named := fmt.Sprintf(`e__.event = %q`, event)
		p.Witnesses = append(p.Witnesses,
			witness{p.witness("Tries", event), fmt.Sprintf(`\E e__ \in Offers_%s__ \cup {Close__} : %s`, name, named)},
			witness{p.witness("Allows", event), fmt.Sprintf(
				`\E e__ \in Offers_%s__ \cup {Close__} : %s /\ \E n__ \in SystemNodes : ENABLED Happens_%[1]s__(n__, e__)`, name, named)},
			witness{p.witness("Gets", event), fmt.Sprintf(`\E c__ \in Heads_%s__(FALSE) : c__[2].event = %q`, name, event)})
	}
	s.Ports = append(s.Ports, p)
}

// incoming names the events that may arrive.
func (p *port) incoming() []string {
	names := []string{"Close"}
	for _, event := range p.SentBy(!p.Provides) {
		names = append(names, event.Name)
	}
	return names
}

func (p *port) witness(verb, event string) string { return verb + "_" + p.Var + "_" + event + "__" }

func (p *port) owesProgress() bool { return p.Provides && p.Progress != nil }

func (s *system) relatePorts(m *wiring.Module) {
	for i, p := range s.Ports {
		for _, v := range m.Spec.Variables {
			if v.Name != p.Var {
				p.Others = append(p.Others, v.Name)
			}
		}
		for j, other := range s.Ports {
			if j < i {
				p.Before = append(p.Before, other.Var)
			}
			if j == i {
				continue
			}
			p.Others = append(p.Others, "Vars_"+other.Var+"__")
			if other.Contract.Name == p.Contract.Name {
				p.Invariant = "Keeps" + p.Contract.Name + "_" + p.Var
			}
		}
	}
}

// separatePorts gives each port a copy of the stock macro that names it, since a macro cannot tell which variable it maps.
func separatePorts(m *wiring.Module, options *load.Options) error {
	library, err := fs.ReadFile(stock.Libraries()[0], stock.MacroModule+".tla")
	if err != nil {
		return err
	}
	const opening, closing = "mapping macro Port {", "\n}\n"
	before, rest, _ := strings.Cut(string(library), opening)
	body, after, _ := strings.Cut(rest, closing)
	text := before + opening + body + closing
	options.Mappings = slices.Clone(options.Mappings)
	for _, instance := range m.Instances {
		for _, ref := range instance.Refs {
			r := instance.Resources[ref.Target]
			if r.Kind != stock.Port {
				continue
			}
			macro := "Port_" + r.Var.Decl.Name
			if own := "mapping macro " + macro + " {"; !strings.Contains(text, own) {
				text += own + strings.Replace(body, "ArrivalsAt(NodeOf(self))", fmt.Sprintf("ArrivalsAt(<<%q, NodeOf(self)>>)", r.Var.Decl.Name), 1) + closing
			}
			for i, mapping := range options.Mappings {
				if mapping.Instance == instance.Source && mapping.Parameter == ref.Name {
					options.Mappings[i].Macro = macro
				}
			}
		}
	}
	options.Overlays[stock.MacroModule] = text + after
	return nil
}
