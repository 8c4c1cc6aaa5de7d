package driver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

const patience = time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(pluginv1.CookieKey) != "" {
		plug.Serve(ledgerProgram.Module())
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// host runs the ledger as a plugin process, and plays its partner.
type host struct {
	t      *testing.T
	ctx    context.Context
	module pluginv1.ModuleClient
	stream pluginv1.Module_RunClient
	kill   func()

	events []string // received, and not yet expected
	ready  bool
	report map[string]string
}

func startLedger(t *testing.T, dir string, settings map[string]string) *host {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	cmd := exec.CommandContext(ctx, os.Args[0])
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  plugin.HandshakeConfig{MagicCookieKey: pluginv1.CookieKey, MagicCookieValue: pluginv1.CookieValue},
		VersionedPlugins: map[int]plugin.PluginSet{pluginv1.Version: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              cmd, Logger: hclog.NewNullLogger(), Stderr: os.Stderr,
	})
	h := &host{t: t, ctx: ctx, kill: func() { cancel(); client.Kill() }}
	t.Cleanup(h.kill)
	protocol, err := client.Client()
	must(t, err)
	_ = os.Remove(client.ReattachConfig().Addr.String()) // once connected, so that a kill leaves no socket
	h.module = pluginv1.NewModuleClient(protocol.(*plugin.GRPCClient).Conn)
	h.stream, err = h.module.Run(ctx)
	must(t, err)
	must(t, h.stream.Send(&pluginv1.HostFrame{Start: &pluginv1.Start{
		Node: 1, Cluster: 1, Dir: dir, Settings: settings, Streams: []uint64{1}, Nodes: []*pluginv1.Addresses{{}}}}))
	return h
}

// send sends events, such as "Add 3", in one parcel.
func (h *host) send(texts ...string) {
	var events pluginv1.Events
	for _, text := range texts {
		event, n := &pluginv1.Event{}, &pluginv1.Argument_Integer{}
		_, err := fmt.Sscan(text, &event.Name, &n.Integer)
		must(h.t, err)
		event.Arguments = []*pluginv1.Argument{{Kind: n}}
		events.Events = append(events.Events, event)
	}
	encoded, err := proto.Marshal(&events)
	must(h.t, err)
	must(h.t, h.stream.Send(&pluginv1.HostFrame{Parcels: []*pluginv1.Parcel{{Stream: 1, Content: &pluginv1.Parcel_Events{Events: encoded}}}}))
}

// listen takes frames until done, or until the module ends.
func (h *host) listen(done func() bool) error {
	for !done() {
		frame, err := h.stream.Recv()
		if err != nil {
			return err
		}
		if h.ready = h.ready || frame.Ready; frame.Report != nil {
			h.report = frame.Report.Fields
		}
		for _, parcel := range frame.Parcels {
			var events pluginv1.Events
			must(h.t, proto.Unmarshal(parcel.GetEvents(), &events))
			for _, event := range events.Events {
				text := fmt.Sprint(event.Name, " ", event.Arguments[0].GetInteger())
				if parcel.Stream != 1 {
					text += fmt.Sprint(" on stream ", parcel.Stream)
				}
				h.events = append(h.events, text)
			}
		}
	}
	return nil
}

func (h *host) next() (event string) {
	h.t.Helper()
	must(h.t, h.listen(func() bool { return len(h.events) > 0 }))
	event, h.events = h.events[0], h.events[1:]
	return event
}

func (h *host) expect(events ...string) {
	h.t.Helper()
	for _, want := range events {
		if got := h.next(); got != want {
			h.t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func (h *host) end() error { return h.listen(func() bool { return false }) }
