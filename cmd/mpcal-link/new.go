package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/scaffold"
	"github.com/mpcal-link/mpcal-link/internal/shell"
)

func init() {
	var module scaffold.Module
	command := &cobra.Command{
		Use:   "new FOLDER",
		Short: "Write a small working module to start from",
		Long: `Write a small working module to start from: a spec, a manifest, models, a test and a CI workflow.

It is a replicated counter that requires TotalOrder, or with --provides a sequencer that provides it.
The folder must be new or empty.`,
		Example: `  mpcal-link new tally
  mpcal-link new --provides sequencer`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("new takes one folder, as in: mpcal-link new tally")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) (err error) {
			if module.Folder = filepath.Clean(args[0]); !command.Flags().Changed("name") {
				if module.Name, err = scaffold.NameOf(module.Folder); err != nil {
					return err
				}
			}
			if _, taken := builtins[module.Name]; taken {
				return fmt.Errorf("%s is a built-in module; choose another folder, or another name with --name", module.Name)
			}
			files, err := module.Write()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "%s\n\nNext:\n%s", strings.Join(files, "\n"), nextSteps(module))
			return err
		},
	}
	command.Flags().BoolVar(&module.Provides, "provides", false, "write a provider of TotalOrder, not a consumer")
	command.Flags().StringVar(&module.Name, "name", "", "the module's `NAME` (default from the folder's)")
	root.AddCommand(command)
}

func nextSteps(module scaffold.Module) string {
	folder := module.Folder
	if filepath.IsLocal(folder) && folder != "." {
		folder = "./" + folder
	}
	composition := "raft+" + folder
	if module.Provides {
		composition = folder + "+kv"
	}
	return fmt.Sprintf("  mpcal-link check %s\n  mpcal-link build %[1]s\n  mpcal-link compose %s\n", shell.Words(folder), shell.Words(composition))
}
