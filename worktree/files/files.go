// Package files answers small questions about paths, and copies folders.
//
// A name is a path from the top of a checkout or a worktree, with slashes, and "." for the
// top itself.
package files

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// MaxText bounds the size of a file that is read to learn from it, or to edit its copy.
const MaxText = 64 << 20

// Within reports that name is dir, or lies in it.
func Within(name, dir string) bool {
	return name == dir || dir == "." || strings.HasPrefix(name, dir+"/")
}

func WithinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(name, dir) })
}

// FoldersAbove lists the folders that hold name, the nearest first and the top last.
func FoldersAbove(name string) (dirs []string) {
	for name != "." {
		name = path.Dir(name)
		dirs = append(dirs, name)
	}
	return dirs
}

// NameIn returns the name in root of an absolute path, which may get there through links.
func NameIn(root, abs string) (string, bool) {
	if root == "" || !filepath.IsAbs(abs) {
		return "", false
	}
	if rel, err := filepath.Rel(root, abs); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	rel, err := filepath.Rel(root, RealPath(abs))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// RealPath follows the links in as much of a path as exists.
func RealPath(abs string) string {
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	if filepath.Dir(abs) == abs {
		return abs
	}
	return filepath.Join(RealPath(filepath.Dir(abs)), filepath.Base(abs))
}

func Exists(abs string) bool {
	_, err := os.Stat(abs)
	return err == nil
}

func IsFolder(abs string) bool {
	info, err := os.Stat(abs)
	return err == nil && info.IsDir()
}

// Occupied reports that something is at that path, if only a broken link.
func Occupied(abs string) bool {
	_, err := os.Lstat(abs)
	return err == nil
}

// Reachable reports that only plain folders lie on the way from top to name. A commit's
// link, or one made by --link, could lead a write or a deletion to the user's files.
func Reachable(top, name string) bool {
	return !slices.ContainsFunc(FoldersAbove(name), func(dir string) bool {
		info, err := os.Lstat(filepath.Join(top, dir))
		return err == nil && !info.IsDir()
	})
}

// Glob returns the names in top that match a glob from its folder dir.
func Glob(top, dir, glob string) (names []string) {
	matches, _ := fs.Glob(os.DirFS(filepath.Join(top, dir)), glob) // The globs are ours, and valid.
	for _, match := range matches {
		names = append(names, path.Join(dir, match))
	}
	return names
}
