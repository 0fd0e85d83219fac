//go:build unix

package remote

import (
	"os"
	"syscall"
)

// launcherAttributes keep a launcher from the terminal. Ctrl-C is for us, so that
// the worker can clean up, and many launchers at once cannot ask for passwords.
func launcherAttributes() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setsid: true}
	endWithParent(attributes)
	return attributes
}

func endGroup(leader *os.Process, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-leader.Pid, signal)
}
