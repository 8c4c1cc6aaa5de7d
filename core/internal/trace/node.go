package trace

import (
	"context"
	"errors"
	"math"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// node replays the log of one module on one node.
type node struct {
	*module
	id     int
	dir    string
	length int64
	lives  []life

	next func() (record.Entry, error, bool)
	owed int // how many more entries must fit; those beyond are there only as causes

	entry    record.Entry // the next start, step or failure; nil at the end
	time     int64
	number   int   // of that step, over all lives
	received int   // how many of its accesses have been looked for among others' writes
	refused  error // why one of those can never be found

	begun, taken int // lives, and steps of the last
	running      *running
	streams      map[string]*streams // by port
	channels     map[string][]value.Value
	files        map[fileKey]value.Value
}

// open prepares to replay. Only the entries up to settled are sure to have their causes in the other logs.
func (n *node) open(ctx context.Context, settled int64) error {
	if n.owed = math.MaxInt; settled != n.length {
		n.owed = 0
		for _, err := range record.Read(n.dir, settled) {
			if err != nil {
				return err
			}
			n.owed++
		}
	}
	return n.survey(ctx)
}

func (n *node) due() bool { return n.owed >= 0 }

func (n *node) advance() error {
	for n.received, n.refused = 0, nil; ; {
		var err error
		n.entry, err, _ = n.next()
		n.owed--
		switch entry := n.entry.(type) {
		case record.Mark:
			continue
		case *record.Closed:
			if s := n.streams[entry.Port]; s != nil {
				s.coming = append(s.coming, entry.Stream)
			}
			continue
		case *record.Start:
			n.time = entry.Time
		case *record.Step:
			n.time, n.number = entry.Time, n.number+1
		case *record.Failed:
			n.time = entry.Time
		}
		return err
	}
}

// lasting reports whether the next step outlives any crash that follows it.
func (n *node) lasting() bool { return n.taken < n.lives[n.begun-1].lasting }

// take passes on what the next entry wrote, and if asked says why it does not fit.
func (n *node) take(judge bool) error {
	switch entry := n.entry.(type) {
	case *record.Start:
		n.begun, n.taken = n.begun+1, 0
		if err := value.Catch(func() { n.reconnect(entry) }); err != nil || !judge {
			return err
		}
		n.starts++
		return value.Catch(func() { n.judgeStart(entry) })
	case *record.Step:
		defer func() { n.taken++ }()
		if err := errors.Join(n.refused, value.Catch(func() { n.send(entry) })); err != nil || !judge {
			return err
		}
		return value.Catch(func() { n.judgeStep(entry) })
	}
	return errors.New("the module failed: " + n.entry.(*record.Failed).Reason)
}

func (n *node) judgeStart(start *record.Start) {
	l := n.lives[n.begun-1]
	if l.wrong != nil {
		value.Fail("%v", l.wrong)
	}
	n.running = begin(n.module, start, l.stored)
	for _, p := range n.ports {
		if p.view == nil {
			p.view = newView(p.Contract, n.module, n.running.in.Direct)
		}
		if n.begun > 1 {
			p.view.Happen(n.id, contract.CloseRecord)
		}
	}
}

func (n *node) judgeStep(step *record.Step) {
	n.running.take(step)
	for _, access := range step.Accesses {
		if p := n.ports[access.Resource]; p == nil {
			n.useLocally(access)
		} else if n.lasting() {
			p.view.Happen(n.id, access.Value)
			p.events++
		}
	}
	n.steps++
}
