package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// ReplaceAll is [shell.Replace] for a command and its environment.
func ReplaceAll(c *worktree.Command, replace func(variable, word string) string) {
	c.Args = shell.Replace(c.Args, replace)
	c.Env = slices.Clone(c.Env)
	for i, entry := range c.Env {
		if name, value, ok := strings.Cut(entry, "="); ok {
			c.Env[i] = name + "=" + replace(name, value)
		}
	}
}

// MapList changes each folder in a list such as PATH.
func MapList(list string, change func(dir string) string) string {
	dirs := filepath.SplitList(list)
	for i, dir := range dirs {
		dirs[i] = change(dir)
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}

// InProbe returns the probe's counterpart of a path in the checkout, and any other as it is.
func InProbe(root string, site worktree.Site, abs string) string {
	name, inside := files.NameIn(root, abs)
	if _, already := files.NameIn(site.Seen, abs); !inside || already {
		return abs
	}
	return filepath.Join(site.Seen, name)
}

// Getenv returns a variable's value among NAME=value entries, of which the last counts.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// EndsLike reports whether a glob matches a file's path from some folder on.
func EndsLike(name, glob string) bool { return doublestar.MatchUnvalidated("**/"+glob, name) }
