package link

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/internal/shell"
	"github.com/mpcal-link/mpcal-link/link/internal/backup"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

// restoration is a backup that has been read whole, and fits the composition.
type restoration struct {
	backup.Summary
	path string
}

func (r *restoration) refusal(err error) error {
	return fmt.Errorf("cannot restore %s: %w", r.path, err)
}

// readBackup finds all that can be wrong with Options.Restore before anything is stored.
func (c *cluster) readBackup() (err error) {
	r := &restoration{path: c.options.Restore}
	if r.path == "" {
		return nil
	}
	if r.Summary, err = backup.ReadFile(r.path, nil); err != nil {
		return r.refusal(err)
	}
	var names []string
	for _, module := range r.Modules {
		names = append(names, module.Name)
	}
	slices.Sort(names)
	if wanted := c.config.Plan.BackedUp(); !slices.Equal(names, wanted) {
		return r.refusal(fmt.Errorf("it holds the data of %s, and %s needs that of %s",
			strings.Join(names, " and "), c.config.Plan.Name(), strings.Join(wanted, " and ")))
	}
	c.restoring = r
	return nil
}

// id names the backup in a folder's identity, and is "" if there is none.
func (r *restoration) id() string {
	if r == nil {
		return ""
	}
	return hex.EncodeToString(r.Hash[:])
}

func (c *cluster) createFolder(ctx context.Context) error {
	if c.restoring == nil {
		return c.folder.Create()
	}
	nodes := c.localNodes()
	if c.options.Replace != 0 {
		nodes = []int{c.options.Replace}
	}
	defer func() {
		if c.options.Replace != 0 && !c.folder.Replacing() {
			c.restoring = nil // the flags were left on
		}
	}()
	return c.folder.Restore(func() error {
		group, ctx := errgroup.WithContext(ctx)
		for _, node := range nodes {
			group.Go(func() error { return c.restoreNode(ctx, node) })
		}
		if err := group.Wait(); err != nil {
			return c.restoring.refusal(err)
		}
		return nil
	})
}

func (c *cluster) restoreNode(ctx context.Context, node int) error {
	read, err := backup.ReadFile(c.restoring.path, func(saved backup.Module, data io.Reader) error {
		modules := c.config.Plan.Modules
		i := slices.IndexFunc(modules, func(m plan.Module) bool { return m.Name() == saved.Name })
		if i < 0 {
			return nil // the hash will differ
		}
		plugin, err := c.startIdle(ctx, modules[i])
		if err == nil {
			defer plugin.Close()
			err = plugin.Load(ctx, datadir.ModuleDir(c.config.Data, node, saved.Name), data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", saved.Name, err)
		}
		return nil
	})
	if err == nil && read.Hash != c.restoring.Hash {
		return errors.New("it was replaced while it was being read")
	}
	return err
}

// startIdle starts a plugin that works on the data folder without running its module.
func (c *cluster) startIdle(ctx context.Context, module plan.Module) (*launch.Plugin, error) {
	return launch.Start(ctx, module.Command, []*os.File{c.folder.Lock}, zerolog.Nop())
}

func (r *restoration) String() (text string) {
	if r == nil {
		return ""
	}
	for _, module := range r.Modules {
		text += fmt.Sprintf("restore %s from %s, as %s had it at %s\n", module.Name, r.path, r.Composition, r.Saved.Format(time.RFC3339))
	}
	return text
}

// suggestMove adds to the refusal of another composition's folder how to bring its data over, if that can be done.
func (c *cluster) suggestMove(refusal error) error {
	o := c.options
	other, _, err := datadir.Look(o.Data)
	if err != nil || !errors.Is(refusal, datadir.ErrOtherComposition) {
		return refusal
	}
	for _, name := range c.config.Plan.BackedUp() {
		if !slices.Contains(strings.Split(other.Composition, "+"), name) {
			return refusal
		}
	}
	file := other.Composition + ".backup"
	save := []string{"mpcal-link", "snapshot", "save", file, "--data", o.Data}
	if last := lastRun(o.Data, other); !allBuiltin(last.Composition, o.Builtins) {
		save = append(save, "--compose", last.Composition)
	}
	restore := []string{"mpcal-link", "compose", o.Composition, "--restore", file, "--data", c.config.Data + "-" + c.config.Plan.Name()}
	if c.file != nil {
		restore = append(restore, "--cluster", o.ClusterFile, "--node", fmt.Sprint(o.Node))
	}
	return fmt.Errorf("%w. To move its data, run: %s && %s", refusal, shell.Words(save...), shell.Words(restore...))
}
