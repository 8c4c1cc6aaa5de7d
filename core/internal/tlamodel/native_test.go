package tlamodel

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// A copy of a stock module under another name is evaluated as it is written.
func TestMapLoadInGoMatchesItsDefinition(t *testing.T) {
	text, err := fs.ReadFile(stock.Libraries()[0], "OrderedMap.tla")
	if err != nil {
		t.Fatal(err)
	}
	spec := module(strings.Replace(string(text), "MODULE OrderedMap", "MODULE Copy", 1) + `
Written == INSTANCE Copy
Native == INSTANCE OrderedMap
Map == "a" :> [text |-> ""] @@ "bb" :> [text |-> "x"] @@ "c" :> [text |-> "xyz"]
ASSUME \A lo, hi \in {"", "b", "c"}, limit \in 0..3, room \in -2..12 :
    Native!MapLoad(Map, lo, hi, limit, "text", 1, room) = Written!MapLoad(Map, lo, hi, limit, "text", 1, room)
VARIABLE x
Init == x = 0
Next == UNCHANGED x`)
	if got := outcome(t, spec, "INIT Init NEXT Next", Options{}); !strings.HasPrefix(got, "ok") {
		t.Error(got)
	}
}
