// Package child starts processes that cannot outlive this one, and starts them again when they die.
//
// On Linux the kernel kills a child, even a stopped one, when the thread that started it ends.
// Elsewhere a child must notice by itself that its parent is gone.
package child

import (
	"os/exec"
	"runtime"
)

// OneThread is the entry of an environment that has a Go program run one goroutine at a time.
const OneThread = "GOMAXPROCS=1"

// Tie calls start, which must start cmd, on a thread that lasts until release is called.
// Call release once the child has been waited for, or if start fails.
func Tie(cmd *exec.Cmd, start func() error) (release func(), err error) {
	cmd.SysProcAttr = dieWithParent()
	started, released := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer lendTimerSlack(cmd)()
		started <- start()
		<-released
	}()
	return func() { close(released) }, <-started
}
