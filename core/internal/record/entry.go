// Package record is the file in which one module on one node logs what it does.
//
// The log holds what a step took from the world and what it left behind, and none of its choices: a reader
// must find a path through the spec that explains it. All the lives of the module follow each other in one file.
package record

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Entry is a *Start, *Step, *Closed, *Failed or Mark.
type Entry interface{ encode() value.Value }

// Start begins a life of the module.
type Start struct {
	Time        int64 // Unix nanoseconds
	Cluster     int64
	Node, Nodes int
	Sources     string  // Digest of the spec
	Constants   []Named // those that can be set
	Streams     []Named // the first of each port
	Initial     []Named // of each variable, log and map, and of each Sent and Taken
	Found       []Named // the Fingerprint of what each of them holds
	Processes   []Process
}

// Process is a process as it starts.
type Process struct {
	Instance string
	Self     value.Value
	Locals   []Named
}

// Named is the value of something with a name.
type Named struct {
	Name  string
	Value value.Value
}

// Step is a step that a process took.
type Step struct {
	Time      int64
	Process   int // an index into Start.Processes
	From, To  int // machine labels
	Resume    int // the label that its innermost call then returns to, or machine.Done
	Accesses  []Access
	Locals    []Named // those that it changed
	Variables []Named // the value.Difference of those that it wrote
}

// Access is a read or a write of a resource other than a variable.
type Access struct {
	Resource string
	Write    bool
	Index    []value.Value
	Value    value.Value
	Sender   int // of a message that was read from a link, or 0
}

// Closed says that a Close has been queued at a port, and which stream follows it.
type Closed struct {
	Port   string
	Stream int64
}

// Failed says that a step could not be evaluated, which ends the life.
type Failed struct {
	Time   int64
	Reason string
}

// Mark is a moment between steps. It is written before what it announces.
type Mark int

// The marks.
const (
	Commit  Mark = iota // the store is about to save all steps so far
	Release             // their outputs are about to leave
	Stop                // the module has stopped when asked, with all of it saved
)

// The first item of an encoded entry.
const (
	tagStart = iota
	tagStep
	tagClosed
	tagFailed
	tagMark
)

// Fingerprint stands for a value that may be too large to log.
func Fingerprint(v value.Value) value.Value { return value.Int(int64(value.Hash(v))) }

// Sent names the count of all that a node has written to a peer on a reliable link. It is stored as a variable is.
func Sent(link string, peer int) string {
	return fmt.Sprintf("the count of sends to %s[%d]", link, peer)
}

// Taken names the count of all that it has read from that peer.
func Taken(link string, peer int) string {
	return fmt.Sprintf("the count of reads of %s from node %d", link, peer)
}

func number(n int) value.Value { return value.Int(int64(n)) }

func encodeAll[T interface{ encode() value.Value }](list []T) value.Value {
	items := make([]value.Value, len(list))
	for i, item := range list {
		items[i] = item.encode()
	}
	return value.Tuple(items...)
}

func (n Named) encode() value.Value { return value.Tuple(value.String(n.Name), n.Value) }

func (p Process) encode() value.Value {
	return value.Tuple(value.String(p.Instance), p.Self, encodeAll(p.Locals))
}

func (a Access) encode() value.Value {
	return value.Tuple(value.String(a.Resource), value.Bool(a.Write), value.Tuple(a.Index...), a.Value, number(a.Sender))
}

func (s *Start) encode() value.Value {
	return value.Tuple(number(tagStart), value.Int(s.Time), value.Int(s.Cluster), number(s.Node), number(s.Nodes), value.String(s.Sources),
		encodeAll(s.Constants), encodeAll(s.Streams), encodeAll(s.Initial), encodeAll(s.Found), encodeAll(s.Processes))
}

func (s *Step) encode() value.Value {
	return value.Tuple(number(tagStep), value.Int(s.Time), number(s.Process), number(s.From), number(s.To), number(s.Resume),
		encodeAll(s.Accesses), encodeAll(s.Locals), encodeAll(s.Variables))
}

func (c *Closed) encode() value.Value {
	return value.Tuple(number(tagClosed), value.String(c.Port), value.Int(c.Stream))
}

func (f *Failed) encode() value.Value {
	return value.Tuple(number(tagFailed), value.Int(f.Time), value.String(f.Reason))
}

func (m Mark) encode() value.Value { return value.Tuple(number(tagMark), number(int(m))) }

// fields takes the items of a tuple in turn. It fails as values do.
type fields struct {
	tuple value.Value
	taken int64
}

func (f *fields) next() value.Value {
	f.taken++
	return f.tuple.At(value.Int(f.taken))
}

func (f *fields) number() int { return int(f.next().Int()) }

func decodeAll[T any](f *fields, decode func(*fields) T) (list []T) {
	for _, item := range value.Items(f.next()) {
		list = append(list, decode(&fields{tuple: item}))
	}
	return list
}

func (f *fields) named() []Named {
	return decodeAll(f, func(f *fields) Named { return Named{f.next().Text(), f.next()} })
}

func decodeProcess(f *fields) Process { return Process{f.next().Text(), f.next(), f.named()} }

func decodeAccess(f *fields) Access {
	return Access{f.next().Text(), f.next().Bool(), value.Items(f.next()), f.next(), f.number()}
}

func decode(tuple value.Value) Entry {
	switch f := (&fields{tuple: tuple}); f.number() {
	case tagStart:
		return &Start{f.next().Int(), f.next().Int(), f.number(), f.number(), f.next().Text(),
			f.named(), f.named(), f.named(), f.named(), decodeAll(f, decodeProcess)}
	case tagStep:
		return &Step{f.next().Int(), f.number(), f.number(), f.number(), f.number(), decodeAll(f, decodeAccess), f.named(), f.named()}
	case tagClosed:
		return &Closed{f.next().Text(), f.next().Int()}
	case tagFailed:
		return &Failed{f.next().Int(), f.next().Text()}
	case tagMark:
		return Mark(f.number())
	}
	value.Fail("it is of an unknown kind")
	return nil
}
