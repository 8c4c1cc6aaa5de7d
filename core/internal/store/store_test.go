package store

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// cells is an open store with one part of each kind.
type cells struct {
	*Store
	variable   Cell
	log, table Bulk
}

// impatient is a context that has ended.
var impatient = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func openCells(dir string) (*cells, error) {
	s, err := Open(impatient, dir, zerolog.Nop())
	if err != nil {
		return nil, err
	}
	// The names are prefixes of each other, as their keys must not be.
	return &cells{s, s.Variable("p", value.Int(0)), s.Log("p1"), s.Map("p12")}, nil
}

func mustOpen(t testing.TB, dir string) *cells {
	t.Helper()
	c, err := openCells(dir)
	must(t, err)
	return c
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scaled makes a short run do a third of the work.
func scaled(count int) int {
	if testing.Short() {
		return count / 3
	}
	return count
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func assign(cell Cell, v value.Value) { cell.Set(cell.Prepare(v)) }

func (c *cells) state() state { return state{c.variable.Value(), c.log.Value(), c.table.Value()} }

func (c *cells) assign(s state) {
	assign(c.variable, s.variable)
	assign(c.log, s.log)
	assign(c.table, s.table)
}

// state is what the cells hold, as views or as values in memory.
type state struct{ variable, log, table value.Value }

var initial = state{value.Int(0), value.EmptySeq, value.EmptySeq}

func (s state) whole() value.Value { return value.Tuple(s.variable, s.log, s.table) }

func randomKey(r *rand.Rand) (key string) {
	for range r.IntN(4) {
		key += string([]byte{"\x00ab\xff"[r.IntN(4)]})
	}
	return key
}

func randomRange(r *rand.Rand) value.Range {
	lo := randomKey(r)
	return value.Range{Lo: lo, Hi: []string{lo + "\x00", lo + "\x00", lo + "b", randomKey(r)}[r.IntN(4)]}
}

// step returns the state after a step, which depends only on the seed and on the state before.
func (s state) step(seed uint64) state {
	r := rand.New(rand.NewPCG(seed, 1))
	s.variable = value.Int(s.variable.Int() + 1)
	for range 1 + r.IntN(4) {
		item := value.Int(r.Int64())
		switch op := r.IntN(200); {
		case op == 0:
			s.table = value.Single(value.String(randomKey(r)), item)
		case op == 1:
			s.log = value.Tuple(item)
		case op == 2:
			large := value.String(strings.Repeat(item.String(), 20_000)) // goes to Badger's value log
			s.table = value.MapPut(s.table, value.String(randomKey(r)), large)
		case op <= 4:
			for i := range int64(tailEntries) {
				s.log = value.Append(s.log, value.Int(i))
			}
		case op <= 6:
			s.log = value.SubSeq(s.log, 1, r.Int64N(value.Len(s.log)+1))
		case op <= 8:
			s.log = value.SubSeq(s.log, 1+r.Int64N(value.Len(s.log)+1), value.Len(s.log))
		case op < 16:
			s.log = value.SubSeq(s.log, 1+r.Int64N(4), value.Len(s.log)-r.Int64N(2))
		case op < 30:
			s.log = value.SubSeq(s.log, 1, value.Len(s.log)-r.Int64N(4))
		case op < 80:
			s.log = value.Append(s.log, item)
		case op < 110:
			s.table = value.MapDeleteRange(s.table, randomRange(r))
		default:
			s.table = value.MapPut(s.table, value.String(randomKey(r)), item)
		}
	}
	return s
}

// sample reads a few parts of a state, as a step would.
func (s state) sample(seed uint64) value.Value {
	r := rand.New(rand.NewPCG(seed, 2))
	length, key := value.Len(s.log), value.String(randomKey(r))
	from := 1 + r.Int64N(length+1)
	return value.Tuple(s.variable, value.Int(length), value.SubSeq(s.log, from, min(length, from+2)),
		value.Bool(value.InDomain(key, s.table)), value.MapRange(s.table, randomRange(r), r.Int64N(3)),
		value.Int(value.MapCount(s.table, randomRange(r))))
}

func TestCellsMatchValuesInMemoryThroughCommitsAndReopening(t *testing.T) {
	for seed := range uint64(scaled(6)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
			c, want, committed := mustOpen(t, dir), initial, initial
			defer func() { must(t, c.Close()) }()
			for i := range 600 {
				seed := r.Uint64()
				c.assign(c.state().step(seed))
				want = want.step(seed)
				switch luck := r.IntN(100); {
				case luck == 0:
					must(t, c.Close())
					c, want = mustOpen(t, dir), committed
					if got := c.state().whole(); !value.Equal(got, want.whole()) {
						t.Fatalf("step %d: reopened as %s, want %s", i, got.Brief(), want.whole().Brief())
					}
				case c.Unsaved() <= 0:
					t.Fatalf("step %d: %d bytes are unsaved after a write", i, c.Unsaved())
				case luck < 20:
					must(t, c.Commit())
					committed = want
				}
				if got, want := c.state().sample(seed), want.sample(seed); !value.Equal(got, want) {
					t.Fatalf("step %d: read %s, want %s", i, got.Brief(), want.Brief())
				}
			}
		})
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func (c *cells) storedKeys(t *testing.T) (count int64) {
	must(t, c.db.scanStored(dataPrefix+"p1", value.Range{}, false, func(string, []byte) bool { count++; return true }))
	return count
}

func TestCompactingALogRewritesNothingAndFreesItsStart(t *testing.T) {
	const length = 3000
	dir := t.TempDir()
	c := mustOpen(t, dir)
	defer func() { must(t, c.Close()) }()
	assign(c.log, value.Tuple(value.Elements(value.Interval(1, length))...))
	must(t, c.Commit())
	first := int64(1)
	for _, count := range []int64{1, 2000, 5} {
		log := c.log.Value()
		assign(c.log, value.SubSeq(log, count+1, value.Len(log)))
		if first += count; c.Unsaved() != 1 {
			t.Errorf("dropping %d entries leaves %d bytes to write", count, c.Unsaved())
		}
		must(t, c.Commit())
		must(t, c.Close())
		c = mustOpen(t, dir)
		if got := c.log.Value(); !value.Equal(got, value.Tuple(value.Elements(value.Interval(first, length))...)) {
			t.Fatalf("the log from %d reopens as %s", first, got.Brief())
		}
		eventually(t, "its start is freed", func() bool { return c.storedKeys(t) == length-first+1 })
	}
}

func TestOneStepMayCopyACellAndChangeIt(t *testing.T) {
	c := mustOpen(t, t.TempDir())
	defer c.Close()
	other := c.Log("other")
	assign(c.log, value.Tuple(value.True))
	cleared, copied, saved := c.log.Prepare(value.EmptySeq), other.Prepare(c.log.Value()), c.variable.Prepare(c.log.Value())
	c.log.Set(cleared)
	other.Set(copied)
	c.variable.Set(saved)
	must(t, c.Commit())
	if got := value.Tuple(c.log.Value(), other.Value(), c.variable.Value()).String(); got != "<<<<>>, <<TRUE>>, <<TRUE>>>>" {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeStoredIsRefusedInTheStep(t *testing.T) {
	c := mustOpen(t, t.TempDir())
	defer c.Close()
	huge := value.String(strings.Repeat("x", maxValueBytes))
	for _, refused := range []struct {
		cell Cell
		v    value.Value
		want string
	}{
		{c.variable, huge, "cannot store a value of"},
		{c.variable, value.Nat, "cannot list the elements of Nat"},
		{c.log, value.Tuple(huge), "cannot store a value of"},
		{c.log, value.True, "expected a sequence"},
		{c.table, value.Single(value.String("k"), huge), "cannot store a value of"},
		{c.table, value.Single(value.SubSeq(huge, 1, maxKeyBytes), value.True), "cannot store a key of 65000 bytes"},
		{c.table, value.Tuple(value.True), "expected a map with strings as keys"},
	} {
		wantError(t, value.Catch(func() { refused.cell.Prepare(refused.v) }), refused.want)
	}
}

func TestTheLargestKeysAndValuesAreKept(t *testing.T) {
	dir, text := t.TempDir(), value.String(strings.Repeat("x", maxValueBytes-8))
	c := mustOpen(t, dir)
	key, tooLong := value.SubSeq(text, 1, int64(c.table.(*orderedMap).longestKey())), text.Text()[:2*maxKeyBytes]
	table := value.MapDeleteRange(c.table.Value(), value.Range{Lo: tooLong, Hi: tooLong + "\x00"})
	c.assign(state{text, value.Tuple(text), value.MapPut(table, key, value.True)})
	must(t, c.Commit())
	must(t, c.Close())
	c = mustOpen(t, dir)
	defer c.Close()
	want := state{text, value.Tuple(text), value.Single(key, value.True)}
	if !value.Equal(c.state().whole(), want.whole()) || value.InDomain(value.String(tooLong), c.table.Value()) {
		t.Error("they came back changed")
	}
}

func TestAStoreThatThisBuildCannotUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	c := mustOpen(t, dir)
	must(t, c.Commit())
	_, err := Open(impatient, dir, zerolog.Nop())
	wantError(t, err, "Another process is using")
	must(t, c.Close())

	s, err := Open(impatient, dir, zerolog.Nop())
	must(t, err)
	s.Variable("p", value.Int(1))
	wantError(t, value.Catch(func() { s.Map("p1") }), "p1 is stored as a log, and the module wants a map")
	wantError(t, s.CheckClaimed(), `holds ["p1" "p12"], which this build of the module does not use`)
	if stored, err := s.db.get(formatKey); string(stored) != "2" {
		t.Errorf("the format is %q, %v", stored, err)
	}
	must(t, s.db.commit(batch{{kind: setKey, key: formatKey, contents: []byte("3")}}))
	must(t, s.db.checkpoint())
	must(t, s.Close())

	_, err = Open(impatient, dir, zerolog.Nop())
	wantError(t, err, `it has format "3", and this version reads format 2`)
}

func TestANearlyFullDiskIsAnErrorAndLosesNothing(t *testing.T) {
	dir, usual := t.TempDir(), reserve
	t.Cleanup(func() { reserve = usual })
	c := mustOpen(t, dir)
	assign(c.variable, value.Int(1))
	must(t, c.Commit())

	reserve = math.MaxInt64 / 2
	wantError(t, c.db.checkpoint(), "the disk is nearly full")
	assign(c.variable, value.Int(2))
	wantError(t, c.Commit(), "the disk is nearly full")
	must(t, c.Close())
	_, err := openCells(dir)
	wantError(t, err, "the disk is nearly full")

	reserve = usual
	c = mustOpen(t, dir)
	defer c.Close()
	if got := c.variable.Value(); got != value.Int(1) {
		t.Errorf("got %s, want 1", got)
	}
}
