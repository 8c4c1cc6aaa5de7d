package resource_test

import (
	"math/rand/v2"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func TestEveryKindOfVariableActsAsAPlainOne(t *testing.T) {
	disk, err := store.Open(t.Context(), t.TempDir(), zerolog.Nop())
	must(t, err)
	defer disk.Close()
	changeLog := func(log value.Value, n int64) value.Value {
		return value.Append(value.SubSeq(log, 1, value.Len(log)-n%5/3), value.Int(n))
	}
	changeMap := func(m value.Value, n int64) value.Value {
		key := value.Int(n % 50).String()
		return value.MapPut(value.MapDeleteRange(m, value.Range{Lo: key, Hi: key + "5"}), value.String(key), value.Int(n))
	}
	notified := 0
	stored := func(cell store.Cell) *resource.Variable {
		return resource.NewVariable("v", 1, cell, func() { notified++ })
	}
	for name, kind := range map[string]struct {
		variable *resource.Variable
		change   func(value.Value, int64) value.Value
		notifies int
	}{
		"shared":   {resource.NewShared("v", 1, value.EmptySeq), changeLog, 0},
		"variable": {stored(disk.Variable("variable", value.EmptySeq)), changeLog, 1},
		"log":      {stored(disk.Log("log")), changeLog, 1},
		"map":      {stored(disk.Map("map")), changeMap, 1},
	} {
		r, steps, want := rand.New(rand.NewPCG(1, 0)), newRig(t, 1), value.EmptySeq
		for i := range 200 {
			changes, next := []int64{r.Int64(), r.Int64(), r.Int64()}[:r.IntN(4)], want
			notified = 0
			wantNotified := 0
			if steps.step(func(s *machine.Step) bool {
				for _, n := range changes {
					current, _ := kind.variable.Read(s, at(1))
					kind.variable.Write(s, at(1), kind.change(current, n))
					next = kind.change(next, n)
				}
				current, _ := kind.variable.Read(s, at())
				return kind.variable.Write(s, at(), current) && i%3 != 0
			}) {
				want, wantNotified = next, min(len(changes), kind.notifies)
			}
			if i%40 == 0 {
				must(t, disk.Commit())
			}
			if got, _ := steps.read(kind.variable, at(1)); !value.Equal(got, want) || notified != wantNotified {
				t.Fatalf("%s, step %d: holds %s and asked for %d syncs, want %s and %d", name, i, got, notified, want, wantNotified)
			}
		}
		steps.wantWriteToFail(kind.variable, at(2), want, "node 1 cannot reach v[2]")
	}
}
