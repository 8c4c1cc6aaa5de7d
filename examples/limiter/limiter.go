// Package limiter is a rate limiter, whose test model-checks this very code.
package limiter

import "slices"

// window is the age, in ticks, past which a message no longer counts.
const window = 10

// Limiter lets through at most Limit messages in a window.
type Limiter struct {
	Limit int
	ages  []int
}

// Send reports whether a message may go now, and counts it if so.
func (l *Limiter) Send() bool {
	if len(l.ages) >= l.Limit {
		return false
	}
	l.ages = append(l.ages, 0)
	return true
}

// Tick ages every message, and forgets those that have left the window.
func (l *Limiter) Tick() {
	for i := range l.ages {
		l.ages[i]++
	}
	l.ages = slices.DeleteFunc(l.ages, func(age int) bool { return age > window })
}
