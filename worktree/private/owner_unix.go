//go:build unix

package private

import (
	"os"
	"syscall"
)

// IsMine reports whether a file exists and belongs to this user.
func IsMine(path string) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
