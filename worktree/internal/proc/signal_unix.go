//go:build unix

package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// SignalOf names the signal n for an exit code of 128+n, and is "" for any other.
func SignalOf(code int) string {
	if code <= 128 {
		return ""
	}
	return unix.SignalName(syscall.Signal(code - 128))
}
