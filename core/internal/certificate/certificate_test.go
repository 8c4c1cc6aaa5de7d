package certificate

import (
	"maps"
	"os"
	"strings"
	"testing"
)

func TestACertificateVouchesOnlyForItsSubjectAndChecker(t *testing.T) {
	subject := Module("dial", "abc")
	for what, change := range map[string]func(*Certificate){
		"nothing":     func(*Certificate) {},
		"the source":  func(c *Certificate) { c.Source = "abd" },
		"the checker": func(c *Certificate) { c.Checker++ },
		"the macros":  func(c *Certificate) { c.Library = maps.Clone(c.Library); c.Library["stock/tla"] = "other" },
		"the format":  func(c *Certificate) { c.Version++ },
		"the checks":  func(c *Certificate) { c.Checks = nil },
	} {
		// Another checker would have written a true checksum.
		c := New(subject, Hashes{"Dial.tla": "123"}, []Check{{Model: "quick", Nodes: 2}})
		change(c)
		c.Checksum = ""
		c.Checksum = digest(c)
		if got := c.vouchesFor(subject); got != (what == "nothing") {
			t.Errorf("with %s changed, vouchesFor is %v", what, got)
		}
	}
}

func TestAFileThatIsCutShortOrAlteredVouchesForNothing(t *testing.T) {
	subject, folder := Module("dial", "abc"), t.TempDir()
	c := New(subject, Hashes{"Dial.tla": "123"}, []Check{{Model: "quick", Nodes: 2}})
	add := func(want int) string {
		t.Helper()
		path, err := (&Store{Folder: folder}).Add(c)
		if found := (&Store{Folder: folder}).Find(subject); err != nil || len(found) != want {
			t.Fatalf("found %d, want %d: %v", len(found), want, err)
		}
		return path
	}
	if err := os.Truncate(add(1), 100); err != nil || len((&Store{Folder: folder}).Find(subject)) != 0 {
		t.Fatalf("half a file was taken for a certificate: %v", err)
	}
	c.Checks[0].Nodes = 5
	add(0)
}

func TestWhyACertificateIsVoid(t *testing.T) {
	subject, checks := Module("dial", "new"), []Check{{Method: "exhaustive"}}
	altered, older := New(subject, nil, checks), New(subject, nil, checks)
	altered.Checker--
	older.Checker, older.Checksum = checkerVersion-1, ""
	older.Checksum = digest(older)
	for want, held := range map[string][]*Certificate{
		"":                                      {nil, New(subject, nil, checks), New(Module("other", "old"), nil, checks)},
		"has been altered":                      {altered},
		"is of another text":                    {New(Module("dial", "old"), nil, checks)},
		"is from another version of mpcal-link": {older},
	} {
		if got := (&Store{held: held}).WhyVoid(subject); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// firstFormat was written by the first version, and every later one must read it.
func firstFormat(t testing.TB) string {
	text, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheFirstFormatIsReadAndANewerOneRefused(t *testing.T) {
	var s Store
	if err := s.Read(firstFormat(t)); err != nil || len(s.held) != 1 || len(s.held[0].Checks) != 5 {
		t.Fatalf("read %v: %v", s.held, err)
	}
	// Its checksum must still hold, or it would count as altered.
	if why := s.WhyVoid(Module("sets", "other")); why != "is of another text" {
		t.Errorf("it %s", why)
	}
	newer := strings.NewReplacer(`"version": 1`, `"version": 2`, `"checker": 1`, `"checker": "2.0"`).Replace(firstFormat(t))
	if err := s.Read(newer); err == nil || !strings.Contains(err.Error(), "certificate of format 2") {
		t.Errorf("a newer one gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(firstFormat(f))
	f.Add(`[null, {"kind": "module", "name": "dial", "checks": [{}]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var s Store
		subject := Module("dial", "abc")
		if s.Read(text) == nil && len(s.Find(subject)) > 0 {
			t.Errorf("it vouches for what was never checked; WhyVoid says %q", s.WhyVoid(subject))
		}
		s.WhyVoid(subject)
	})
}
