package link_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/mpcal-link/mpcal-link/internal/browser"
)

func TestThePageFollowsTheCluster(t *testing.T) {
	t.Parallel()
	tab := browser.Start(t)
	c := compose(t, t.TempDir(), "up+down", "--nodes", "2")
	nodes := c.status().Nodes
	home := "http://" + nodes[0].HTTP + "/"
	sees := func(selector, want string) {
		t.Helper()
		tab.Await(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|") === %q`, selector, want))
	}

	response, err := web.Get(home)
	must(t, err)
	response.Body.Close()
	policy := response.Header.Get("Content-Security-Policy")
	contains(t, policy, "default-src 'none'", "script-src 'sha256-", "frame-ancestors 'none'")
	equal(t, strings.Contains(policy, "unsafe"), false)
	response, err = web.Post(home, "text/plain", nil)
	must(t, err)
	response.Body.Close()
	equal(t, response.StatusCode, http.StatusMethodNotAllowed)

	tab.Quietly(func() {
		tab.Open(home)
		sees("#nodes .light", "serving|serving")
		sees("#modules td:first-child", "up|down")
		sees(".link p", "up.out=down.in Wire version 1 tested-only")

		// What follows arrives with no reload, and the link that has the keyboard's focus keeps it.
		tab.Press(kb.Tab)
		evil := `</td></main><img src=x onerror=alert(1)><script>alert(2)</script>"'&amp;{{.}}` + strings.Repeat("w", 150)
		for _, node := range nodes {
			equal(t, tell(node.Up, "/report?role="+url.QueryEscape(evil)), "")
		}
		equal(t, tell(nodes[0].Up, "/send?count=30"), "")
		sees("[data-counter$=Tell] + dd", "30 in all")
		eventually(t, "the page shows a rate", func() bool {
			return tell(nodes[0].Up, "/send?count=1") == "" && tab.Holds(`parseFloat(document.querySelector("[data-counter$=Tell]").textContent) > 0`)
		})
		sees("#nodes .role", evil+"|"+evil)
		sees("#modules bdi", evil)
		equal(t, tab.Holds(`document.images.length === 0 && document.scripts.length === 1 && document.documentElement.scrollWidth <= innerWidth`), true)
		tab.Shoot("live-hostile")

		defer c.mark("up+down/node2/down/sick")()
		tab.Press(kb.Enter)
		sees("h1", "up+down, node 2")
		sees(".verdict:not([hidden]) pre", "down: it feels sick")
	})

	signal(t, nodes[0].PID, syscall.SIGSTOP)
	tab.Open("http://" + nodes[1].HTTP + "/")
	signal(t, nodes[0].PID, syscall.SIGCONT)
	equal(t, strings.Join(tab.Texts("#nodes .light"), "|"), "no answer|serving")
	c.interrupt()
	sees("#silence:not([hidden]) strong", "no answer from this node")
	tab.Shoot("live-silent")
}
