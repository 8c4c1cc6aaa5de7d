//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	moduleRoot = "../../../.."
	// patience bounds every wait. It is no speed check: a race-detecting build is many times slower.
	patience = 90 * time.Second
)

var buildDir string

func TestMain(m *testing.M) {
	defer func() { os.RemoveAll(buildDir) }()
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	if given := os.Getenv("MPCAL_LINK_BINARY"); given != "" {
		return given, nil
	}
	// `go test` reuses a result until a file changes that the test itself looked at.
	_ = filepath.WalkDir(moduleRoot, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	var err error
	if buildDir, err = os.MkdirTemp("", "mpcal-link-e2e-"); err != nil {
		return "", err
	}
	path := filepath.Join(buildDir, "mpcal-link")
	cmd := exec.Command("go", "build", "-buildvcs=false", fmt.Sprintf("-race=%t", raceEnabled()), "-o", path, "./cmd/mpcal-link")
	cmd.Dir = moduleRoot
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
})

func raceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	check(t, err)
	return path
}

// buildPlugin compiles a plugin's main package under testdata.
func buildPlugin(t testing.TB, name string) string {
	t.Helper()
	plugin := filepath.Join(t.TempDir(), name+".plugin")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", plugin, "./testdata/"+name).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return plugin
}

// installed returns the path of one of etcd's or Redis's programs.
func installed(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("MPCAL_LINK_REQUIRE_ETCD") != "1" {
		t.Skipf("%s is not installed", program)
	}
	check(t, err)
	return path
}

// heavy leaves a test out of -short, under which the race detector runs a sample of each kind.
func heavy(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("heavy")
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, what string, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("%s: got error %v, want one with %q", what, err, text)
	}
}

// bounded returns a context for calls that should succeed.
func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// eventually polls until the condition returns no error.
func eventually(t testing.TB, condition func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := condition(); err != nil; err = condition() {
		if time.Now().After(deadline) {
			t.Fatalf("still after %v: %v", patience, err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
