// Package dashboard is the read-only page on a node's http listener.
//
// The server writes the whole page each time, so html/template is the only path for a module's text. The script just
// fetches it again, and works out rates from the counts in two copies. So a node that no one watches pays nothing.
package dashboard

import (
	_ "embed"
	"html/template"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/internal/look"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	assets = look.With(style, script)
	policy = assets.Policy() + "; connect-src 'self'; frame-ancestors 'none'"
	page   = template.Must(template.New("page").Funcs(template.FuncMap{
		"count":    func(n uint64) string { return humanize.Comma(int64(n)) },
		"position": func(n *int64) string { return humanize.Comma(*n) },
		"size":     humanize.IBytes,
	}).Parse(markup))
)

// View is what a node knows at one moment.
type View struct {
	health.Node
	At           time.Time
	TLS          bool
	Nodes        []health.Node // all, this one included; one that does not answer has no PID
	Links        []Link
	Certificates map[string]core.Evidence // by the name of a module or link
	Keys         []Key
}

// Link is one link of the node, and what has crossed it since the host started.
type Link struct {
	Name               string
	Provided, Required string // contracts
	Assurance          string
	Events             map[string]uint64
	Bytes              uint64
}

// Key is a TLS certificate.
type Key struct {
	Use    string
	Expiry time.Time
}

// ServingNodes counts the nodes that serve.
func (v View) ServingNodes() (count int) {
	for _, node := range v.Nodes {
		if node.Serving {
			count++
		}
	}
	return count
}

// Write answers a request for the page.
func (v View) Write(w http.ResponseWriter) {
	for name, value := range map[string]string{
		"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy,
		"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store",
	} {
		w.Header().Set(name, value)
	}
	_ = page.Execute(w, struct { // it fails only if the reader has gone
		View
		look.Assets
	}{v, assets})
}
