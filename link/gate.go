package link

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

// Refusal is the error of Compose when a check of the composition does not pass. The report has gone to Options.Out.
type Refusal struct {
	// Verdict is that of core.CheckReport.
	Verdict string
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("compose refuses to start, since a check ended as %s; mend what it reports, or pass --unchecked", r.Verdict)
	if r.Verdict != "error" && r.Verdict != "incomplete" {
		text += "\nto see it drawn, give the same modules to `mpcal-link check --html FILE`"
	}
	return text
}

// Resolve finds and wires a composition as Compose would, for core.CheckOptions.Resolve. It needs no plugin of
// a module whose folder is named, and leaves the ports of a lone module unlinked.
// Of the options it reads Composition, Links, Builtins and BuiltinFolder.
func Resolve(ctx context.Context, options Options) (*core.Composition, error) {
	request := options.request()
	request.Set, request.BuiltinFolder, request.FromSpecs = nil, options.BuiltinFolder, true
	draft, err := plan.Make(ctx, request)
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	return composition(&draft.Plan), nil
}

func (o Options) request() plan.Request {
	request := plan.Request{Composition: o.Composition, Links: o.Links, Set: o.Set, Builtins: o.Builtins, StandIn: o.standIn}
	if !o.Unchecked {
		request.BuiltinFolder = o.BuiltinFolder
	}
	return request
}

func composition(p *plan.Plan) *core.Composition {
	var c core.Composition
	for _, module := range p.Modules {
		c.Add(module.Description, module.Folder, module.Label)
	}
	for _, link := range p.Links {
		c.Join(link.Provider.Module, link.Provider.Port, link.Consumer.Module, link.Consumer.Port)
	}
	return &c
}

// admit fails unless each plugin and link has passed its checks, or passes them now.
func (c *cluster) admit(ctx context.Context) (err error) {
	o, p := c.options, &c.config.Plan
	if o.Unchecked {
		c.assured = "trust   --unchecked: no check vouches for these modules or links\n" + testedLine(p, nil)
		return nil
	}
	o.Check.Output = o.Out
	admission, err := core.Admit(ctx, o.Check, composition(p), o.Certificates)
	if err != nil {
		return err
	}
	if admission.Verdict != "ok" {
		return &Refusal{admission.Verdict}
	}
	debug.FreeOSMemory() // this process lives on, and may have just searched millions of states
	c.config.Evidence = admission.Evidence
	c.assured = checkedLines(admission, o.Nodes) + testedLine(p, admission.TestedLinks)
	return nil
}

func checkedLines(admission core.Admission, nodes int) (text string) {
	if len(admission.Checked) > 0 {
		text = "checked " + strings.Join(admission.Checked, ", ") + ": at their models' bounds only\n"
	}
	var exceeded []string
	for _, name := range admission.Checked {
		if largest := admission.Nodes[name]; nodes > largest {
			exceeded = append(exceeded, fmt.Sprintf("%s up to %d", name, largest))
		}
	}
	if len(exceeded) > 0 {
		text += fmt.Sprintf("bounds  a cluster of %d is beyond the sizes checked: %s\n", nodes, strings.Join(exceeded, ", "))
	}
	return text
}

func testedLine(p *plan.Plan, links []string) string {
	var tested []string
	for _, module := range p.Modules {
		if module.Description.TestedOnly {
			tested = append(tested, module.Name())
		}
	}
	if len(tested) == 0 {
		return ""
	}
	return "tested  " + strings.Join(append(tested, links...), ", ") + ": hand-written, so tested only and not checked\n"
}
