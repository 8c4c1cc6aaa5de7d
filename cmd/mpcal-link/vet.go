package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/core"
)

func init() {
	var options core.VetOptions
	cmd := &cobra.Command{
		Use:   "vet TARGET...",
		Short: "Report mistakes in specs and modules without running them",
		Long: `Parse each target, a .tla file, a folder or a built-in module, and apply the static rules of TLA+, PlusCal and MPCal.

Each mistake is printed as file:line:column. Exit status: 0 none, 2 some.`,
		Example: `  mpcal-link vet ./tally
  mpcal-link vet Lock.tla -I lib`,
		RunE: func(cmd *cobra.Command, targets []string) error {
			if len(targets) == 0 {
				return errors.New("vet needs a .tla file or a folder")
			}
			var errs []error
			for _, target := range targets {
				if _, err := os.Stat(target); err != nil && isJoined(target) {
					return fmt.Errorf("vet takes modules one by one, as in: mpcal-link vet %s", strings.ReplaceAll(target, "+", " "))
				}
				folder, err := builtinFolder(target)
				if err != nil {
					return err
				}
				warnings, err := core.Vet(cmp.Or(folder, target), options)
				warn(cmd, warnings)
				errs = append(errs, err)
			}
			return errors.Join(errs...)
		},
	}
	includeFlag(cmd, &options.SearchPath)
	cmd.Flags().BoolVar(&options.Translation, "translation", false, "read the TLA+ between the translation markers, not the algorithm")
	root.AddCommand(cmd)
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), warning)
	}
}
