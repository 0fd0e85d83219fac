//go:build unix

package worktree

import "golang.org/x/sys/unix"

func wasRead(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) == nil && stat.Atim.Nano() > stat.Mtim.Nano()
}
