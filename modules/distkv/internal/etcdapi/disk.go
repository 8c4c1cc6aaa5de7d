package etcdapi

import (
	"io/fs"
	"path/filepath"
)

// diskBytes returns the space that the files under dir take up. Files that vanish meanwhile count for nothing.
func diskBytes(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			total += allocated(info)
		}
		return nil
	})
	return total
}
