//go:build unix && !linux

package remote

import "syscall"

// endWithParent has no means here. If we are killed, a job that is still queued
// ends when its worker starts and finds its input closed.
func endWithParent(*syscall.SysProcAttr) {}
