package value

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOrderEqualityHashAndEncodingAgree(t *testing.T) {
	seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		var plains []plain
		var values []Value
		for range 40 {
			p := randomPlain(r, r.IntN(4))
			plains, values = append(plains, p, p), append(values, p.build(r), p.build(r))
		}
		var encodings [][]byte
		for _, v := range values {
			encodings = append(encodings, Encode(nil, v))
		}
		for i, a := range values {
			for j, b := range values {
				want := comparePlain(plains[i], plains[j])
				order, equal := Compare(a, b), Equal(a, b)
				sameBytes, sameHash := bytes.Equal(encodings[i], encodings[j]), Hash(a) == Hash(b)
				if same := want == 0; order != want || equal != same || sameBytes != same || sameHash != same {
					t.Fatalf("%s and %s are in order %d, but Compare = %d, Equal = %t, same encoding %t, same hash %t",
						a, b, want, order, equal, sameBytes, sameHash)
				}
			}
		}
	})
}

func TestDecodeUndoesEncode(t *testing.T) {
	seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		for range 100 {
			v := randomPlain(r, 3).build(r)
			encoded := Encode(nil, v)
			if Size(v) != len(encoded) {
				t.Fatalf("Size(%s) = %d, and it takes %d bytes", v, Size(v), len(encoded))
			}
			back, err := Decode(encoded)
			clear(encoded)
			if err != nil || !Equal(back, v) {
				t.Fatalf("%s came back as %s, %v", v, back, err)
			}
		}
	})
}

// These bytes are on users' disks.
func TestTheEncodingNeverChanges(t *testing.T) {
	for want, v := range map[string]Value{
		"00":                             False,
		"01":                             True,
		"0203":                           Int(-2),
		"02d804":                         Int(300),
		"03026869":                       String("hi"),
		"04016d":                         Model("m"),
		"050202020204":                   Interval(1, 2),
		"0600":                           EmptySeq,
		"06020100":                       Tuple(True, False),
		"07040501020001":                 Single(Int(0), True),
		"07080502030161030162020203017a": NewShape("b", "a").Record(String("z"), Int(1)),
	} {
		if got := hex.EncodeToString(Encode(nil, v)); got != want {
			t.Errorf("%s is encoded as %s, want %s", v, got, want)
		}
	}
}

func TestDamagedBytesAreAnErrorOrSomeValue(t *testing.T) {
	seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		for range 300 {
			encoded := Encode(nil, randomPlain(r, 2).build(r))
			for _, broken := range [][]byte{encoded[:r.IntN(len(encoded))], append(bytes.Clone(encoded), 0)} {
				if v, err := Decode(broken); !errors.Is(err, ErrDamaged) {
					t.Fatalf("%x, made from %x, gave %s, %v", broken, encoded, v, err)
				}
			}
			encoded[r.IntN(len(encoded))] = byte(pick(r, r.IntN(9), r.IntN(256)))
			if v, err := Decode(encoded); err == nil {
				if back, err := Decode(Encode(nil, v)); err != nil || !Equal(back, v) {
					t.Fatalf("%x gave the unsound value %s", encoded, v)
				}
			}
		}
	})
	if _, err := Decode(bytes.Repeat([]byte{tagSequence, 1}, 10*maxDepth)); !errors.Is(err, ErrDamaged) {
		t.Errorf("endless nesting gave %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		f.Add(Encode(nil, randomPlain(r, 3).build(r)))
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		v, err := Decode(encoded)
		if err != nil {
			return
		}
		again := Encode(nil, v)
		if back, err := Decode(again); err != nil || !Equal(back, v) || Hash(back) != Hash(v) || Size(v) != len(again) {
			t.Fatalf("%s came back as %s (%v)", v, back, err)
		}
	})
}

func TestArithmeticIsExactOrAnError(t *testing.T) {
	floorDiv := func(z, a, b *big.Int) *big.Int {
		if b.Sign() == 0 {
			return nil
		}
		quotient := new(big.Rat).SetFrac(a, b)
		return z.Div(quotient.Num(), quotient.Denom())
	}
	mod := func(z, a, b *big.Int) *big.Int {
		if b.Sign() <= 0 {
			return nil
		}
		return z.Mod(a, b)
	}
	pow := func(z, a, b *big.Int) *big.Int {
		if b.Sign() < 0 || a.Sign() == 0 && b.Sign() == 0 || a.BitLen() > 1 && b.Int64() > 64 {
			return nil
		}
		return z.Exp(a, b, nil)
	}
	edges := []int64{0, 1, -1, 2, -2, 3, -7, 62, 63, 64, 1 << 31, -1 << 32, 3037000500, math.MaxInt64 - 1, math.MaxInt64, math.MinInt64}
	for name, op := range map[string]struct {
		ours  func(a, b int64) int64
		exact func(z, a, b *big.Int) *big.Int
	}{"+": {Add, (*big.Int).Add}, "-": {Sub, (*big.Int).Sub}, "*": {Mul, (*big.Int).Mul}, `\div`: {Div, floorDiv}, "%": {Mod, mod}, "^": {Pow, pow}} {
		for _, a := range edges {
			for _, b := range edges {
				var got int64
				err := Catch(func() { got = op.ours(a, b) })
				want := op.exact(new(big.Int), big.NewInt(a), big.NewInt(b))
				if defined := want != nil && want.IsInt64(); defined != (err == nil) || defined && got != want.Int64() {
					t.Errorf("%d %s %d = %d, %v; want %v", a, name, b, got, err, want)
				}
			}
		}
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	for want, mistake := range map[string]func(){
		`cannot compare 1 with "1"`:               func() { Eq(Int(1), String("1")) },
		"expected an integer, found TRUE":         func() { True.Int() },
		"3 is not in the domain of <<1, 2>>":      func() { Tuple(Int(1), Int(2)).At(Int(3)) },
		`"b" is not in the domain of [a |-> {}]`:  func() { Field(NewShape("a").Record(EmptySet), "b") },
		"expected a sequence, found (0 :> 1)":     func() { Len(Single(Int(0), Int(1))) },
		"an empty sequence has no Head":           func() { Head(EmptySeq) },
		"outside a sequence of length 0":          func() { SubSeq(EmptySeq, 1, 1) },
		"cannot list the elements of Nat":         func() { Encode(nil, Nat) },
		"cannot list the elements of SUBSET (1..": func() { Elements(Powerset(Interval(1, 40))) },
		"cannot tell whether":                     func() { IsFinite(Minus(Nat, Integers)) },
		"expected a map with strings as keys":     func() { MapCount(Tuple(True), Range{}) },
	} {
		if err := Catch(mistake); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
