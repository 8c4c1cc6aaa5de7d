package lower_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

// TestCases checks each spec in testdata from its algorithm, and then from the TLA+ and the PlusCal that
// translate writes. A spec says what it needs in comments:
//
//	\* expect: VERDICT [DISTINCT STATES]
//	\* config: the configuration; SPECIFICATION Spec unless it names another
//	\* warning: part of translate's reason for writing no PlusCal
//	\* refused: part of translate's error
func TestCases(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	specs, _ := filepath.Glob(filepath.Join(folder, "*.tla"))
	if len(specs) == 0 {
		t.Fatal("no cases")
	}
	// In order, since a spec is translated after those that it instantiates.
	for _, spec := range specs {
		t.Run(filepath.Base(spec), func(t *testing.T) {
			text := read(t, spec)
			config := directive(text, "config")
			if !strings.Contains(config, "SPECIFICATION") {
				config += " SPECIFICATION Spec"
			}
			write(t, strings.TrimSuffix(spec, "tla")+"cfg", config)
			want := directive(text, "expect")
			expect(t, "algorithm", spec, false, want)

			warnings, err := core.Translate(spec, core.TranslateOptions{})
			mentions(t, fmt.Sprint(err), "<nil>", directive(text, "refused"))
			mentions(t, fmt.Sprint(warnings), "[]", directive(text, "warning"))
			if err == nil {
				expectTranslations(t, spec, want, len(warnings) == 0)
			}
		})
	}
}

func directive(text, name string) string {
	if found := regexp.MustCompile(`\\\* ` + name + `: (.*)`).FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// mentions requires got to hold want, or to be nothing if there is no want.
func mentions(t *testing.T, got, nothing, want string) {
	t.Helper()
	if want == "" && got != nothing || !strings.Contains(got, want) {
		t.Fatalf("translate said %s, want %q", got, want)
	}
}

func outcome(t *testing.T, spec string, fromTLA bool) (string, *core.CheckReport) {
	report := core.Check(t.Context(), core.CheckOptions{Workers: 1, Translation: fromTLA}, spec)
	return fmt.Sprint(report.Verdict(), " ", report.Distinct()), report
}

func expect(t *testing.T, form, spec string, fromTLA bool, want string) {
	t.Helper()
	if got, report := outcome(t, spec, fromTLA); got != want && report.Verdict() != want {
		t.Fatalf("from its %s: %s, want %s\n%s\n%s", form, got, want, report, read(t, spec))
	}
}

// expectTranslations checks a translated spec from each of its generated regions.
func expectTranslations(t *testing.T, spec, want string, hasPlusCal bool) {
	t.Helper()
	text := read(t, spec)
	expect(t, "TLA+", spec, true, want)
	if _, err := core.Translate(spec, core.TranslateOptions{}); err != nil || read(t, spec) != text {
		t.Fatalf("a second translation changed the file: %v", err)
	}
	if hasPlusCal && strings.Contains(text, "--mpcal") {
		write(t, spec, strings.ReplaceAll(text, "--mpcal", "prose"))
		expect(t, "PlusCal", spec, false, want)
		write(t, spec, text)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
