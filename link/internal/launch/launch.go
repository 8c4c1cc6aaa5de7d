// Package launch starts one plugin process through go-plugin, and ends it whatever state it is in.
//
// The library's own calls have no deadline and hang on a stopped process, so each runs under a timer
// that kills the process. A module that is built into this program may run in this process instead, behind the same calls.
package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/rs/zerolog"
	"google.golang.org/grpc"

	"github.com/mpcal-link/mpcal-link/internal/frames"
	"github.com/mpcal-link/mpcal-link/link/internal/child"
	"github.com/mpcal-link/mpcal-link/link/internal/logs"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

const (
	startLimit = 10 * time.Second
	exitLimit  = 2 * time.Second
)

// FirstInherited is the descriptor of the first of a child's extra files.
const FirstInherited = 3

// Plugin has shaken hands and described itself. Its module is not running yet.
type Plugin struct {
	pluginv1.ModuleClient
	Description *pluginv1.Description
	life
	backups pluginv1.BackupClient
}

// life is what a plugin runs in.
type life interface {
	// PID is the process's id.
	PID() int
	// Thaw resumes the plugin if a signal has stopped it.
	Thaw()
	// Kill ends the plugin at once. Close must still be called.
	Kill()
	// Close asks the plugin to exit, kills it if it does not, and waits until it is gone.
	Close()
	// Exit says how the plugin ended, after Close.
	Exit() error
}

type process struct {
	cmd     *exec.Cmd
	client  *plugin.Client
	kill    context.CancelFunc
	release func()
	socket  *frames.Socket
}

// Start runs a plugin, which inherits files from FirstInherited on. Its output goes to log.
func Start(ctx context.Context, command []string, files []*os.File, log zerolog.Logger) (*Plugin, error) {
	sockets, err := socketDir()
	if err != nil {
		return nil, err
	}
	// The one connection outlives its name, so that kill -9 leaves nothing behind.
	defer os.RemoveAll(sockets)

	socket, inherited, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer inherited.Close()
	alive, kill := context.WithCancel(context.Background())
	starting, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	defer context.AfterFunc(starting, kill)()

	p := &process{cmd: exec.CommandContext(alive, command[0], command[1:]...), kill: kill, socket: socket}
	p.cmd.Env = append(os.Environ(), plugin.EnvUnixSocketDir+"="+sockets)
	p.cmd.ExtraFiles = append(slices.Clip(files), inherited)
	var said firstLine
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  plugin.HandshakeConfig{MagicCookieKey: pluginv1.CookieKey, MagicCookieValue: pluginv1.CookieValue},
		VersionedPlugins: map[int]plugin.PluginSet{pluginv1.Version: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              p.cmd,
		SkipHostEnv:      true,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		Stderr:           io.MultiWriter(&said, logs.Forward(log, "module")),
		SyncStdout:       logs.Forward(log, "module"),
		SyncStderr:       logs.Forward(log, "module"),
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithStaticStreamWindowSize(pluginv1.Window),
			grpc.WithStaticConnWindowSize(pluginv1.Window),
			grpc.WithDisableRetry(),
		},
	})
	started := &Plugin{life: p}
	if p.release, err = child.Tie(p.cmd, func() error { return started.connect(starting, p.client) }); err == nil {
		if started.Description.TakesFrameSocket {
			started.ModuleClient = socketClient{started.ModuleClient, socket, uint32(FirstInherited + len(files))}
		}
		return started, nil
	}
	kill()
	p.Close()
	switch {
	case p.cmd.Process == nil:
		return nil, err
	case starting.Err() != nil:
		return nil, fmt.Errorf("it did not answer as a plugin within %v", startLimit)
	case spokenVersion(err) > pluginv1.Version:
		return nil, fmt.Errorf("it speaks version %d of the plugin protocol, and this mpcal-link speaks up to %d; use a newer one", spokenVersion(err), pluginv1.Version)
	case said.text != "":
		return nil, fmt.Errorf("it did not answer as a plugin, and said %q", said.text)
	}
	reason, _, _ := strings.Cut(err.Error(), "\n")
	return nil, fmt.Errorf("it did not answer as a plugin of protocol version %d (%s)", pluginv1.Version, strings.TrimRight(reason, ": "))
}

// spokenVersion finds the plugin's version in go-plugin's refusal, which has no type. It is 0 for any other error.
func spokenVersion(err error) (version int) {
	_, rest, _ := strings.Cut(err.Error(), "Plugin version: ")
	_, _ = fmt.Sscanf(rest, "%d", &version)
	return version
}

func (p *Plugin) connect(ctx context.Context, client *plugin.Client) error {
	protocol, err := client.Client()
	if err != nil {
		return err
	}
	conn := protocol.(*plugin.GRPCClient).Conn
	p.ModuleClient, p.backups = pluginv1.NewModuleClient(conn), pluginv1.NewBackupClient(conn)
	p.Description, err = p.Describe(ctx, &pluginv1.DescribeRequest{})
	return err
}

// socketDir makes a private folder whose path leaves room for a socket's name in the 104 bytes allowed.
func socketDir() (string, error) {
	parent := os.TempDir()
	if len(parent) > 56 {
		parent = "/tmp"
	}
	return os.MkdirTemp(parent, "mpcal-link")
}

func (p *process) PID() int { return p.cmd.Process.Pid }

func (p *process) Thaw() { _ = p.cmd.Process.Signal(syscall.SIGCONT) }

func (p *process) Kill() { p.kill() }

func (p *process) Close() {
	defer p.socket.Close()
	defer p.release()
	defer p.kill()
	defer time.AfterFunc(exitLimit, p.kill).Stop()
	p.client.Kill()
}

func (p *process) Exit() error { return errors.New(p.cmd.ProcessState.String()) }

// firstLine keeps the start of what a process says, which is the likeliest cause of a failed start.
type firstLine struct{ text string }

func (f *firstLine) Write(line []byte) (int, error) {
	if f.text == "" {
		f.text = strings.TrimSpace(string(line[:min(len(line), 200)]))
	}
	return len(line), nil
}
