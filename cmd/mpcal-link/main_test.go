package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"mpcal-link": main}) }

// runScripts runs the scripts in a folder of testdata. Besides testscript's commands they have
// `exits N ARGS...`, which runs mpcal-link and requires that exit status, `edit FILE OLD NEW`, `build`, `serves` and `swaps`.
func runScripts(t *testing.T, folder string) {
	if testing.Short() && folder != "check" {
		t.Skip("these only run the same checker for longer, or Go's compiler")
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", folder),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "edit": edit, "build": buildPlugins, "serves": serves, "swaps": swaps,
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			return nil
		},
	})
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: exits STATUS ARGS...")
	}
	status, err := 0, ts.Exec("mpcal-link", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func edit(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: edit FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if count := strings.Count(text, args[1]); count != 1 {
		ts.Fatalf("%s has %q %d times, not once", args[0], args[1], count)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}
