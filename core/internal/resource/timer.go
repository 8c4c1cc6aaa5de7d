package resource

import (
	"maps"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Timer reads as TRUE once a period has passed since it last did, or since it was written.
//
// With an index it is one timer for each, which is due when first read. With a second index, the
// subject, a timer is also due whenever that differs from the one that it last started with.
type Timer struct {
	period, jitter time.Duration
	backoff        time.Duration
	alarms         map[string]*alarm // by the encoding of the first index
	restarted      []restart
	key            []byte
	sweepAt        int // the number of alarms at which to look for spent ones
}

type alarm struct {
	due     time.Time
	subject value.Value
	extra   time.Duration // added to the period by backoff
}

type restart struct {
	alarm  *alarm
	before alarm
}

// NewTimer makes a timer that adds a random part of jitter to each period.
func NewTimer(period, jitter time.Duration) *Timer {
	return &Timer{period: period, jitter: jitter, alarms: map[string]*alarm{}}
}

// WithBackoff lets the period grow by up to backoff while a timer keeps expiring on one subject.
// New subjects shrink it only slowly, so that retries do not pile onto a system that is merely slow.
func (t *Timer) WithBackoff(backoff time.Duration) *Timer {
	t.backoff = backoff
	return t
}

func (t *Timer) find(s *machine.Step, at Index) *alarm {
	t.key = t.key[:0]
	if !at[0].Absent() {
		t.key = value.Encode(t.key, at[0])
	}
	a := t.alarms[string(t.key)]
	if a == nil {
		t.sweep(s)
		a = &alarm{}
		if at[0].Absent() {
			a.due = s.After(t.period, t.jitter)
		}
		t.alarms[string(t.key)] = a
	}
	return a
}

// sweep forgets the indexed alarms that are due, as a new one is too. So a spec may index by request.
func (t *Timer) sweep(s *machine.Step) {
	const slack = 64
	if len(t.alarms) > t.sweepAt {
		maps.DeleteFunc(t.alarms, func(_ string, a *alarm) bool { return s.Past(a.due) })
		t.sweepAt = 2*len(t.alarms) + slack
	}
}

func (t *Timer) Read(s *machine.Step, at Index) (value.Value, bool) {
	a := t.find(s, at)
	due := !a.subject.Absent() && !value.Equal(a.subject, at[1]) || s.Reached(a.due)
	if due {
		t.restart(s, a, at[1])
	}
	return value.Bool(due), true
}

func (t *Timer) Write(s *machine.Step, at Index, _ value.Value) bool {
	t.restart(s, t.find(s, at), at[1])
	return true
}

func (t *Timer) restart(s *machine.Step, a *alarm, subject value.Value) {
	t.restarted = append(t.restarted, restart{a, *a})
	if t.backoff > 0 {
		a.extra = t.nextExtra(s, a, subject)
	}
	a.due = s.After(t.period+a.extra, t.jitter)
	if !subject.Absent() {
		a.subject = value.Own(subject)
	}
	s.Touch(t)
}

func (t *Timer) nextExtra(s *machine.Step, a *alarm, subject value.Value) time.Duration {
	const fadeShare = 16
	if s.Past(a.due) && !a.subject.Absent() && value.Equal(a.subject, subject) {
		return min(a.extra+(t.period+a.extra)/2, t.backoff)
	}
	idle := max(s.After(0, 0).Sub(a.due), 0)
	return max(a.extra-a.extra/fadeShare-idle, 0)
}

func (t *Timer) Keep() { t.restarted = t.restarted[:0] }

func (t *Timer) Discard() {
	for i := len(t.restarted) - 1; i >= 0; i-- {
		*t.restarted[i].alarm = t.restarted[i].before
	}
	t.Keep()
}
