package swap

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core"
)

// printer keeps the last value that a step wrote in a file.
type printer struct {
	path          string
	written, kept string
}

func openPrinter(_ context.Context, site core.Site) (core.Resource, error) {
	return &printer{path: filepath.Join(site.Dir, "page")}, nil
}

func (p *printer) Poll() {}

func (p *printer) Read([]core.Value) (core.Value, error) {
	return core.Value{}, errors.New("a printer cannot be read")
}

func (p *printer) Write(_ []core.Value, v core.Value) error {
	p.written = v.String()
	return nil
}

func (p *printer) EndStep(taken bool) {
	if taken {
		p.kept = p.written
	}
}

func (p *printer) Flush() error {
	page := p.kept
	if p.kept = ""; page == "" {
		return nil
	}
	return os.WriteFile(p.path, []byte(page), 0o600)
}
