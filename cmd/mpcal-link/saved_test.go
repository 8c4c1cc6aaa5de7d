package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// savedModule is a copy of an example whose files have been through an editor.
type savedModule struct {
	t   *testing.T
	dir string
}

func saveModule(t *testing.T, editor func(string) string) savedModule {
	m := savedModule{t, filepath.Join(t.TempDir(), "My specs (copy 2) é漢", "lockserver")}
	original := os.DirFS("../../examples/lockserver")
	m.must(os.CopyFS(m.dir, original))
	m.must(fs.WalkDir(original, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "module.gen.go" {
			m.must(os.WriteFile(filepath.Join(m.dir, name), []byte(editor(m.read(name))), 0o600))
		}
		return err
	}))
	return m
}

func (m savedModule) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m savedModule) read(name string) string {
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	m.must(err)
	return string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

func (m savedModule) run(args ...string) (string, error) {
	command := exec.Command("mpcal-link", args...)
	command.Dir, command.Env = m.dir, append(os.Environ(), "HOME="+filepath.Dir(m.dir), "XDG_CACHE_HOME=")
	said, err := command.CombinedOutput()
	return string(said), err
}

// outputs returns what check, build and translate write.
func (m savedModule) outputs() (certificate, code, translation string) {
	for _, args := range [][]string{
		{"vet", m.dir},
		{"check", m.dir, "--workers=1", "--certificates=../c.json"},
		{"build", "--go-only", m.dir},
		{"translate", filepath.Join(m.dir, "LockServer.tla"), "-o", "../Out.tla"},
	} {
		if said, err := m.run(args...); err != nil {
			m.t.Fatalf("%v: %v\n%s", args, err, said)
		}
	}
	return m.read("../c.json"), m.read("module.gen.go"), m.read("../Out.tla")
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func TestAModuleIsTheSameHoweverItWasSaved(t *testing.T) {
	certificate, code, translation := saveModule(t, replacing()).outputs()
	windows := replacing("\n", "\r\n")
	for name, editor := range map[string]func(string) string{
		"CRLF after a mark": func(text string) string { return "\ufeff" + windows(text) },
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows(text))
			return wide
		},
	} {
		t.Run(name, func(t *testing.T) {
			if c, g, tr := saveModule(t, editor).outputs(); c != certificate || g != code || tr != translation {
				t.Errorf("the same certificate: %t, Go: %t, translation: %t", c == certificate, g == code, tr == translation)
			}
		})
	}
	t.Run("tabs, other scripts and no final newline", func(t *testing.T) {
		retyped := replacing("    ", "\t", "The lock", "Das Schloß 鎖", "The server", "Le d\xe9mon")
		got, _, _ := saveModule(t, func(text string) string { return strings.TrimSpace(retyped(text)) }).outputs()
		hashes := regexp.MustCompile(`[0-9a-f]{64}`)
		if hashes.ReplaceAllString(got, "") != hashes.ReplaceAllString(certificate, "") {
			t.Errorf("got %s, want but for hashes %s", got, certificate)
		}
	})
}

func TestTextThatCannotBeReadIsNamed(t *testing.T) {
	for _, c := range []struct{ was, is, want string }{
		{`"release"`, "\"lib\xe9rer\"", `LockServer.tla:\d+:\d+: this string has bytes that are not UTF-8`},
		{"LinkMayLose = FALSE", "LinkMayLose = \"d\xe9j\xe0\"", `quick.cfg:5:19: this string has bytes that are not UTF-8`},
		{"NumRounds = 1000", "NumRounds = \"d\xe9j\xe0\"", `module.toml:9:13: this string has bytes that are not UTF-8`},
		{"format = 1", "format =\u00a01", `module.toml:1:9: unexpected character U\+00A0 `},
		{`"lockserver"`, "“lockserver”", `module.toml:2:8: unexpected character U\+201C '“'`},
	} {
		said, err := saveModule(t, replacing(c.was, c.is)).run("check", ".")
		if err == nil || !regexp.MustCompile(c.want).MatchString(said) {
			t.Errorf("with %q, want %s, got %v:\n%s", c.is, c.want, err, said)
		}
	}
}
