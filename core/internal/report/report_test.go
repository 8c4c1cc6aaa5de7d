package report

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

func leaf(name, text string) search.Part { return search.Part{Name: name, Text: text} }

func composite(name, left, right string, parts ...search.Part) search.Part {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.Text)
	}
	return search.Part{Name: name, Text: left + strings.Join(texts, ", ") + right, Parts: parts}
}

func set(elements ...string) search.Part {
	var parts []search.Part
	for _, element := range elements {
		parts = append(parts, leaf("", element))
	}
	return composite("", "{", "}", parts...)
}

func sequence(items ...string) search.Part {
	var parts []search.Part
	for i, item := range items {
		parts = append(parts, leaf(fmt.Sprintf("[%d]", i+1), item))
	}
	return composite("", "<<", ">>", parts...)
}

func TestChangesGoDownToWhatDiffers(t *testing.T) {
	long := strings.Repeat("m", 50)
	nested := func(term string) search.Part {
		return composite("", "<<", ">>", leaf("[1]", long), composite("[2]", "[", "]", leaf(".term", term), leaf(".log", long)))
	}
	for _, c := range []struct {
		before, after search.Part
		want          []string
	}{
		{nested("1"), nested("1"), nil},
		{nested("1"), nested("2"), []string{"v[2].term = 2"}},
		{set("1"), set("1", "2"), []string{"v = {1, 2}"}},
		{set(long, "1"), set(long, "2"), []string{"v gains 2", "v loses 1"}},
		{set(long), set(), []string{"v = {}"}},
		{sequence(long), sequence(long, "7"), []string{"v[2] = 7"}},
		{sequence(long, "7"), sequence(long), []string{"v[2] is gone"}},
		{sequence("0", long+"a", long+"b"), sequence(long+"a", long+"b"), []string{"v = <<" + long + "a, " + long + "b>>"}},
		{set(long), sequence(long), []string{"v = <<" + long + ">>"}},
	} {
		if got := changes("v", c.before, c.after); !slices.Equal(got, c.want) {
			t.Errorf("%s to %s: got %q, want %q", c.before.Text, c.after.Text, got, c.want)
		}
	}
}

const awkward = "50% <a> & ]]>\n::warning::x \x1b[2J"

func TestUsersTextStaysText(t *testing.T) {
	r := Report{{Verdict: search.Assertion, Target: `m"<`, Config: "a,b:c.cfg", Problems: []Note{{Place{"a,b.tla", 3, 4}, awkward}}}}
	var annotations, junit strings.Builder
	if err := r.WriteAnnotations(&annotations); err != nil {
		t.Fatal(err)
	}
	want := "::error file=a%2Cb.tla,line=3,col=4,title=a%2Cb%3Ac.cfg%3A assertion::50%25 <a> & ]]>%0A::warning::x \ufffd[2J\n"
	if annotations.String() != want {
		t.Errorf("got %q, want %q", &annotations, want)
	}
	if err := r.WriteJUnit(&junit); err != nil {
		t.Fatal(err)
	}
	var parsed struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(junit.String()), &parsed); err != nil {
		t.Fatal(err)
	}
	if parsed.Suite.Name != `m"<` || parsed.Suite.Failures != 1 || parsed.Suite.Cases[0].Failure.Text != r[0].String() {
		t.Errorf("got %s", &junit)
	}
	if strings.Contains(r[0].String(), "\x1b") {
		t.Errorf("an escape reaches the terminal in %q", r[0])
	}
}

func TestTheWorstResultDecides(t *testing.T) {
	r := Report{{Verdict: search.Incomplete, Excused: true}}
	for _, verdict := range []search.Verdict{search.OK, search.Incomplete, Contract, search.Error} {
		r = append(r, &Result{Verdict: verdict, Distinct: 2}, &Result{Verdict: search.OK})
		for range 2 {
			if got := r.Overall(); got.Verdict != verdict || got.Distinct != uint64(len(r)-1) {
				t.Errorf("got %+v, want %s", got, verdict)
			}
			slices.Reverse(r)
		}
	}
}
