package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write docs/commands.md")

var allCommands = sync.OnceValue(func() []*cobra.Command {
	addCompletion()
	return commandsUnder(root)
})

func TestNewcomersCommands(t *testing.T) { runScripts(t, "newcomer") }

var (
	callInExample = regexp.MustCompile(`mpcal-link ((?:\\\n|[^\n&|)])*)`)
	flagInExample = regexp.MustCompile(` --([a-z-]+)`)
)

func TestEveryCommandHasAnExampleWithRealFlags(t *testing.T) {
	for _, command := range allCommands() {
		if !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s has no example of itself", command.CommandPath())
		}
		for _, call := range callInExample.FindAllStringSubmatch(command.Example, -1) {
			called, _, err := root.Find(strings.Fields(call[1]))
			if err != nil {
				t.Fatalf("%s: %v", call[0], err)
			}
			for _, used := range flagInExample.FindAllStringSubmatch(call[1], -1) {
				if called.Flag(used[1]) == nil {
					t.Errorf("%s: there is no%s", call[0], used[0])
				}
			}
		}
	}
}

const referenceHead = "<!-- Written from each command's help by `go generate ./cmd/mpcal-link`. -->" + `
# Commands

Results go to standard output, and progress, logs and errors to standard error. An error in a file reads ` + "`file:line:column: what is wrong`" + `.
Bad input or usage is exit status 2.

| Command | Does |
|---|---|
`

var markup = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)

func commandReference() string {
	var index, sections strings.Builder
	for _, command := range allCommands() {
		name := strings.TrimPrefix(command.CommandPath(), "mpcal-link ")
		if strings.HasPrefix(name, "completion ") || command.HasSubCommands() && name != "completion" {
			continue
		}
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", name, strings.ReplaceAll(name, " ", "-"), command.Short)
		fmt.Fprintf(&sections, "\n## %s\n\n`%s %s`\n\n%s\n\n```sh%s\n```\n", name, command.Parent().CommandPath(), command.Use,
			markup.Replace(strings.TrimSpace(cmp.Or(command.Long, command.Short+"."))), strings.ReplaceAll("\n"+command.Example, "\n  ", "\n"))
		head := "\n| Flag | Meaning |\n|---|---|\n"
		command.Flags().VisitAll(func(f *pflag.Flag) {
			word, usage := pflag.UnquoteUsage(f)
			names := strings.TrimSpace("--" + f.Name + " " + word)
			if f.Shorthand != "" {
				names = "-" + f.Shorthand + ", " + names
			}
			if given := strings.Trim(f.DefValue, "[]"); given != "" && given != "0" && given != "0s" && given != "false" {
				usage += " (default " + given + ")"
			}
			fmt.Fprintf(&sections, "%s| `%s` | %s |\n", head, names, markup.Replace(usage))
			head = ""
		})
	}
	return referenceHead + index.String() + sections.String()
}

func TestTheCommandReferenceIsFresh(t *testing.T) {
	const page = "../../docs/commands.md"
	if *update {
		if err := os.WriteFile(page, []byte(commandReference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(page); err != nil || string(text) != commandReference() {
		t.Errorf("%s is stale (%v); run go generate ./cmd/mpcal-link", page, err)
	}
}
