package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/mpcal-link/mpcal-link/core"
)

func TestBuild(t *testing.T) { runScripts(t, "build") }

func TestCheckModule(t *testing.T) { runScripts(t, "module") }

func TestAFailedBuildOutsideAGoModuleSaysWhatItCouldNotUse(t *testing.T) {
	dir := tourWithDrawnExpressions(t, 0)
	if err := os.WriteFile(filepath.Join(dir, "page.go"), []byte("package tour\nimport _ \"example.com/page\"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	said, err := exec.CommandContext(t.Context(), "mpcal-link", "build", dir).CombinedOutput()
	if wanted := regexp.MustCompile(`(?s)page.go:2:.*Go module that requires.*go.mod file not found`); err == nil || !wanted.Match(said) {
		t.Errorf("build ended with %v, and said:\n%s", err, said)
	}
}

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
