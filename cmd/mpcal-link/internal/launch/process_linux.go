package launch

import (
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// tieToParent also gives the child a process group of its own: Ctrl-C then reaches the parent
// alone, which stops its children in order.
func tieToParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// CPUTime returns the processor time that the processes have used so far, if all still run.
func CPUTime(pids []int) (total time.Duration, known bool) {
	for _, pid := range pids {
		clock := int32(^pid<<3 | 2) // what clock_getcpuclockid(3) returns
		var used unix.Timespec
		if unix.ClockGettime(clock, &used) != nil {
			return 0, false
		}
		total += time.Duration(used.Nano())
	}
	return total, true
}
