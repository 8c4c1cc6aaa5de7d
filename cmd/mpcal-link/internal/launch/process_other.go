//go:build !linux

package launch

import (
	"os/exec"
	"time"
)

func tieToParent(*exec.Cmd) {}

// CPUTime is known on Linux only.
func CPUTime([]int) (total time.Duration, known bool) { return 0, false }

// Memory is known on Linux only.
func Memory([]int) (pss, rss uint64, known bool) { return 0, 0, false }

// Freeze works on Linux only: elsewhere, a frozen process could outlive this one.
func Freeze([]int) (thaw func()) { return func() {} }
