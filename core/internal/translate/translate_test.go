package translate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = `---- MODULE Saved ----
\* café
(* --algorithm Saved { { a: skip } } *) After == "é"
====
`

func translated(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "Saved.tla")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := File(path, path, nil); err != nil {
		t.Fatal(err)
	}
	result, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(result)
}

func TestTheRestOfAFileKeepsItsBytes(t *testing.T) {
	want := translated(t, clean)
	if !strings.Contains(want, "\\* END TRANSLATION\n After == \"é\"\n====") {
		t.Fatalf("the translation is misplaced:\n%s", want)
	}
	for name, saving := range map[string]*strings.Replacer{
		"CRLF":    strings.NewReplacer("\n", "\r\n"),
		"CR":      strings.NewReplacer("\n", "\r"),
		"Latin-1": strings.NewReplacer("café", "caf\xe9"),
	} {
		if got := translated(t, saving.Replace(clean)); got != saving.Replace(want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, marked := range []string{"\ufeff" + clean, wide} {
		if got := translated(t, marked); got != want {
			t.Errorf("from %q: got %q", marked, got)
		}
	}
}

func TestALinkAndItsFilesModeSurvive(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "target"), filepath.Join(folder, "Saved.tla")
	if err := os.WriteFile(target, []byte(clean), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(target, 0o640); err != nil { // which a temporary file does not start with
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	if _, err := File(link, link, nil); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat(target); err != nil || info.Mode() != 0o640 || info.Size() <= int64(len(clean)) {
		t.Errorf("the link's file is now %v: %v", info, err)
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 2 {
		t.Errorf("the folder holds %v", entries)
	}
}
