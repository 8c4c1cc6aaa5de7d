// Command mpcal-link checks MPCal modules, compiles them and links them into running systems.
package main

//go:generate go test -run TestTheCommandReferenceIsFresh . -update

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// badInput is the exit status for a mistake in a file or on the command line.
const badInput = 2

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

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	addCompletion()
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(badInput)
	}
}
