// Package modules_test shows that the modules' models have teeth: each finds the faults planted in its spec.
package modules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

type fault struct {
	name              string
	file, was, is     string // the one edit that plants it
	model             string
	narrowed          []string // smaller bounds than the model's, which find it sooner
	verdict, property string
	says              string // part of the report
}

var oneRequest = []string{"MaxRequests=1"}

func expectFound(t *testing.T, module string, faults []fault) {
	if testing.Short() {
		faults = faults[:1] // the others would only run the same checker for longer
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			options := core.CheckOptions{Models: []string{f.model}, Constants: f.narrowed}
			report := core.Check(t.Context(), options, f.plant(t, module))
			if report.Verdict() != f.verdict || report.Property() != f.property || !strings.Contains(report.String(), f.says) {
				t.Errorf("want %s %s and %q, got:\n%s", f.verdict, f.property, f.says, report)
			}
			t.Logf("%d states", report.Distinct())
		})
	}
}

// plant returns a copy of the module with the fault in it.
func (f fault) plant(t *testing.T, module string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(module)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, f.file)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(text), f.was); count != 1 {
		t.Fatalf("%s has %q %d times, not once", f.file, f.was, count)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), f.was, f.is, 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}
