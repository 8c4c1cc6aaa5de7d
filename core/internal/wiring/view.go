package wiring

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// joinViews finds the resources that inbox lengths and snapshots look at.
func (w *wirer) joinViews() {
	only := map[stock.Kind]*Resource{}
	for _, r := range w.Resources {
		if first := only[r.Kind]; first != nil {
			w.mistakes.Add(r.Pos, "a module has one %s, and there is another at %s", r.Kind, first.Pos)
			continue
		}
		switch r.Kind {
		case stock.InboxLength:
			w.joinLength(r)
		case stock.Snapshot:
			if only[r.Kind] = r; r.Owner != nil {
				w.joinSnapshot(r)
			}
		case stock.DurableBlob:
			only[r.Kind] = r
		case stock.Generation:
			only[r.Kind] = r
			w.checkReplaceable()
		}
	}
}

// checkReplaceable refuses the resources whose models do not cover the loss of a node's data.
func (w *wirer) checkReplaceable() {
	for _, r := range w.Resources {
		if r.Kind == stock.ReliableLink || r.Kind == stock.Own && r.Survival != stock.Reset {
			w.mistakes.Add(r.Pos, "%s is a %s that outlasts a crash but not the loss of a disk, so the module cannot have a %s", r.Name, r.Kind, stock.Generation)
		}
	}
}

func (w *wirer) joinLength(r *Resource) {
	i := slices.IndexFunc(w.Resources, func(link *Resource) bool {
		return link.Var == r.Var && (link.Kind == stock.FIFOLink || link.Kind == stock.ReliableLink)
	})
	if i < 0 {
		w.mistakes.Add(r.Pos, "an %s is passed the same global as a %s or a %s, and %s is neither",
			r.Kind, stock.FIFOLink, stock.ReliableLink, r.Var.Source)
		return
	}
	link := w.Resources[i]
	if r.Of = []*Resource{link}; link.Kind == stock.FIFOLink {
		link.AtCrash = stock.ForgetsArrivals
	}
}

func (w *wirer) joinSnapshot(r *Resource) {
	pos, refs := w.Manifest.Pos("instances", r.Owner.Source, "bind", r.Var.Source, "of"), r.Owner.Refs
	if len(r.Settings.Of) == 0 {
		w.mistakes.Add(pos, `expected of to list the parameters that the snapshot holds, such as ["data"]`)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Settings.Of))) {
		ref := refs[slices.IndexFunc(refs, func(ref *flow.Ref) bool { return ref.Name == name })] // flow has found it
		switch part := r.Owner.Resources[ref.Target]; {
		case part == nil:
		case !part.Variable || part.Owner == nil:
			w.mistakes.Add(pos, "a snapshot holds only variables, logs and maps that are passed an expression, and %s is not one", name)
		case len(r.Of) > 0 && part.Survival != r.Of[0].Survival:
			w.mistakes.Add(pos, "%s is a %s and %s is a %s, so a crash could undo half of an install",
				r.Of[0].Var.Source, r.Of[0].Kind, name, part.Kind)
		default:
			r.Of = append(r.Of, part)
		}
	}
}
