package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// syncData leaves out the file's times, which would cost a commit of the file system's own journal.
func syncData(file *os.File) error {
	for {
		if err := unix.Fdatasync(int(file.Fd())); err != unix.EINTR {
			return os.NewSyscallError("fdatasync", err)
		}
	}
}
