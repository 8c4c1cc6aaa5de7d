package transfers_test

import (
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

func TestOnlyOrderedLockingLeavesNobodyStuck(t *testing.T) {
	check := func(verdict string, options core.CheckOptions) string {
		t.Helper()
		report := core.Check(t.Context(), options, "Transfers.tla")
		if report.Verdict() != verdict {
			t.Fatalf("want %s:\n%s", verdict, report)
		}
		return report.String()
	}
	unordered := []string{"Ordered=FALSE"}
	check("ok", core.CheckOptions{PartialDeadlock: true})
	check("ok", core.CheckOptions{Constants: unordered})
	text := check("deadlock", core.CheckOptions{Constants: unordered, PartialDeadlock: true})
	for _, want := range []string{"Teller(1) is stuck for good at label second", "Teller(2) is stuck for good at label second", "3  Teller(2): first"} {
		if !strings.Contains(text, want) || strings.Contains(text, "Clock") {
			t.Errorf("want %q, and no word of the clock:\n%s", want, text)
		}
	}
}
