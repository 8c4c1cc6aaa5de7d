package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/gen"
	"github.com/mpcal-link/mpcal-link/internal/unpack"
)

const (
	ownModule = "github.com/mpcal-link/mpcal-link"
	// mainFolder exists only in the overlay that the Go compiler is given.
	mainFolder = "mpcal-link-main"
	mainText   = `package main

import (
	"` + ownModule + `/core"
	module %q
)

func main() { core.Serve(module.Module) }
`
)

// Plugin compiles the written code to the binary output. A folder in a Go module that requires mpcal-link
// is built there, with that module's dependencies. Any other is built against ownSource.
func (g *Generated) Plugin(ctx context.Context, output string, ownSource fs.FS) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("building a plugin needs the Go toolchain, and go is not on the PATH")
	}
	dir, dirErr := filepath.Abs(filepath.Dir(g.Path))
	output, outputErr := filepath.Abs(output)
	scratch, scratchErr := os.MkdirTemp("", "mpcal-link-build-")
	if err := errors.Join(dirErr, outputErr, scratchErr); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := &builder{ctx: ctx, dir: dir, overlay: map[string]string{}}
	listed, listErr := b.run("list", gen.Runtime, ".")
	if listErr == nil {
		b.importPath = listed[strings.LastIndex(listed, "\n")+1:]
		return b.compile(scratch, output)
	}
	if err := b.moveInto(ownSource); err != nil {
		return err
	}
	if err := b.compile(scratch, output); err != nil {
		return fmt.Errorf("%w\nOnly the .go files of %s were built, with the packages that mpcal-link uses. For other packages or "+
			"embedded files, put it in a tidy Go module that requires %s. In that folder, %w", err, dir, ownModule, listErr)
	}
	return nil
}

type builder struct {
	ctx        context.Context
	dir        string // where the go command runs
	importPath string
	env        []string
	overlay    map[string]string
}

func (b *builder) run(args ...string) (string, error) {
	command := exec.CommandContext(b.ctx, "go", args...)
	command.Dir, command.Env = b.dir, append(os.Environ(), b.env...)
	printed, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("go %s failed:\n%s", args[0], strings.TrimSpace(string(failure.Stderr)))
	}
	return strings.TrimSpace(string(printed)), err
}

// moveInto makes the module's Go files seem to be a package of ownSource.
func (b *builder) moveInto(ownSource fs.FS) error {
	if ownSource == nil {
		return fmt.Errorf("%s is not in a Go module that requires %s", b.dir, ownModule)
	}
	root, unpackErr := unpack.Folder("source", ownSource) // at the same path, Go's own cache serves the next build
	paths, err := goFiles(b.dir)
	for _, path := range paths {
		b.overlay[filepath.Join(root, "module", filepath.Base(path))] = path
	}
	b.dir, b.importPath, b.env = root, ownModule+"/module", []string{"GOWORK=off"}
	return errors.Join(unpackErr, err)
}

func (b *builder) compile(scratch, output string) error {
	main, overlay := filepath.Join(scratch, "main.go"), filepath.Join(scratch, "overlay.json")
	b.overlay[filepath.Join(b.dir, mainFolder, "main.go")] = main
	replacements, err := json.Marshal(struct{ Replace map[string]string }{b.overlay})
	if err := errors.Join(err, os.WriteFile(overlay, replacements, 0o600),
		os.WriteFile(main, fmt.Appendf(nil, mainText, b.importPath), 0o600)); err != nil {
		return err
	}
	_, err = b.run("build", "-buildvcs=false", "-overlay", overlay, "-o", output, "./"+mainFolder)
	return err
}
