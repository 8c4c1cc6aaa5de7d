// Command mpcal-link checks MPCal modules, compiles them and links them into running systems.
package main

//go:generate go test -run TestTheCommandReferenceIsFresh . -update

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

var root = &cobra.Command{
	Use:   "mpcal-link",
	Short: "Check MPCal modules, compile them, and link them into running systems",
	Example: `  mpcal-link compose raft+kv
  mpcal-link new tally && mpcal-link check ./tally`,
	Version:       version(),
	SilenceUsage:  true,
	SilenceErrors: true,
}

// exitStatus ends a command that has already printed its result.
type exitStatus int

const (
	failed     exitStatus = 1 // something is violated or refused, or no node answers
	badInput   exitStatus = 2 // a mistake in a file or on the command line
	incomplete exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func statusOf(verdict string) error {
	switch verdict {
	case "ok":
		return nil
	case "error":
		return badInput
	case "incomplete":
		return incomplete
	}
	return failed
}

// interruptible returns a context that ends at Ctrl-C, SIGTERM or one of more. A second signal ends the process at once.
func interruptible(command *cobra.Command, more ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(command.Context(), append(more, os.Interrupt, syscall.SIGTERM)...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func main() {
	addCompletion()
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.As(err, new(notRunning)) {
		os.Exit(int(failed))
	}
	os.Exit(int(badInput))
}
