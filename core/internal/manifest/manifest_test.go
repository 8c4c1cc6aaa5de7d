package manifest

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestAValueOfTheWrongTypeIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		`format = "1"`:                 "M:1:10: expected a whole number, found a TOML string",
		"name = 1":                     "M:1:8: expected a string in quotes, found a TOML integer",
		"cluster = true":               "M:1:11: expected a table, found a TOML boolean",
		"cluster.default = 1.5":        "M:1:19: expected a whole number, found a TOML float",
		"[backup]\nomit = 'a'":         "M:2:8: expected a list of strings, found a TOML string",
		"[name]":                       "M:1:2: expected a string in quotes, found a TOML table",
		"format = 2\nkey_of_later = 1": "M:1:1: expected format = 1, which is the one that this version reads",
	} {
		if _, err := parse("M", text); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAKeyIsHeldAgainstItsOwnTable(t *testing.T) {
	for text, want := range map[string]string{
		`nane = "a"`:                                   "M:1:1: unknown key nane; did you mean name? (the keys at the top are backup, cluster,",
		`Name = "a"`:                                   "M:1:1: unknown key Name; did you mean name?",
		"[instance.a]\nself = '1'":                     "M:1:2: unknown key instance; did you mean instances?",
		"[cluster]\nspec = 'A.tla'":                    "M:2:1: unknown key spec (the keys of cluster are count, default, id, nodes)",
		"[backup]\nomitt = []":                         "M:2:1: unknown key omitt; did you mean omit?",
		"constants.N = { model_value = true }":         "M:1:17: unknown key model_value; did you mean model-value?",
		"[instances.a]\nreports = []":                  "M:2:1: unknown key reports; did you mean report?",
		"[instances.a.bind]\nb = { perod = '1s' }":     "M:2:7: unknown key perod; did you mean period?",
		"instances.a.bind.b.also.c = { fronted = '' }": "M:1:31: unknown key fronted; did you mean frontend?",
	} {
		if _, err := parse("M", text); !strings.HasPrefix(fmt.Sprint(err), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want only %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, path := range []string{"../trace/testdata", "../explore/testdata/courier"} {
		text, err := os.ReadFile(path + "/" + FileName)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Add("[[instances]]\n\"a\".'' = { b = [1, {c = 1979-05-27}], d = '''e''' }")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := parse("M", text)
		if err != nil && (!strings.HasPrefix(err.Error(), "M:") || strings.Contains(err.Error(), "manifest.") && !strings.Contains(text, "manifest.")) {
			t.Errorf("this has no position, or speaks of Go: %v", err)
		}
	})
}
