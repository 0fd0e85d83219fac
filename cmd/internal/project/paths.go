package project

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// In this package a name is a path from the top of a checkout or a worktree, with
// slashes, and "." for the top itself.

// maxText bounds the size of a file that is read to learn from it.
const maxText = 64 << 20

func within(name, dir string) bool {
	return name == dir || dir == "." || strings.HasPrefix(name, dir+"/")
}

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(name, dir) })
}

// foldersAbove lists the folders that hold name, the nearest first and the top last.
func foldersAbove(name string) (dirs []string) {
	for name != "." {
		name = path.Dir(name)
		dirs = append(dirs, name)
	}
	return dirs
}

// nameIn returns the name in root of an absolute path, which may get there through links.
func nameIn(root, abs string) (string, bool) {
	if root == "" || !filepath.IsAbs(abs) {
		return "", false
	}
	if rel, err := filepath.Rel(root, abs); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel), true
	}
	rel, err := filepath.Rel(root, realPath(abs))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// realPath follows the links in as much of a path as exists.
func realPath(abs string) string {
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	if filepath.Dir(abs) == abs {
		return abs
	}
	return filepath.Join(realPath(filepath.Dir(abs)), filepath.Base(abs))
}

func exists(abs string) bool {
	_, err := os.Stat(abs)
	return err == nil
}

func isFolder(abs string) bool {
	info, err := os.Stat(abs)
	return err == nil && info.IsDir()
}

// occupied reports that something is at that path, if only a broken link.
func occupied(abs string) bool {
	_, err := os.Lstat(abs)
	return err == nil
}

// reachable reports that only plain folders lie on the way from top to name. A commit's
// link, or one made by --link, could lead a write or a deletion to the user's files.
func reachable(top, name string) bool {
	return !slices.ContainsFunc(foldersAbove(name), func(dir string) bool {
		info, err := os.Lstat(filepath.Join(top, dir))
		return err == nil && !info.IsDir()
	})
}

// globIn returns the names in top that match a glob from its folder dir.
func globIn(top, dir, glob string) (names []string) {
	matches, _ := fs.Glob(os.DirFS(filepath.Join(top, dir)), glob) // The globs are ours, and valid.
	for _, match := range matches {
		names = append(names, path.Join(dir, match))
	}
	return names
}

// readText returns a regular file's text, or "" if it has none to give.
func readText(abs string) string {
	if info, err := os.Stat(abs); err != nil || !info.Mode().IsRegular() || isCompiled(abs) {
		return ""
	}
	content, err := text.ReadFile(abs, maxText)
	if err != nil {
		return ""
	}
	return text.Decode(content)
}

// digest returns a short key for some texts.
func digest(texts ...string) string {
	sum := sha256.New()
	for _, t := range texts {
		fmt.Fprintf(sum, "%d:%s", len(t), t)
	}
	return fmt.Sprintf("%.10x", sum.Sum(nil))
}

// lookup returns a variable's value among NAME=value entries, of which the last counts.
func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
