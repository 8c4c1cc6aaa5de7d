package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/link/internal/backup"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
)

// Backup says what Save saves. Errors name these fields by the flags of `mpcal-link snapshot save`.
type Backup struct {
	// Target is the cluster, which may be stopped. If none runs under ./mpcal-link-data, it is by default the only one there.
	Target Target
	// File is replaced, at once and only by a whole backup.
	File string
	// Stale takes what a stopped cluster's nodes have stored, which needs no quorum and may lack the last writes.
	Stale bool
}

// Save writes a backup for Options.Restore, which holds every write that was acknowledged before the call.
// To do so it runs a stopped cluster for a moment. Of the options it reads HostCommand, Builtins, Out and Log,
// and Composition, which only a stopped cluster with modules that are not built in needs.
func Save(ctx context.Context, b Backup, options Options) error {
	draft, err := backup.NewDraft(b.File)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", b.File, err)
	}
	defer draft.Close()
	summary, err := b.fill(ctx, draft, options)
	if ctx.Err() != nil {
		return fmt.Errorf("the save was interrupted, and %s is as it was", b.File)
	}
	if err != nil {
		return err
	}
	if err := draft.Keep(); err != nil {
		return fmt.Errorf("cannot write %s: %w", b.File, err)
	}
	for _, module := range summary.Modules {
		fmt.Fprintf(options.Out, "saved   %s of %s in %s, as of index %d on node %d\n", module.Name, summary.Composition, b.File, module.Index, module.Node)
	}
	if b.Stale {
		fmt.Fprintln(options.Out, "stale   writes that were acknowledged after that index are not in it")
	}
	return nil
}

func (b Backup) fill(ctx context.Context, draft *backup.Draft, options Options) (none backup.Summary, err error) {
	if len(b.Target.Endpoints) == 0 {
		if b.Target.Data == "" {
			if b.Target.Data, err = findAny(); err != nil {
				return none, err
			}
		}
		identity, running, err := datadir.Look(b.Target.Data)
		if err != nil {
			return none, err
		}
		if len(running) == 0 {
			options.Data = b.Target.Data
			return saveStopped(ctx, draft, identity, b.Stale, options)
		}
	}
	if b.Stale {
		return none, errors.New("--stale reads the folder of a stopped cluster; stop this one and give its folder with --data, or leave --stale out")
	}
	h, err := Status(ctx, b.Target)
	if err != nil {
		return none, err
	}
	return saveLive(ctx, draft, h.hosts, h.nodes)
}

// saveLive takes the backup of the first node that serves and gives a whole one.
func saveLive(ctx context.Context, draft *backup.Draft, hosts health.Client, nodes []health.Node) (backup.Summary, error) {
	var failure error
	idle := "no cluster is running there"
	for _, node := range nodes {
		if !node.Serving {
			idle = node.Error
			continue
		}
		summary, err := draft.Fill(func(w io.Writer) error { return hosts.FetchBackup(ctx, node.HTTP, w) })
		if err == nil {
			return summary, nil
		}
		failure = fmt.Errorf("cannot save from node %d: %w", node.ID, err)
	}
	if failure == nil {
		failure = fmt.Errorf("cannot save, since no node serves (%s); if no quorum is left, stop the nodes and save from a folder with --stale", idle)
	}
	return backup.Summary{}, failure
}

// findAny returns the folder under the default root in which a cluster runs, or else the only one there.
func findAny() (string, error) {
	if running, err := findRunning(); running != "" || err != nil {
		return running, err
	}
	entries, _ := os.ReadDir(defaultRoot) // findRunning has read it
	var folders []string
	for _, entry := range entries {
		folder := filepath.Join(defaultRoot, entry.Name())
		if _, _, err := datadir.Look(folder); err == nil {
			folders = append(folders, folder)
		}
	}
	switch len(folders) {
	case 0:
		return "", errors.New("there is no cluster under ./" + defaultRoot + "; name one with --data or --endpoints")
	case 1:
		return folders[0], nil
	}
	return "", fmt.Errorf("there are stopped clusters in %s; choose one with --data", strings.Join(folders, " and "))
}
