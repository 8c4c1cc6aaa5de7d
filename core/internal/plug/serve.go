package plug

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Where the kernel does not end a plugin with its host, these do.
const (
	unclaimedLimit = 30 * time.Second // for a host to call Run
	orphanLimit    = 2 * time.Second  // for a module to return once its host is gone
)

// Serve runs a module as this process's plugin, and returns when the host is done with it.
func Serve(module Module) {
	if os.Getenv(pluginv1.CookieKey) != pluginv1.CookieValue {
		fmt.Fprintf(os.Stderr, "this is the plugin of the module %s; name it in a composition: mpcal-link compose --help\n", module.Name)
		os.Exit(2)
	}
	s := &process{
		// Made before go-plugin swaps os.Stderr, so that lines written just before a crash reach the host.
		server:    newServer(module, os.Stderr),
		unclaimed: time.AfterFunc(unclaimedLimit, func() { os.Exit(1) }),
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  plugin.HandshakeConfig{MagicCookieKey: pluginv1.CookieKey, MagicCookieValue: pluginv1.CookieValue},
		VersionedPlugins: map[int]plugin.PluginSet{pluginv1.Version: {"module": s}},
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Error, DisableTime: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.MaxRecvMsgSize(pluginv1.MaxFrame),
				grpc.StaticStreamWindowSize(pluginv1.Window),
				grpc.StaticConnWindowSize(pluginv1.Window))...)
		},
	})
}

// process is a server that has a process to itself, and ends it when the host is gone.
type process struct {
	plugin.NetRPCUnsupportedPlugin
	*server
	unclaimed *time.Timer
}

func (p *process) GRPCServer(_ *plugin.GRPCBroker, registry *grpc.Server) error {
	pluginv1.RegisterModuleServer(registry, p)
	pluginv1.RegisterBackupServer(registry, p)
	return nil
}

func (p *process) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}

func (p *process) Run(host pluginv1.Module_RunServer) error {
	p.unclaimed.Stop()
	// The handler stays for good, so that a SIGTERM after the host's own request does not cut the closing short.
	terminated, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer context.AfterFunc(host.Context(), func() { time.AfterFunc(orphanLimit, func() { os.Exit(1) }) })()
	err := p.runUntil(terminated, host)
	if host.Context().Err() != nil {
		os.Exit(1)
	}
	return err
}
