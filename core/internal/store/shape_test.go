package store

import (
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func TestAnEditedSpecOpensOnlyDataOfItsShape(t *testing.T) {
	dir, entry, ballot := t.TempDir(), value.NewShape("cmd", "term"), value.NewShape("round")
	open := func(initial, unwritten value.Value, records ...string) error {
		s, err := Open(impatient, dir, zerolog.Nop())
		must(t, err)
		defer s.Close()
		return value.Catch(func() {
			vote, log := s.Variable("vote", initial), s.Log("log")
			s.Variable("unwritten", unwritten)
			if err := s.CheckRecords(records); err != nil {
				value.Fail("%v", err)
			}
			assign(vote, ballot.Record(value.Int(3)))
			assign(log, value.Append(log.Value(), value.Tuple(entry.Record(value.True, value.Int(1)))))
			must(t, s.Commit())
		})
	}
	zero := ballot.Record(value.Int(0))
	must(t, open(zero, value.True, "cmd, term", "from, to", "round"))
	must(t, open(ballot.Record(value.Int(1)), value.Int(0), "cmd, term", "from, hops, to", "round"))

	wantError(t, open(value.Int(0), value.True, "cmd, term", "round"), "vote was stored by a spec in which it starts as [round |-> 1], and now it starts as 0")
	wantError(t, open(ballot.Record(value.String("")), value.True, "cmd, term", "round"), "vote was stored by a spec")
	wantError(t, open(zero, value.True, "cmd, size, term", "round"), "log holds records with the fields [cmd, term], which the spec no longer makes")
	must(t, open(zero, value.True, "cmd, term", "round"))
}
