package explore

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/build"
	"github.com/mpcal-link/mpcal-link/core/internal/gen"
	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
)

var whole = flag.Bool("whole", false, "explore every quick model to its end")

const (
	repository = "../../.."
	ownModule  = "github.com/mpcal-link/mpcal-link"
)

// fault is one edit to a copy of a module's generated Go.
type fault struct {
	name, dir, was, is string
	found              string // in the report
}

const courier = "core/internal/explore/testdata/courier"

var faults = []fault{
	{"a vote that is not noted", "modules/raftproto", "1)))\n\t\tp.votedFor.Set(s, p.self)", `1)))`,
		`Raft.tla:\d+:\d+: the code takes a step at label \w+ of server\(\w+\) that the spec does not`},
	{"no de-duplication", "modules/distkv", `if p.sp.IsNew(`, `if true || p.sp.IsNew(`,
		`the code takes a step at label serve .* revision = `},
	{"an arm that is never taken", "modules/distkv", `s.Choose(7)`, `s.Choose(4)`,
		`the spec takes a step at label serve .* that the code does not.*"Barrier"`},
	{"a wrong start", "modules/distkv", `p.counter = rt.Int(0)`, `p.counter = rt.Int(1)`,
		`at the start, the code sets counter to 1, and the spec to 0`},
	{"a wrong stored start", courier, `"writer-next", rt.Int(1)`, `"writer-next", rt.Int(2)`,
		`at the start, the code sets next to 2, and the spec to 1`},
	{"a return to the wrong label", courier, `s.Call(writerAdd,`, `s.Call(writerHalve,`,
		`at label descend of writer\(1\).* stack = `},
}

// A Go test cannot import packages that it finds by walking. So this one lays a list of them over the
// tree, and runs the tests in testdata/compiled_test.go.txt with that.
func TestGeneratedGo(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes long searches")
	}
	o := &overlay{t: t, scratch: t.TempDir(), Replace: map[string]string{}}
	for _, dir := range moduleFolders(t) {
		o.add(dir, generated(t, dir), dir, "")
	}
	for _, f := range faults {
		text := generated(t, f.dir)
		if count := strings.Count(text, f.was); count != 1 {
			t.Fatalf("the Go of %s has %q %d times, not once", f.dir, f.was, count)
		}
		o.add(f.dir, strings.Replace(text, f.was, f.is, 1), f.name, f.found)
	}
	const here = "core/internal/explore/compiled/"
	o.put(here+"compiled_test.go", o.read("core/internal/explore/testdata/compiled_test.go.txt"))
	o.put(here+"subjects_test.go", fmt.Sprintf("package compiled\n%s\nvar subjects = []subject{\n%s}\n", o.imports, o.subjects))
	list, err := json.Marshal(o)
	must(t, err)
	binary, listed := filepath.Join(o.scratch, "compiled.test"), filepath.Join(o.scratch, "overlay.json")
	must(t, os.WriteFile(listed, list, 0o600))
	run(t, "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", listed, "-o", binary, "./"+here)
	run(t, binary, "-test.v", fmt.Sprint("-whole=", *whole))
}

func run(t *testing.T, program string, args ...string) {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr = repository, t.Output(), t.Output()
	must(t, command.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// moduleFolders returns every module and example, from the top of the repository.
func moduleFolders(t *testing.T) (dirs []string) {
	must(t, fs.WalkDir(os.DirFS(repository), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || path == ".git") {
			return fs.SkipDir // its modules are other tests' input
		}
		if err == nil && entry.Name() == manifest.FileName {
			dirs = append(dirs, filepath.Dir(path))
		}
		return err
	}))
	if !slices.Contains(dirs, "modules/raftproto") {
		t.Fatalf("the walk found only %v", dirs)
	}
	return append(dirs, courier)
}

// generated returns the Go that is committed, or else what build writes.
func generated(t *testing.T, dir string) string {
	fresh, err := build.Generate(filepath.Join(repository, dir))
	must(t, err)
	if committed, err := os.ReadFile(fresh.Path); err == nil {
		return string(committed)
	}
	return string(fresh.Text)
}

// overlay is the Go toolchain's, and holds a copy of each package.
type overlay struct {
	Replace           map[string]string
	t                 *testing.T
	scratch           string
	imports, subjects string
}

func (o *overlay) read(path string) string {
	text, err := os.ReadFile(filepath.Join(repository, path))
	must(o.t, err)
	return string(text)
}

func (o *overlay) put(path, text string) {
	seen, err := filepath.Abs(filepath.Join(repository, path))
	must(o.t, err)
	o.Replace[seen] = filepath.Join(o.scratch, fmt.Sprint(len(o.Replace), ".go"))
	must(o.t, os.WriteFile(o.Replace[seen], []byte(text), 0o600))
}

// add puts the copy inside the module's folder, where it may use that module's internal packages.
func (o *overlay) add(dir, code, name, found string) {
	copied := fmt.Sprint("copy", strings.Count(o.imports, "\n"))
	files := map[string]string{gen.FileName: code + "\nvar Explored = configure\n"}
	written, err := fs.Glob(os.DirFS(filepath.Join(repository, dir)), "*.go")
	must(o.t, err)
	for _, file := range written {
		if file != gen.FileName && !strings.HasSuffix(file, "_test.go") {
			files[file] = o.read(filepath.Join(dir, file))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		o.put(filepath.Join(dir, copied, file), files[file])
	}
	o.imports += fmt.Sprintf("import %s %q\n", copied, ownModule+"/"+dir+"/"+copied)
	o.subjects += fmt.Sprintf("{%q, %q, %s.Explored, %q},\n", name, dir, copied, found)
}
