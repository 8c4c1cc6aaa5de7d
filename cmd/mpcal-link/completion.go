package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addCompletion is called once every command has been added.
func addCompletion() {
	root.InitDefaultCompletionCmd()
	refuseUnknownTopics()
	arguments := map[string]cobra.CompletionFunc{
		"check": completeModules(".tla"), "vet": completeModules(".tla"), "modules": completeModules(".plugin"),
		"compose": completeModules(".plugin"), "torture": completeModules(".plugin"), "bench": completeModules(".plugin"),
		"build": completeFolders, "new": completeFolders, "trace check": completeFolders,
		"translate":     cobra.FixedCompletions([]string{"tla"}, cobra.ShellCompDirectiveFilterFileExt),
		"snapshot save": completeFiles, "lock": completeFiles,
	}
	// By the flag's name, or else the word that its help has for the value.
	values := map[string]cobra.CompletionFunc{
		"model": completeModels, "output": completeFiles,
		"DIR": completeFolders, "FILE": completeFiles, "COMPOSITION": completeModules(".plugin"),
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, command := range commandsUnder(root) {
		name := strings.TrimPrefix(command.CommandPath(), "mpcal-link ")
		if complete := arguments[name]; complete != nil {
			command.ValidArgsFunction = complete
		}
		if name == "completion" {
			command.Example = "  source <(mpcal-link completion bash)\n  mpcal-link completion fish | source"
		} else if strings.HasPrefix(name, "completion ") {
			command.Example = "  mpcal-link " + name + " > mpcal-link." + command.Name()
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			word, _ := pflag.UnquoteUsage(flag)
			for _, key := range []string{flag.Name, word} {
				if values[key] != nil {
					_ = command.RegisterFlagCompletionFunc(flag.Name, values[key]) // the first stays
				}
			}
		})
	}
}

// refuseUnknownTopics makes a mistake of an unknown shell or topic, for which cobra prints help and succeeds.
func refuseUnknownTopics() {
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "completion":
			// cobra looks at the arguments only of a command that can run.
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
			command.Args = func(_ *cobra.Command, shells []string) error {
				if len(shells) > 0 {
					return fmt.Errorf("there is no completion for %q; the shells are bash, fish, powershell and zsh", shells[0])
				}
				return nil
			}
		case "help":
			command.Args = func(_ *cobra.Command, topic []string) error {
				found, rest, err := root.Find(topic)
				if err == nil && found.HasSubCommands() {
					return cobra.NoArgs(found, rest)
				}
				return err
			}
		}
	}
}

// commandsUnder lists those that help shows, at any depth.
func commandsUnder(parent *cobra.Command) (all []*cobra.Command) {
	for _, command := range parent.Commands() {
		if command.IsAvailableCommand() {
			all = append(append(all, command), commandsUnder(command)...)
		}
	}
	return all
}

var (
	completeFiles   = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// completeModules offers built-in modules, folders, and files with an extension, for what follows the last +.
// It adds no space, since a + or a path may follow.
func completeModules(extension string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		before := typed[:strings.LastIndex(typed, "+")+1]
		folder, start := filepath.Split(typed[len(before):])
		var names []string
		if folder == "" {
			names = slices.Sorted(maps.Keys(builtins))
		}
		entries, _ := os.ReadDir(cmp.Or(folder, ".")) // nothing is offered from one that cannot be read
		for _, entry := range entries {
			switch name := entry.Name(); {
			case name[0] == '.' && !strings.HasPrefix(start, "."):
			case entry.IsDir():
				names = append(names, name+"/")
			case filepath.Ext(name) == extension:
				names = append(names, name)
			}
		}
		for _, name := range names {
			if strings.HasPrefix(name, start) {
				offers = append(offers, before+folder+name)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

func completeModels(_ *cobra.Command, targets []string, typed string) (models []string, _ cobra.ShellCompDirective) {
	for part := range strings.SplitSeq(strings.Join(targets, "+"), "+") {
		builtin, _ := builtinFolder(part)
		entries, _ := os.ReadDir(filepath.Join(cmp.Or(builtin, part), "models"))
		for _, entry := range entries {
			if model, found := strings.CutSuffix(entry.Name(), ".cfg"); found && strings.HasPrefix(model, typed) {
				models = append(models, model)
			}
		}
	}
	slices.Sort(models)
	return slices.Compact(models), cobra.ShellCompDirectiveNoFileComp
}
