package link

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/link/internal/host"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

func TestOnlyTLSOrAFlagLetsAListenerBeyondLoopback(t *testing.T) {
	files := TLS{Cert: "c", Key: "k", CA: "a"}
	listeners := []*pluginv1.Listener{{Name: "store", Clients: true}, {Name: "gossip", Datagrams: true}}
	keys, err := layout.KeysOf(&plan.Plan{Modules: []plan.Module{{Description: &pluginv1.Description{Name: "m", Listeners: listeners}}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		key         string
		options     Options
		refusal     string
		unprotected int
	}{
		{"store", Options{}, "pass --cert-file and --key-file, or on a private network --allow-plaintext", 0},
		{"store", Options{PeerTLS: files, AllowUDP: true}, "--allow-plaintext", 0},
		{"store", Options{ClientTLS: files}, "", 0},
		{"store", Options{AllowPlaintext: true}, "", 1},
		{"http", Options{}, "pass --peer-cert-file", 0},
		{"http", Options{PeerTLS: files}, "", 0},
		{"m-gossip", Options{PeerTLS: files, ClientTLS: files, AllowPlaintext: true}, "--allow-udp", 0},
		{"m-gossip", Options{PeerTLS: files, AllowUDP: true}, "", 1},
	} {
		test.options.Node = 1
		c := &cluster{options: test.options, config: host.Config{Keys: keys}, layout: &layout.Layout{Nodes: []layout.Addresses{{}}, Exposed: []string{test.key}}}
		err := c.checkExposure()
		if (err == nil) != (test.refusal == "") || !strings.Contains(fmt.Sprint(err), test.refusal) || len(c.unprotected) != test.unprotected {
			t.Errorf("%s with %+v: got %v and %d warnings, want %q and %d", test.key, test.options, err, len(c.unprotected), test.refusal, test.unprotected)
		}
	}
}

func TestAPluginFromBeforeTLSIsNotRunWithIt(t *testing.T) {
	c := &cluster{options: Options{ClientTLS: TLS{Cert: "c", Key: "k"}}}
	c.config.Plan.Modules = []plan.Module{{Description: &pluginv1.Description{Name: "old"}}}
	if err := c.checkTLS(); !strings.Contains(fmt.Sprint(err), "the plugin of old would listen without TLS") {
		t.Errorf("got %v", err)
	}
}
