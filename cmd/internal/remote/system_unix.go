//go:build unix

package remote

import (
	"io/fs"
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

func isOurs(entry fs.DirEntry) bool {
	info, err := entry.Info()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
