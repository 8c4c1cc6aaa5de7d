package store

import (
	"io"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var cellKinds = map[string]string{"p": "variable", "p1": "log", "p12": "map"}

func load(t *testing.T, dir string, dump io.Reader) error {
	t.Helper()
	s, err := Open(impatient, dir, zerolog.Nop())
	must(t, err)
	defer func() { must(t, s.Close()) }()
	return s.Load(dump, cellKinds)
}

func TestADumpHoldsItsMomentWhileTheStoreGoesOn(t *testing.T) {
	c, want := mustOpen(t, t.TempDir()), initial
	advance := func(first uint64) {
		for seed := first; seed < first+150; seed++ {
			want = want.step(seed)
			c.assign(c.state().step(seed))
		}
		must(t, c.Commit())
	}
	advance(0)
	// The key comes first, and is more than a dump buffers or a load writes at a time.
	want.table = value.MapPut(want.table, value.String(""), value.String(strings.Repeat("v", loadBytes+1)))
	want.log = value.Append(want.log, value.True)
	c.assign(want)
	c.Variable("private", value.False).Set(value.True)
	must(t, c.Commit())
	saved := want
	dump, err := c.Dump(func(name string) bool { return name != "private" })
	must(t, err)
	unread, err := c.Dump(func(string) bool { return true })
	must(t, err)
	advance(1000)

	dir := t.TempDir()
	must(t, load(t, dir, dump))
	loaded := mustOpen(t, dir)
	defer loaded.Close()
	if must(t, loaded.CheckClaimed()); !value.Equal(loaded.state().whole(), saved.whole()) {
		t.Errorf("loaded %s, want %s", loaded.state().whole().Brief(), saved.whole().Brief())
	}
	must(t, c.Close())
	_, err = io.ReadAll(unread)
	wantError(t, err, "the module has stopped")
}

func TestLoadRefusesWhatNoDumpHolds(t *testing.T) {
	const variable = "P\x01p\x08variable"
	for dump, why := range map[string]string{
		"P\x01p\x03log":                    `the log "p", which this build`,
		"E\x00\x01\x01":                    "out of place",
		variable + "E\x01k\x01\x01":        "out of place",
		variable + "E\x00\x01\x63":         "a value of p",
		variable + "E\x00":                 "ends within a record",
		variable + "E\x00\xff\xff\xff\x7f": "the limit is",
	} {
		wantError(t, load(t, t.TempDir(), strings.NewReader(dump)), why)
	}
}
