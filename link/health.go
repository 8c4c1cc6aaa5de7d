package link

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mpcal-link/mpcal-link/link/internal/health"
)

// Health is what a cluster's nodes said at one moment.
type Health struct {
	composition string
	nodes       []health.Node
	problem     string // why there are no nodes
	hosts       health.Client
}

// Serving reports whether some node passed the probes of all its modules.
func (h *Health) Serving() bool { return h.servingCount() > 0 }

// unchecked reports whether some node was started with --unchecked.
func (h *Health) unchecked() bool {
	return slices.ContainsFunc(h.nodes, func(node health.Node) bool { return node.Unchecked })
}

func (h *Health) servingCount() (count int) {
	for _, node := range h.nodes {
		if node.Serving {
			count++
		}
	}
	return count
}

// MarshalJSON gives the output of `mpcal-link status --json`.
func (h *Health) MarshalJSON() ([]byte, error) {
	nodes := []map[string]any{} // a client listener's name is a key
	for _, node := range h.nodes {
		fields := map[string]any{
			"id": node.ID, "serving": node.Serving, "http": node.HTTP, "pid": node.PID,
			"modules": append([]health.Module{}, node.Modules...),
			"role":    node.Role, "applied": node.Applied, "restarts": node.Restarts(), "generation": node.Generation,
			"warnings": append([]string{}, node.Warnings...),
		}
		if node.Error != "" {
			fields["error"] = node.Error
		}
		for name, address := range node.Clients {
			fields[name] = address
		}
		nodes = append(nodes, fields)
	}
	return json.Marshal(struct {
		Serving     bool             `json:"serving"`
		Composition string           `json:"composition"`
		Unchecked   bool             `json:"unchecked"`
		Error       string           `json:"error,omitempty"`
		Nodes       []map[string]any `json:"nodes"`
	}{h.Serving(), h.composition, h.unchecked(), h.problem, nodes})
}

// String gives the output of `mpcal-link status`, for people to read.
func (h *Health) String() string {
	if h.problem != "" {
		return h.problem
	}
	var text strings.Builder
	name := h.composition
	if name == "" {
		name = "the cluster"
	}
	if h.Serving() {
		fmt.Fprintf(&text, "%s is serving on %d of %d nodes\n", name, h.servingCount(), len(h.nodes))
	} else {
		fmt.Fprintf(&text, "%s is not serving\n", name)
	}
	if h.unchecked() {
		text.WriteString("it was started with --unchecked, so no check vouches for its modules or links\n")
	}
	for _, node := range h.nodes {
		id, state := "?", "serving"
		if node.ID != 0 {
			id = fmt.Sprint(node.ID)
		}
		if !node.Serving {
			state = "not serving: " + node.Error
		}
		fmt.Fprintf(&text, "\nnode %s  %s\n", id, state)
		if node.PID != 0 {
			fmt.Fprintf(&text, "  %srestarts=%d\n", standing(node), node.Restarts())
		}
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "  host\t%s\t%shttp=%s\n", process(node.PID), pairs(node.Clients), node.HTTP)
		for _, module := range node.Modules {
			fmt.Fprintf(table, "  %s\t%s\t%srestarts=%d\t%s\n", module.Name, process(module.PID), pairs(module.Report), module.Restarts, module.Assurance)
		}
		table.Flush()
		for _, warning := range node.Warnings {
			fmt.Fprintf(&text, "  warning: %s\n", warning)
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// standing leaves out what the node's modules do not have.
func standing(node health.Node) (text string) {
	if node.Role != "" {
		text = "role=" + node.Role + " "
	}
	if node.Applied != nil {
		text += fmt.Sprintf("applied=%d ", *node.Applied)
	}
	if node.Generation != 0 {
		text += fmt.Sprintf("generation=%d ", node.Generation)
	}
	return text
}

func process(pid int) string {
	if pid == 0 {
		return "down"
	}
	return fmt.Sprintf("pid %d", pid)
}

func pairs(fields map[string]string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text += name + "=" + fields[name] + " "
	}
	return text
}
