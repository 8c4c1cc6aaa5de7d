package stock_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

const repository = "../../.."

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// checkText checks a module M with this body, in a folder that holds no other.
func checkText(t *testing.T, body, config string) *core.CheckReport {
	t.Helper()
	path := filepath.Join(t.TempDir(), "M")
	write(t, path+".tla", "---- MODULE M ----\n"+body+"\n====\n")
	write(t, path+".cfg", config)
	return core.Check(t.Context(), core.CheckOptions{Workers: 1}, path+".tla")
}

func TestExamplesAndTheirTranslations(t *testing.T) {
	for _, c := range []struct {
		spec, uses, config string
		constants          []string
		want               string
	}{
		{"door/Door.tla", "TemporalPatterns", "Door.cfg", nil, "ok"},
		{"door/Door.tla", "TemporalPatterns", "Door.cfg", []string{"MayBeForced=TRUE"}, "invariant BadgeComesFirst"},
		{"philosophers/Philosophers.tla", "SyncContracts", "Philosophers.cfg", nil, "ok"},
		{"philosophers/Philosophers.tla", "SyncContracts", "OneThenOther.cfg", nil, "invariant NoWaitCycle"},
		{"philosophers/Philosophers.tla", "SyncContracts", "OneThenOther.cfg", []string{"NoWaitCycle=TRUE"}, "deadlock"},
	} {
		spec, folder := filepath.Join(repository, "examples", c.spec), t.TempDir()
		translated := filepath.Join(folder, "Translated.tla")
		if _, err := core.Translate(spec, core.TranslateOptions{Output: translated}); err != nil {
			t.Fatal(err)
		}
		if text, err := os.ReadFile(filepath.Join(folder, c.uses+".tla")); err != nil || !strings.HasSuffix(string(text), stock.Reusable()[c.uses]) {
			t.Errorf("%s: TLC would not find %s: %v", c.spec, c.uses, err)
		}
		for _, path := range []string{spec, translated} {
			report := core.Check(t.Context(), core.CheckOptions{
				Workers: 1, Config: filepath.Join(filepath.Dir(spec), c.config), Constants: c.constants, Translation: path == translated,
			}, path)
			if got := strings.TrimSpace(report.Verdict() + " " + report.Property()); got != c.want {
				t.Errorf("%s %v: want %s, got %s", path, c.constants, c.want, report)
			}
		}
	}
}
