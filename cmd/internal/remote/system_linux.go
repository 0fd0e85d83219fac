package remote

import "syscall"

// endWithParent takes a job out of the queue even if we are killed.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
