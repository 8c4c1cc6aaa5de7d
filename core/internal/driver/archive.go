package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Backup is the table of that name in a manifest, with the port that requires TotalOrder.
type Backup struct {
	Port, Index string
	Omit        []string
}

// holds reports whether a part of the store belongs in a backup. A device's own parts have a slash in their names.
func (b *Backup) holds(name string) bool {
	return name != b.Index && !slices.Contains(b.Omit, name) && !strings.Contains(name, "/")
}

// archivist is the plug.Archivist of a program with a Backup.
type archivist Program

func (a archivist) Save(dir string, log zerolog.Logger) (plug.Dump, error) {
	dir = filepath.Join(dir, storeFolder)
	if _, err := os.Stat(dir); err != nil { // to open it would make an empty one
		return plug.Dump{}, err
	}
	s, err := openAtOnce(dir, log)
	if err != nil {
		return plug.Dump{}, err
	}
	var index int64
	var data io.ReadCloser
	if err = value.Catch(func() { index = s.Variable(a.Backup.Index, value.Int(0)).Value().Int() }); err == nil {
		data, err = s.Dump(a.Backup.holds)
	}
	if err != nil {
		return plug.Dump{}, errors.Join(err, s.Close())
	}
	return plug.Dump{Index: index, ReadCloser: struct {
		io.Reader
		io.Closer
	}{data, s}}, nil
}

// openAtOnce opens a store that fails on a full disk, since someone waits for the answer.
func openAtOnce(dir string, log zerolog.Logger) (*store.Store, error) {
	patience, end := context.WithCancel(context.Background())
	end()
	return store.Open(patience, dir, log)
}

var storedKinds = map[stock.Kind]string{
	stock.DurableVariable: "variable", stock.LazyVariable: "variable",
	stock.DurableMap: "map", stock.LazyMap: "map",
	stock.DurableLog: "log",
}

func (a archivist) Load(dir string, data io.Reader, log zerolog.Logger) error {
	dir = filepath.Join(dir, storeFolder)
	if _, err := os.Stat(dir); err == nil {
		return fmt.Errorf("%s holds data already", dir)
	}
	kinds := map[string]string{}
	for _, b := range a.Bindings {
		if a.Backup.holds(b.Name) {
			kinds[b.Name] = storedKinds[b.Kind]
		}
	}
	s, err := openAtOnce(dir, log)
	if err != nil {
		return err
	}
	return errors.Join(s.Load(data, kinds), s.Close())
}
