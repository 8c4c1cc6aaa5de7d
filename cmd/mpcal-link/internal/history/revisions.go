package history

import "fmt"

// revisions covers the order between keys, which porcupine takes one at a time.
type revisions struct {
	latest event            // the answer with the highest revision
	made   map[int64]uint64 // a bit for the revision of each acknowledged change
}

// add takes an answer, and what was the latest when its call was sent.
func (r *revisions) add(e, before event) *Finding {
	if e.revision < before.revision || e.changed && e.revision == before.revision {
		return &Finding{Verdict: Linearizability, Message: fmt.Sprintf("a call missed what was answered before it was sent\n  first   %v\n  then    %v", before, e)}
	}
	if e.revision > r.latest.revision {
		r.latest = e
	}
	if !e.changed {
		return nil
	}
	if r.made == nil {
		r.made = map[int64]uint64{}
	}
	word, bit := e.revision>>6, uint64(1)<<(e.revision&63)
	if r.made[word]&bit != 0 {
		return &Finding{Verdict: Linearizability, Message: fmt.Sprintf("two writes were acknowledged with one revision\n  second  %v", e)}
	}
	r.made[word] |= bit
	return nil
}
