package wiring

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// backupContract is the one whose indices and barriers a backup goes by.
const backupContract = "TotalOrder"

// BackupPorts returns the ports that a backup could go by. A module with a [backup] table has one.
func (m *Module) BackupPorts() []*Resource {
	return slices.DeleteFunc(slices.Clone(m.Resources), func(r *Resource) bool {
		return r.Kind != stock.Port || r.Settings.Requires != backupContract
	})
}

func (w *wirer) checkBackup() {
	backup := w.Manifest.Backup
	if backup == nil || len(w.mistakes) > 0 { // a resource that is missing would be blamed twice
		return
	}
	if count := len(w.BackupPorts()); count != 1 {
		w.mistakes.Add(w.Manifest.Pos("backup"), "a module with [backup] requires %s on one port, and this has %d such ports", backupContract, count)
	}
	var variables, stored []string
	for _, r := range w.Resources {
		switch {
		case r.Provides():
			w.mistakes.Add(w.Manifest.Pos("backup"), "a backup holds no provider's state, and this module provides %s", r.Settings.Provides)
		case r.Kind == stock.File && !slices.Contains(backup.Omit, r.Name):
			w.mistakes.Add(w.Manifest.Pos("backup", "omit"), "a backup holds no files; list %q in omit, or keep it in a variable", r.Name)
		case r.Kind == stock.DurableVariable || r.Kind == stock.LazyVariable:
			variables = append(variables, r.Name)
		}
		if r.Kind == stock.File || r.Variable && r.Stored {
			stored = append(stored, r.Name)
		}
	}
	if !slices.Contains(variables, backup.Index) {
		w.mistakes.Add(w.Manifest.Pos("backup", "index"), "expected index to name the stored variable that counts the commands applied, found %q%s (there are %v)",
			backup.Index, source.Suggest(backup.Index, variables), variables)
	}
	for _, name := range backup.Omit {
		if !slices.Contains(stored, name) {
			w.mistakes.Add(w.Manifest.Pos("backup", "omit"), "the module stores no %q%s (it stores %v)", name, source.Suggest(name, stored), stored)
		}
	}
}
