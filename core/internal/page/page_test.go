package page_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/internal/browser"
)

// evil is the string in Hostile.tla, as TLA+ writes it, and evilFolder is where a copy of that file is.
const (
	evil       = `"</script><img src=x onerror=alert(1)><!--\"&amp;\\N{{.}}"`
	evilFolder = `<img src=x onerror=alert(3)>"'&lt;\`
)

func enterSpecs(t *testing.T) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "specs.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range archive.Files {
		if strings.HasPrefix(file.Name, "Hostile.") {
			archive.Files[i].Name = evilFolder + "/" + file.Name
		}
	}
	t.Chdir(t.TempDir())
	if err := txtar.Write(archive, "."); err != nil {
		t.Fatal(err)
	}
}

// reader is someone with the page of a check in front of them.
type reader struct {
	*browser.Tab
	t *testing.T
}

func (r reader) check(options core.CheckOptions, targets ...string) {
	r.t.Helper()
	options.HTML, options.Workers = true, 1
	var page bytes.Buffer
	path := filepath.Join(r.t.TempDir(), "page.html")
	if err := core.Check(r.t.Context(), options, targets...).WriteHTML(&page); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, page.Bytes(), 0o666); err != nil {
		r.t.Fatal(err)
	}
	r.Open((&url.URL{Scheme: "file", Path: path}).String())
}

func (r reader) sees(selector string, want ...string) {
	r.t.Helper()
	if got := r.Texts(selector); !slices.Equal(got, want) {
		r.t.Errorf("%s is %q, want %q", selector, got, want)
	}
}

func (r reader) finds(selector, part string) {
	r.t.Helper()
	if got := strings.Join(r.Texts(selector), "\n"); !strings.Contains(got, part) {
		r.t.Errorf("%s is %q, which lacks %q", selector, got, part)
	}
}

func (r reader) hasInView(selector, box string) {
	r.t.Helper()
	if !r.Holds(fmt.Sprintf(`((a, b) => a.height && a.top >= b.top && a.bottom <= Math.min(b.bottom, innerHeight))(
		...[%q, %q].map(s => document.querySelector(s).getBoundingClientRect()))`, selector, box)) {
		r.t.Errorf("%s is out of view", selector)
	}
}

func TestPages(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	r := reader{browser.Start(t), t}
	enterSpecs(t)
	r.Quietly(func() {
		for _, read := range []func(reader){plainTLA, liveness, assertion, longTrace, module, refusedLinks, severalResults, hostileText} {
			read(r)
		}
	})
}

func plainTLA(r reader) {
	r.check(core.CheckOptions{}, "Commit.tla")
	r.sees("#word", "invariant")
	r.sees("#heads .lane", "Commit", "ann", "bob")
	r.sees(".arrow.taken", "Prepare(to = ann)", "Yes(from = ann)")
	r.sees(".arrow.untaken", "Prepare(to = bob)")
	r.sees("mark")
	r.Press(kb.ArrowLeft + kb.ArrowRight + kb.ArrowDown)
	r.sees("#heading", "Vote(ann)")
	r.sees("mark", `"yes"`, `[from |-> ann, type |-> "Yes"]`)
	r.sees("del", `[to |-> ann, type |-> "Prepare"]`)
	r.sees("#state .message", "Commit → ann: Prepare(to = ann)", "ann → Commit: Yes(from = ann)")
	r.finds("#source .current", "Vote(v) ==\n    /\\ [type")
	r.sees("#place", "Commit.tla:9")
	r.Shoot("tla")
	r.Press(kb.ArrowUp + "n")
	r.sees("#heading", "Decide")
	r.Press(kb.End + kb.ArrowRight)
	r.sees("#heading", "invariant: Unanimous")
	r.finds("#source .current", "Unanimous ==")
	r.finds("#state", `outcome = "commit"`)
	r.Click("#back")
	r.sees("#count", "State 4 of 4")
	r.Press(kb.Home)
	r.finds("#state", `outcome = "open"`)
}

func liveness(r reader) {
	r.check(core.CheckOptions{}, "Retry.tla")
	r.sees("#heads .lane", "server", "client(1)") // a procedure has no lane of its own
	r.sees(".arrow.taken", "Get(key = 7)", `"busy"`)
	r.Press(kb.End + kb.ArrowLeft)
	r.sees("#count", "Back to state 2, and round for ever")
	r.sees("#heading", "client(1): wait")
	r.hasInView(".loop path", "#scroller")
	r.Shoot("liveness")
	r.Press("l")
	r.sees("#count", "State 2 of 5")

	r.check(core.CheckOptions{}, "Idle.tla")
	r.Press("j")
	r.finds("#heading", "state 1 lasts for ever")
}

func assertion(r reader) {
	r.check(core.CheckOptions{Constants: []string{"Patient=FALSE"}}, "Retry.tla")
	r.sees(".row.failure .middle", "wait", "assertion")
	r.sees(".arrow.untaken", `"busy"`)
	r.Press(kb.End)
	r.sees("#source .current", "        assert Patient;")
}

func longTrace(r reader) {
	r.check(core.CheckOptions{}, "Long.tla")
	r.Press(strings.Repeat(kb.PageDown, 9))
	r.sees("#count", "State 91 of 101")
	r.sees("mark", "90", `[cmd |-> "put", term |-> 89]`)
	r.hasInView(".row.current", "#scroller")
	r.hasInView("#heads", "#scroller")
	r.hasInView(".parts mark", "#state")
	if r.Holds(`document.documentElement.scrollWidth > innerWidth || (e => e.scrollWidth > e.clientWidth)(document.getElementById("state"))`) {
		r.t.Error("a long value makes the page wider than the window")
	}
	r.Shoot("long")

	r.check(core.CheckOptions{Constants: []string{"Steps=2010"}}, "Long.tla")
	r.sees("#heading", "after 11 steps that the page leaves out")
	r.Press(kb.End + "k")
	r.sees("#count", "State 2011 of 2011")
}

func module(r reader) {
	r.check(core.CheckOptions{Models: []string{"quick"}}, "ticket")
	r.sees("#word", "contract")
	r.sees(".row.fault .middle", "ticket loses its data")
	r.sees(".arrow.taken", "Want", "Issue(number = 1)", "Want")
	r.sees(".arrow.forbidden", "Issue(number = 1)")
	r.Press(kb.End)
	r.sees("#source .current", `    /\ number > last`)
	r.Shoot("breach")

	r.check(core.CheckOptions{Models: []string{"heard"}}, "ticket")
	r.sees("#heads .node", "node 1", "node 2")
	r.sees("#heads .lane", "desk(1)", "up", "audit(2)")
	r.Press(kb.End + "k")
	r.sees("#state .message", "desk(1) → audit(2): Issued(number = 2)")
}

func refusedLinks(r reader) {
	options := core.CheckOptions{Models: []string{"quick"}, Resolve: func(string) (*core.Composition, error) {
		var c core.Composition
		for _, folder := range []string{"ticket", "queue"} {
			description, err := core.Describe(folder)
			if err != nil {
				return nil, err
			}
			c.Add(description, folder, "")
		}
		c.Join(0, 0, 1, 0)
		return &c, nil
	}}
	r.check(options, "ticket+queue")
	r.Press("[" + kb.End)
	r.sees("#name", "check fit of ticket+queue")
	r.sees("#heads .lane", "queue", "ticket")
	r.sees("#state .message.forbidden", "ticket → queue: Issue(number = 2) (not allowed)")
	r.finds("#source .current", "number = 1")
	r.Shoot("fit")

	// The ends now agree, on a contract that is broken once two events cross in the queues.
	text, err := os.ReadFile("queue/Tickets.tla")
	if err != nil {
		r.t.Fatal(err)
	}
	text = bytes.Replace(text, []byte(`n \in wanted /\ number = 1 /\ wanted' = wanted \ {n}`), []byte(`n \notin wanted /\ UNCHANGED wanted`), 1)
	for _, folder := range []string{"ticket", "queue"} {
		if err := os.WriteFile(folder+"/Tickets.tla", text, 0o666); err != nil {
			r.t.Fatal(err)
		}
	}
	r.check(options, "ticket+queue")
	r.Press("[" + kb.End)
	r.sees("#name", "check link of ticket+queue")
	r.sees("#state .message.forbidden", "ticket → queue: Issue(number = 1) (not allowed)")
	r.Shoot("link")
}

func severalResults(r reader) {
	r.check(core.CheckOptions{}, "Fine.tla", "Commit.tla", "Broken.tla")
	r.sees("option", "ok: Fine.cfg", "invariant: Commit.cfg", "error: Broken.cfg")
	r.sees("#word", "invariant")
	r.Press("]")
	r.finds("#message", "Broken.tla:2:9")
	r.Press("]" + kb.ArrowRight)
	r.sees("#word", "ok")
	r.sees("main:not([hidden])")
	r.Shoot("pass")
}

func hostileText(r reader) {
	r.check(core.CheckOptions{}, evilFolder+"/Hostile.tla")
	r.finds("#name", evilFolder)
	r.finds("head title", evilFolder)
	r.finds("#message", "</script><img src=x onerror=alert(1)><!--")
	r.Press(kb.ArrowRight)
	r.sees("#heading", "sender("+evil+"): send")
	r.finds("mark", evil)
	r.finds(".arrow", evil)
	r.finds("#place", evilFolder)
	r.finds("#source .current", "</script><script>alert(2)</script>")
	r.Shoot("hostile")
	if !r.Holds(`document.images.length === 0 && document.scripts.length === 2`) {
		r.t.Error("a spec's text became markup")
	}
}

func TestGraphvizShowsHostileTextAsItIs(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil && os.Getenv("MPCAL_LINK_REQUIRE_ETCD") != "1" {
		t.Skip("Graphviz's dot is not on PATH")
	}
	enterSpecs(t)
	var graph bytes.Buffer
	if err := core.Check(t.Context(), core.CheckOptions{Dot: true, Workers: 1}, evilFolder+"/Hostile.tla").WriteDot(&graph); err != nil {
		t.Fatal(err)
	}
	dot := exec.CommandContext(t.Context(), "dot", "-Tjson")
	dot.Stdin = &graph
	drawn, err := dot.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, drawn)
	}
	// Each piece of text that Graphviz draws is a JSON string, in which it escapes slashes too.
	for _, text := range []string{"box = <<" + evil + ">>", "sender(" + evil + "): send", evilFolder + "/Hostile.cfg: assertion"} {
		if want := `"text": ` + strings.ReplaceAll(fmt.Sprintf("%q", text), "/", `\/`); !bytes.Contains(drawn, []byte(want)) {
			t.Errorf("Graphviz does not draw %s:\n%s", want, drawn)
		}
	}
}
