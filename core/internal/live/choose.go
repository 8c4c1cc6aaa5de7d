package live

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// One opaque argument in so many is a repeat, and one is large: within what any stock link carries in a message.
const (
	repeatOdds = 8
	largeOdds  = 50
	largeBytes = 50_000
)

// chooser finds events that the contract allows a consumer to send. Integers and values come from the
// contract's Domains. Opaque arguments and blobs are new ones, so that no mix-up of two goes unseen.
type chooser struct {
	state  *contract.State
	random *rand.Rand
	serial int64
	sent   map[slot]value.Value // the last of each, since a contract may demand a repeat
}

// slot is an event without its opaque arguments and blobs.
type slot struct {
	node int
	text string
}

func isMadeUp(arg resource.Argument) bool { return arg.Type == "opaque" || arg.Type == "blob" }

func slotOf(node int, kind resource.Event, event value.Value) slot {
	text := kind.Name
	for _, arg := range kind.Args {
		if !isMadeUp(arg) {
			text += " " + value.Field(event, arg.Name).String()
		}
	}
	return slot{node, text}
}

// choose returns an absent value if no event of that kind is allowed.
func (c *chooser) choose(node int, kind resource.Event) value.Value {
	names, fields := []string{resource.EventField}, []value.Value{value.String(kind.Name)}
	domains := []value.Value{value.SetOf(fields[0])}
	for _, arg := range kind.Args {
		names, domains = append(names, arg.Name), append(domains, c.domain(node, arg))
	}
	shape := value.NewShape(names...)
	for fields := range c.combinations(domains) {
		fresh := shape.Record(fields...)
		key := slotOf(node, kind, fresh)
		candidates := []value.Value{fresh, c.sent[key]}
		if c.random.IntN(repeatOdds) == 0 {
			candidates = []value.Value{c.sent[key], fresh}
		}
		for _, event := range candidates {
			if !event.Absent() && c.state.Allows(node, event) {
				c.sent[key] = event
				return event
			}
		}
	}
	return value.Value{}
}

func (c *chooser) domain(node int, arg resource.Argument) value.Value {
	c.serial++
	switch arg.Type {
	case "opaque":
		text := fmt.Sprintf("%d from node %d", c.serial, node)
		if c.random.IntN(largeOdds) == 0 {
			text += strings.Repeat(".", c.random.IntN(largeBytes))
		}
		return value.SetOf(value.String(text))
	case "blob":
		return value.SetOf(resource.BlobHandle(plug.Blob{SHA256: sha256.Sum256(blobContents(c.serial)), Size: c.serial}))
	}
	// The domains of a provider's arguments can be costly, so only this one is evaluated.
	domains := c.state.Definition("Domains").Body
	if record, ok := domains.(*tla.Record); ok {
		for _, field := range record.Fields {
			if field.Name == arg.Name {
				return c.state.Value(field.Value)
			}
		}
	}
	return value.Field(c.state.Value(domains), arg.Name)
}

// blobContents depends on the size alone, so a stand-in can make a blob from its handle.
func blobContents(size int64) []byte { return bytes.Repeat([]byte{'b'}, int(size)) }

// combinations yields every way to take one element from each set. It goes down from a random
// element or, as often, from the greatest, since faults gather at the edge of what is allowed.
func (c *chooser) combinations(sets []value.Value) iter.Seq[[]value.Value] {
	return func(yield func([]value.Value) bool) {
		if len(sets) == 0 {
			yield(nil)
			return
		}
		elements := value.Elements(sets[0])
		first := len(elements) - 1
		if first > 0 && (len(elements) < 10 || c.random.IntN(2) == 0) {
			first = c.random.IntN(len(elements))
		}
		for i := range elements {
			for rest := range c.combinations(sets[1:]) {
				if !yield(append([]value.Value{elements[(first-i+len(elements))%len(elements)]}, rest...)) {
					return
				}
			}
		}
	}
}
