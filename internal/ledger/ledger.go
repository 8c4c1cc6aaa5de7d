// Package ledger is what a perfect failure detector knows of each node's lives, and the file in which it keeps that.
//
// A life holds the file's lock from before it is counted until it has ended. So whoever gets the lock has proof
// that the last life in the file is over, and a parent that has seen its child die can say which life that was.
package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Tally counts, for each node from node 1, the births and deaths that are known. They alternate, so a count
// is odd while the latest known life has not been seen to end, and of two counts the larger tells all that both do.
type Tally []int64

// maxCount leaves room to count on.
const maxCount = 1 << 62

// Deaths returns how many of a node's lives have ended, with those that a replacement skipped.
func (t Tally) Deaths(node int) int64 { return t[node-1] / 2 }

// Died ends the node's latest known life. It never ends one that is yet to begin, so it may be repeated.
func (t Tally) Died(node int) Tally {
	after := slices.Clone(t)
	after[node-1] += after[node-1] % 2
	return after
}

// Outlived ends the node's first so many lives.
func (t Tally) Outlived(node int, lives int64) Tally {
	after := slices.Clone(t)
	after[node-1] = max(after[node-1], 2*lives)
	return after
}

// livesPerGeneration is more than a node can have in the second that separates two generations at the least.
const livesPerGeneration = 1 << 20

// Replaced ends all the lives of the node's earlier generations. The disk that counted them is gone,
// and so may be any node that heard of the last, so each generation numbers its own from a mark above them.
func (t Tally) Replaced(node int, generation int64) (Tally, error) {
	if generation < 0 || generation >= maxCount/(2*livesPerGeneration) {
		return nil, fmt.Errorf("cannot number the lives of generation %d; check the clock, and replace the node again", generation)
	}
	return t.Outlived(node, generation*livesPerGeneration), nil
}

// Born ends the node's latest known life, and begins the next.
func (t Tally) Born(node int) Tally {
	after := t.Died(node)
	after[node-1]++
	return after
}

// Merge returns all that either knows. It fails unless other is a tally of the same nodes.
func (t Tally) Merge(other Tally) (Tally, error) {
	if len(other) != len(t) || slices.ContainsFunc(other, func(count int64) bool { return count < 0 || count > maxCount }) {
		return nil, fmt.Errorf("expected a count of births and deaths for each of %d nodes", len(t))
	}
	both := slices.Clone(t)
	for i, count := range other {
		both[i] = max(both[i], count)
	}
	return both, nil
}

const formatVersion = 1

type stored struct {
	Version int   `json:"version"`
	Tally   Tally `json:"tally"`
}

// Encode returns the contents of a ledger's file.
func (t Tally) Encode() ([]byte, error) { return json.Marshal(stored{formatVersion, t}) }

// Ledger is a detector's file, locked.
type Ledger struct {
	Path  string
	Tally Tally // as it was found; all 0 if there was no file
	lock  *os.File
}

// lockPatience lets a process that has just been killed finish dying.
const lockPatience = 5 * time.Second

// Open locks and reads the ledger of a detector in a module's folder.
func Open(dir, detector string, nodes int) (*Ledger, error) {
	l := &Ledger{Path: filepath.Join(dir, detector+".ledger"), Tally: make(Tally, nodes)}
	var err error
	if l.lock, err = os.OpenFile(l.Path+".lock", os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	if err = l.acquire(); err == nil {
		err = l.read()
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Ledger) acquire() error {
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if err := syscall.Flock(int(l.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			return os.NewSyscallError("flock", err)
		}
	}
	return fmt.Errorf("%s is held by a process that still runs", l.Path)
}

func (l *Ledger) read() error {
	text, err := os.ReadFile(l.Path)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var file stored
	if err = json.Unmarshal(text, &file); file.Version > formatVersion {
		return fmt.Errorf("%s has format %d, and this mpcal-link reads only %d; use the one that wrote it", l.Path, file.Version, formatVersion)
	}
	if err == nil {
		l.Tally, err = l.Tally.Merge(file.Tally)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", l.Path, err)
	}
	return nil
}

// Close gives up the lock.
func (l *Ledger) Close() { l.lock.Close() }
