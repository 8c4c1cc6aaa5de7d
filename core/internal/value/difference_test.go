package value

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestEqualRelativesAgreesWithEqual(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	seq, m := EmptySeq, EmptySeq
	for i := range 500 {
		seq, m = Append(seq, Int(int64(i%2))), MapPut(m, String(fmt.Sprint(i)), Int(int64(i%2)))
	}
	changes := []func() Value{
		func() Value { return Except(seq, Int(1+random.Int64N(500)), Int(0)) },
		func() Value { cut := random.Int64N(500); return Concat(SubSeq(seq, cut+1, 500), SubSeq(seq, 1, cut)) },
		func() Value { return MapPut(m, String(fmt.Sprint(random.IntN(600))), Int(0)) },
	}
	answers := map[bool]int{}
	for range 3000 {
		a, b := changes[random.IntN(3)](), changes[random.IntN(3)]()
		if answers[Equal(a, b)]++; EqualRelatives(a, b) != Equal(a, b) {
			t.Fatalf("they disagree on %s and %s", a, b)
		}
	}
	if answers[true] < 100 || answers[false] < 100 {
		t.Errorf("the answers were %v", answers)
	}
}
