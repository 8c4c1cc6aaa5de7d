package build

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/gen"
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
	root, unpackErr := unpack(ownSource)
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

// unpack copies source to the user's cache, once: at the same path, Go's own cache serves the next build.
func unpack(source fs.FS) (string, error) {
	hash := sha256.New()
	walkErr := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(source, path)
		fmt.Fprintf(hash, "%q %d %s", path, len(contents), contents)
		return err
	})
	cache, err := os.UserCacheDir()
	if err := errors.Join(walkErr, err); err != nil {
		return "", err
	}
	root := filepath.Join(cache, "mpcal-link", fmt.Sprintf("source-%x", hash.Sum(nil)[:8]))
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	partial := fmt.Sprintf("%s-%d", root, os.Getpid())
	defer os.RemoveAll(partial)
	if err := os.CopyFS(partial, source); err != nil {
		return "", err
	}
	if err := os.Rename(partial, root); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return root, nil
}
