package bench

import (
	"slices"
	"time"
)

// A Failover follows both systems through a leader's and then a follower's death, under workload A.
type Failover struct {
	Nodes       int      `json:"nodes"`
	Clients     int      `json:"clients"`
	Composition Timeline `json:"composition"`
	Peer        Timeline `json:"peer"`
}

func (f Failover) sides() [2]Timeline { return [2]Timeline{f.Composition, f.Peer} }

// A Timeline is one system's run.
type Timeline struct {
	Name         string    `json:"name"`
	StepSeconds  float64   `json:"step_seconds"`
	OpsPerSecond []float64 `json:"ops_per_second_by_step"`
	Phases       []Phase   `json:"phases"`
	Errors       int       `json:"errors"`
}

// A Phase lasts from the start or a death until the next death or the end.
type Phase struct {
	Killed       string  `json:"killed,omitempty"` // "leader" or "follower"
	StartSeconds float64 `json:"start_seconds"`
	OpsPerSecond float64 `json:"ops_per_second"`
	LongestPause float64 `json:"longest_pause_ms"` // in which no operation succeeded
}

type death struct {
	role string
	at   time.Duration
}

// newTimeline takes the answers in ascending order.
func newTimeline(answers []time.Duration, deaths []death, end, step time.Duration) Timeline {
	between := func(from, to time.Duration) []time.Duration {
		first, _ := slices.BinarySearch(answers, from)
		last, _ := slices.BinarySearch(answers, to)
		return answers[first:last]
	}
	t := Timeline{StepSeconds: step.Seconds()}
	for from := time.Duration(0); from+step <= end; from += step {
		t.OpsPerSecond = append(t.OpsPerSecond, float64(len(between(from, from+step)))/step.Seconds())
	}
	bounds := slices.Concat([]death{{}}, deaths, []death{{at: end}})
	for i, from := range bounds[:len(bounds)-1] {
		to := bounds[i+1].at
		inPhase := between(from.at, to)
		longest, last := time.Duration(0), from.at
		for _, at := range inPhase {
			longest, last = max(longest, at-last), at
		}
		t.Phases = append(t.Phases, Phase{
			Killed: from.role, StartSeconds: from.at.Seconds(),
			OpsPerSecond: float64(len(inPhase)) / (to - from.at).Seconds(), LongestPause: millis(max(longest, to-last)),
		})
	}
	return t
}
