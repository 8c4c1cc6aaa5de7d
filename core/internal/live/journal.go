package live

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const recentLines = 6

// journal records the events in the order that they were judged, and keeps those that may explain a breach.
type journal struct {
	out    io.Writer
	began  time.Time
	kinds  []resource.Event
	counts map[string]int
	recent map[int][]string // by node
	first  map[slot]string  // on any node
}

func newJournal(c *contract.Contract, out io.Writer) journal {
	return journal{out: out, began: time.Now(), kinds: c.Events, counts: map[string]int{}, recent: map[int][]string{}, first: map[slot]string{}}
}

func (j *journal) write(text string) (line string) {
	line = fmt.Sprintf("%8.3fs  %s\n", time.Since(j.began).Seconds(), text)
	_, _ = io.WriteString(j.out, line) // the verdict does not depend on it
	return line
}

// kindOf returns no arguments for Close.
func (j *journal) kindOf(event value.Value) resource.Event {
	name := value.Field(event, resource.EventField).Text()
	if i := slices.IndexFunc(j.kinds, func(kind resource.Event) bool { return kind.Name == name }); i >= 0 {
		return j.kinds[i]
	}
	return resource.Event{Name: name}
}

func (j *journal) add(node int, event value.Value) {
	kind := j.kindOf(event)
	var args []string
	for _, arg := range kind.Args {
		shown := value.Field(event, arg.Name)
		if arg.Type == "blob" {
			shown = value.Field(shown, "size") // which no other has
		}
		args = append(args, arg.Name+" = "+shown.Brief())
	}
	line := j.write(fmt.Sprintf("node %d  %s(%s)", node, kind.Name, strings.Join(args, ", ")))
	j.counts[kind.Name]++
	j.recent[node] = append(j.recent[node][max(0, len(j.recent[node])+1-recentLines):], line)
	if key := slotOf(0, kind, event); key.text != kind.Name && j.first[key] == "" {
		j.first[key] = line
	}
}

// context gives a node's last events, after the first on any node that had the same integers and values as this one.
func (j *journal) context(node int, event value.Value) string {
	lines := j.recent[node]
	if first := j.first[slotOf(0, j.kindOf(event), event)]; first != "" && !slices.Contains(lines, first) {
		lines = append([]string{first, "      ...\n"}, lines...)
	}
	return strings.TrimRight(strings.Join(lines, ""), "\n")
}
