package layout

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

const sample = `name = "orders"

[[node]]
id = 2
store = "db2.example:2379"
http = "[2001:db8::2]:2381"

[[node]] # the first to be bought
id = 1
store = "db1.example:2379"
http = "db1.example:2381"
`

func read(t *testing.T, text string) (*File, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("c.toml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile("c.toml", Keys{All: []string{"store", HTTP}})
}

func TestFileReadsHoweverItWasSaved(t *testing.T) {
	windows := strings.ReplaceAll(sample, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{sample, windows, "\ufeff" + sample, wide, strings.ReplaceAll(sample, "\n", "\n\t")} {
		f, err := read(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if f.Name != "orders" || f.Count() != 2 || f.nodes[0].entries["store"].text != "db1.example:2379" {
			t.Errorf("%q was read as %+v", text, f)
		}
	}
}

func TestOnlyAModulesLaterClientListenersMayBeLeftOut(t *testing.T) {
	serving := func(name string, listeners ...string) plan.Module {
		description := &pluginv1.Description{Name: name}
		for _, listener := range listeners {
			description.Listeners = append(description.Listeners, &pluginv1.Listener{Name: listener, Clients: true})
		}
		return plan.Module{Description: description}
	}
	keys, err := KeysOf(&plan.Plan{Modules: []plan.Module{serving("a"), serving("b", "store", "cache"), serving("c", "queue")}})
	if err != nil || !slices.Equal(keys.Optional, []string{"cache"}) {
		t.Fatalf("got %+v (%v), want cache alone to be optional", keys, err)
	}
}

func TestMistakesHavePositions(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`name = "orders"`, ``, `c.toml:1:1: the cluster needs a name`},
		{`"orders"`, `7`, `c.toml:1:1: name must be a string`},
		{`"orders"`, `"café"`, `c.toml:1:1: name must be a string of ASCII letters`},
		{`name =`, `title =`, `c.toml:1:1: unknown key title`},
		{`"orders"`, `orders`, `c.toml:1:8: `},
		{`[[node]] #`, `[[nodes]] #`, `c.toml:8:3: unknown table nodes`},
		{`id = 2`, ``, `c.toml:3:3: this node has no id`},
		{`id = 2`, `id = 3`, `c.toml:4:1: id must be an integer from 1 to 2`},
		{`id = 2`, `id = "2"`, `c.toml:4:1: id must be an integer`},
		{`id = 2`, `id = 1`, `c.toml:9:1: id 1 is already taken, at c.toml:4:1`},
		{`id = 2`, "id = 2\nid = 2", `c.toml:5:1: key id is already defined`},
		{`store = "db1`, `  stor = "db1`, `c.toml:10:3: unknown key stor; did you mean store? (a node of this composition has id, store, http)`},
		{`name =`, `Name =`, `c.toml:1:1: unknown key Name; did you mean name?`},
		{`id = 2`, "id =\u00a02", `c.toml:4:5: unexpected character U+00A0`},
		{`store = "db1`, `# "db1`, `c.toml:8:3: node 1 lacks store = "HOST:PORT"`},
		{`"db1.example:2379"`, `"http://db1:2379"`, `c.toml:10:1: store must be a string of the form "HOST:PORT"`},
		{`"db1.example:2379"`, `"db1;ls:2379"`, `c.toml:10:1: store must be a string of the form "HOST:PORT"`},
		{`"db1.example:2379"`, `2379`, `c.toml:10:1: store must be a string`},
		{`db1.example:2379`, `db1.example:0`, `c.toml:10:1: the port of store must be from 1 to 65535`},
		{`db1.example:2379`, `0.0.0.0:2379`, `c.toml:10:1: store must be an address that other machines can dial`},
		{`db1.example:2379`, `db2.example:2379`, `c.toml:10:1: db2.example:2379 is already taken, at c.toml:5:1`},
		{sample, `name = "orders"`, `c.toml:1:1: the cluster has no [[node]]`},
		{sample, sample + strings.Repeat("[[node]]\n", 8), `c.toml:19:3: a cluster has at most 9 nodes`},
	} {
		if _, err := read(t, strings.Replace(sample, c.old, c.new, 1)); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("with %s for %s: got %v, want %s", c.new, c.old, err, c.want)
		}
	}
}
