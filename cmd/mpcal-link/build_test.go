package main

import (
	"os"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/mpcal-link/mpcal-link/core"
)

func TestBuild(t *testing.T) { runScripts(t, "build") }

func TestCheckModule(t *testing.T) { runScripts(t, "module") }

var fileInManual = regexp.MustCompile("(?s)`(greeter/\\S+)`:\n\n```\\w+\n(.*?)```")

func TestTheManualsModuleChecksAndCompiles(t *testing.T) {
	page, err := os.ReadFile("../../docs/modules.md")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, match := range fileInManual.FindAllSubmatch(page, -1) {
		files[string(match[1])] = &fstest.MapFile{Data: match[2]}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	if report := core.Check(t.Context(), core.CheckOptions{}, "greeter"); report.Verdict() != "ok" {
		t.Error(report)
	}
	if _, err := core.Build(t.Context(), "greeter", core.BuildOptions{GoOnly: true}); err != nil {
		t.Error(err)
	}
}
