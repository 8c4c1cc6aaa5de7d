//go:build !linux

package launch

import (
	"os/exec"
	"time"
)

func tieToParent(*exec.Cmd) {}

// CPUTime is known on Linux only.
func CPUTime([]int) (total time.Duration, known bool) { return 0, false }
