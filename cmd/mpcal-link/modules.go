package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link"
)

func init() {
	var certificates []string
	var asJSON bool
	command := &cobra.Command{
		Use:   "modules [MODULE...]",
		Short: "List what modules provide, require and assume, and how far they are checked",
		Long: `List what each built-in module provides, requires and assumes, and how far it is checked.

Name built-in modules, modules' folders or plugins to see each model's claims, bounds and assumptions too.
It reads certificates, and runs no check.`,
		Example: `  mpcal-link modules
  mpcal-link modules raft ./tally`,
		RunE: func(command *cobra.Command, names []string) error {
			detail := len(names) > 0
			if !detail {
				names = slices.Sorted(maps.Keys(builtins))
			}
			profiles, err := survey(command.Context(), names, certificates)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(command.OutOrStdout()).Encode(map[string][]core.Profile{"modules": profiles})
			}
			var blocks []string
			for _, profile := range profiles {
				blocks = append(blocks, profile.Text(detail))
			}
			_, err = fmt.Fprint(command.OutOrStdout(), strings.Join(blocks, "\n"))
			return err
		},
	}
	command.Flags().StringArrayVar(&certificates, "certificates", nil, "also read the certificates that check wrote to `FILE`; may be repeated")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	root.AddCommand(command)
}

func survey(ctx context.Context, names, certificates []string) (profiles []core.Profile, err error) {
	var options link.Options
	if err := errors.Join(addBuiltins(&options), addGate(&options, certificates)); err != nil {
		return nil, err
	}
	for _, options.Composition = range names {
		composition, err := link.Resolve(ctx, options)
		if err != nil {
			return nil, err
		}
		found, err := core.Survey(options.Check, composition, options.Certificates)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, found...)
	}
	return profiles, nil
}
