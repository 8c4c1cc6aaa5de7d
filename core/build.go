package core

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core/internal/build"
)

// BuildOptions say what Build makes.
type BuildOptions struct {
	// GoOnly stops once the generated Go is written.
	GoOnly bool
	// Output is the plugin's path. The default is NAME.plugin in the module's folder.
	Output string
	// Source is mpcallink.Source(). Without it, the folder must be in a Go module that requires mpcal-link.
	Source fs.FS
}

// Build compiles the module in dir to Go, in that folder, and the Go to a plugin.
// It returns the path of the last thing that it made.
func Build(ctx context.Context, dir string, options BuildOptions) (string, error) {
	generated, err := build.Generate(dir)
	if err != nil {
		return "", err
	}
	if err := generated.Write(); err != nil || options.GoOnly {
		return generated.Path, err
	}
	output := cmp.Or(options.Output, filepath.Join(dir, generated.Name+".plugin"))
	return output, generated.Plugin(ctx, output, options.Source)
}
