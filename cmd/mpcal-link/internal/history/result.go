package history

import "time"

// The verdicts of a Finding.
const (
	Linearizability = "linearizability"
	Durability      = "durability" // the final read differs from what was acknowledged
	Incomplete      = "incomplete"
)

// A Finding is why a run does not pass.
type Finding struct {
	Verdict, Message string
	Picture          string // porcupine's page of one key's history, or ""
}

// Tick is the length of time that one of Result.Timeline counts.
const Tick = 250 * time.Millisecond

// minSilence is the shortest that is kept.
const minSilence = 100 * time.Millisecond

// Counts are of calls. A write is any put, delete or swap.
type Counts struct {
	Reads      int `json:"reads"`
	Writes     int `json:"writes"`
	Unanswered int `json:"unanswered"`
}

// A Silence is a time in which no node acknowledged a write, between two that were.
type Silence struct{ From, To time.Duration }

// Result is what the clients saw. Times count from History.Began.
type Result struct {
	Finding  *Finding
	Finished bool
	Keys     int
	Total    Counts
	Timeline []Counts
	Silences []Silence

	lastWrite time.Duration
}

func (r *Result) count(e event) {
	tick := int(e.answered / Tick)
	for len(r.Timeline) <= tick {
		r.Timeline = append(r.Timeline, Counts{})
	}
	one := Counts{Unanswered: 1}
	if e.known && e.verb == read {
		one = Counts{Reads: 1}
	} else if e.known {
		one = Counts{Writes: 1}
		if r.lastWrite > 0 && e.answered-r.lastWrite >= minSilence {
			r.Silences = append(r.Silences, Silence{r.lastWrite, e.answered})
		}
		r.lastWrite = max(r.lastWrite, e.answered)
	}
	r.Total.Add(one)
	r.Timeline[tick].Add(one)
}

// Add adds more to c.
func (c *Counts) Add(more Counts) {
	c.Reads += more.Reads
	c.Writes += more.Writes
	c.Unanswered += more.Unanswered
}
