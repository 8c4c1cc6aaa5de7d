package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestADeathEndsOnlyTheLifeThatItIsAbout(t *testing.T) {
	first := Tally{0, 0}.Born(1)
	news := first.Died(1)
	if first.Deaths(1) != 0 || news.Deaths(1) != 1 || news.Deaths(2) != 0 {
		t.Fatalf("a birth gives %v, and then a death %v", first, news)
	}
	if again := news.Died(1).Died(2); !slices.Equal(again, news) {
		t.Errorf("ending lives that have not begun turns %v into %v", news, again)
	}
	second := first.Born(1)
	if late, err := second.Merge(news); err != nil || !slices.Equal(late, second) || late.Died(1).Deaths(1) != 2 {
		t.Errorf("late news of the first death turns %v into %v, %v", second, late, err)
	}
}

func TestAGenerationThatCannotBeCountedIsRefused(t *testing.T) {
	for _, generation := range []int64{-1, 1 << 41, 1 << 62} {
		if tally, err := (Tally{0}).Replaced(1, generation); err == nil {
			t.Errorf("generation %d gives %v", generation, tally)
		}
	}
}

func TestOpenReadsFormat1AndRefusesTheRest(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":1,"tally":[3,2]}`:   "",
		`{"version":2,"tally":"other"}`: "has format 2",
		`{"version":1,"tally":[3,`:      "is damaged",
		``:                              "is damaged",
		`{"version":1,"tally":[3]}`:     "each of 2 nodes",
		`{"version":1,"tally":[3,-1]}`:  "each of 2 nodes",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "deaths.ledger"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		l, err := Open(dir, "deaths", 2)
		if err != nil {
			if want == "" || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", text, err, want)
			}
			continue
		}
		l.Close()
		if again, _ := l.Tally.Encode(); want != "" || string(again) != text {
			t.Errorf("%s: got %s, want %q", text, again, want)
		}
	}
}

func TestOpenFailsWhileALifeHoldsTheLedger(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits out the lock")
	}
	dir := t.TempDir()
	living, err := Open(dir, "deaths", 1)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir, "deaths", 1); err == nil || !strings.Contains(err.Error(), "still runs") {
		t.Errorf("got %v while it is held", err)
	}
	living.Close()
	next, err := Open(dir, "deaths", 1)
	if err != nil {
		t.Fatal(err)
	}
	next.Close()
}
