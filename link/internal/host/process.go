package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/link/internal/child"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/logs"
)

var hostPolicy = child.Policy{What: "the node's host", First: time.Second, Latest: 8 * time.Second, Tries: 3}

// ErrBreach matches the error of Keep if the monitor stopped a module.
var ErrBreach = errors.New("a module broke its contract")

type breachError string

func (e breachError) Error() string { return string(e) }
func (breachError) Unwrap() error   { return ErrBreach }

// Process is a node's host, as compose sees it.
type Process struct {
	Command []string // runs Main
	Config  Config
	Sockets map[string]*os.File
	Lock    *os.File
	Log     zerolog.Logger
	Hosts   health.Client // for telling the others of this one's death
	Apart   bool          // the other nodes are not this compose's, and go on when it stops

	parent witness
	lives  int
}

// Keep runs the host until ctx ends, starting it again when it dies. It fails if the node cannot run, or stop.
func (p *Process) Keep(ctx context.Context) error {
	log := p.Log.With().Int("node", p.Config.Node).Logger()
	// The witness is kept, since it may still be telling of a death under an earlier Keep.
	p.parent.config, p.parent.modules, p.parent.log = p.Config, p.Config.Plan.Modules, log
	p.parent.hosts = p.Hosts
	var hopeless bool
	err := hostPolicy.Keep(ctx, log, func() (child.Outcome, error) {
		outcome, err := p.live(ctx, log)
		if ctx.Err() == nil || p.Apart {
			p.parent.confirm(ctx)
		}
		hopeless = outcome == child.Hopeless
		return outcome, err
	})
	// A host that was killed just before ctx ended would have been started again, so that is no failure.
	if err != nil && (hopeless || ctx.Err() == nil) {
		return fmt.Errorf("node %d: %w", p.Config.Node, err)
	}
	return nil
}

// Wait follows Keep. It returns once the other nodes have heard of the host's last death, or soon after Keep's context ends.
func (p *Process) Wait() { p.parent.telling.Wait() }

func (p *Process) live(ctx context.Context, log zerolog.Logger) (child.Outcome, error) {
	cmd := exec.CommandContext(ctx, p.Command[0], p.Command[1:]...)
	// Relaying is a chain of short goroutines. On one thread each hands over to the next without waking another.
	threads := child.OneThread
	if p.Config.Plan.Fuse {
		threads = fmt.Sprint("GOMAXPROCS=", p.Config.Cores*len(p.Config.Plan.Modules))
	}
	cmd.Env = append(os.Environ(), threads)
	for _, key := range p.Config.Keys.All {
		cmd.ExtraFiles = append(cmd.ExtraFiles, p.Sockets[key])
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, p.Lock)
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = &said, logs.Forward(log, "node")
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return child.NeverStarted, err
	}
	cmd.Cancel = func() error {
		lifeline.Close()
		return cmd.Process.Signal(syscall.SIGCONT)
	}
	cmd.WaitDelay = stopLimit + 5*time.Second

	release, err := child.Tie(cmd, cmd.Start)
	defer release()
	if err == nil {
		config := p.Config
		config.Restarts = p.lives
		p.lives++
		_ = json.NewEncoder(lifeline).Encode(config) // if this fails the host has died, and Wait says how
		_ = cmd.Wait()
		err = errors.New(cmd.ProcessState.String())
	}
	switch verdict, started := strings.CutPrefix(said.String(), startedMark); {
	case started && strings.HasPrefix(verdict, breachMark):
		return child.Hopeless, breachError(verdict[len(breachMark):])
	case started && verdict != "":
		return child.Hopeless, errors.New(verdict)
	case ctx.Err() != nil:
		return child.Started, nil
	case started:
		return child.Started, err
	}
	return child.NeverStarted, err
}
