package disk

import "golang.org/x/sys/unix"

// Free returns the bytes that an ordinary user may still write on the disk that holds dir.
func Free(dir string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}
