package remote

import (
	"os"
	"syscall"
)

// launcherAttributes keep Ctrl-C from a launcher, so that its worker can clean up.
func launcherAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func endGroup(leader *os.Process, _ bool) { _ = leader.Kill() }
