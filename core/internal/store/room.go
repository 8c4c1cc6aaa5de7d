package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// reserve is the disk space left to Badger's own flushes and compactions. It writes through
// memory maps, so a full disk would be a SIGBUS rather than an error.
var reserve int64 = 128 << 20

const (
	roomPause    = 100 * time.Millisecond
	roomWarnings = 100 // pauses from one warning to the next
)

// CheckRoom fails if writing so many bytes in dir would leave the stores there too little.
func CheckRoom(dir string, bytes int64) error {
	free, err := disk.Free(dir)
	if needed := reserve + bytes; err == nil && free < needed {
		return fullDisk{free, needed}
	}
	return err
}

type fullDisk struct{ free, needed int64 }

func (f fullDisk) Error() string {
	return fmt.Sprintf("the disk is nearly full: %d MiB are free, and %d are needed", f.free>>20, f.needed>>20)
}

// awaitRoom makes a full disk look like a slow one, which every protocol bears.
func (d *database) awaitRoom(bytes int) error {
	for pauses := 0; ; pauses++ {
		err := CheckRoom(d.dir, int64(bytes))
		if _, full := errors.AsType[fullDisk](err); !full || d.patience.Err() != nil {
			return err
		}
		if pauses%roomWarnings == 0 {
			d.log.log.Error().Msgf("%v; the module waits until there is room in %s", err, d.dir)
		}
		select {
		case <-d.patience.Done():
		case <-time.After(roomPause):
		}
	}
}
