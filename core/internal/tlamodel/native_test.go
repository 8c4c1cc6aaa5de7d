package tlamodel

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// A copy of a stock module under another name is evaluated as it is written.
func TestOperatorsInGoMatchTheirDefinitions(t *testing.T) {
	copyOf := func(name string) string {
		text, err := fs.ReadFile(stock.Libraries()[0], name+".tla")
		if err != nil {
			t.Fatal(err)
		}
		return strings.NewReplacer("MODULE ", "MODULE Copy", "EXTENDS ", "EXTENDS Copy").Replace(string(text))
	}
	spec := module(copyOf("Bytes") + copyOf("OrderedMap") + `
Written == INSTANCE CopyOrderedMap
Native == INSTANCE OrderedMap
Keys == {"", "B", "a", "b", "bb", "c", "~"}
Maps == {<<>>, "a" :> [text |-> ""] @@ "bb" :> [text |-> "x"] @@ "c" :> [text |-> "xyz"]}
ASSUME \A a, b \in Keys : Native!BytesLess(a, b) = Written!BytesLess(a, b)
ASSUME \A m \in Maps, key \in Keys :
    /\ Native!MapPut(m, key, [text |-> "new"]) = Written!MapPut(m, key, [text |-> "new"])
    /\ Native!MapDelete(m, key) = Written!MapDelete(m, key)
ASSUME \A m \in Maps, lo, hi \in Keys, limit \in 0..3 :
    /\ Native!MapDeleteRange(m, lo, hi) = Written!MapDeleteRange(m, lo, hi)
    /\ Native!MapCount(m, lo, hi) = Written!MapCount(m, lo, hi)
    /\ Native!MapRange(m, lo, hi, limit) = Written!MapRange(m, lo, hi, limit)
    /\ \A room \in -2..12 : Native!MapLoad(m, lo, hi, limit, "text", 1, room) = Written!MapLoad(m, lo, hi, limit, "text", 1, room)
VARIABLE x
Init == x = 0
Next == UNCHANGED x`)
	if got := outcome(t, spec, "INIT Init NEXT Next", Options{}); !strings.HasPrefix(got, "ok") {
		t.Error(got)
	}
}
