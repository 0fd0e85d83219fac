// Package private makes the folders in which copies of the user's files are kept. Other
// users cannot enter them, and one that a killed process left is found again.
package private

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Dir makes a folder that only its owner can enter, or makes the one that is there so.
func Dir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if IsOpen(dir) {
		_ = os.Chmod(dir, 0o700) // Some file systems have no modes.
	}
	return nil
}

// IsOpen reports whether a folder's mode lets other users in.
func IsOpen(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode().Perm()&0o077 != 0
}

// RemoveAll is [os.RemoveAll] for what checks and installs leave: it also deletes folders
// that they made read-only.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	Unlock(path)
	return os.RemoveAll(path)
}

// Unlock makes every folder at or below path writable that it can. It follows no links.
func Unlock(path string) {
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o700 != 0o700 {
				_ = os.Chmod(path, info.Mode().Perm()|0o700)
			}
		}
		return nil
	})
}
