//go:build !linux

package child

import (
	"os/exec"
	"syscall"
)

func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

func lendTimerSlack(*exec.Cmd) (restore func()) { return func() {} }
