package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// CheckPath returns an error unless a path, with slashes, may be copied or linked
// into a worktree.
func CheckPath(name string) error {
	switch {
	case !filepath.IsLocal(filepath.FromSlash(name)):
		return errors.New("it is outside the checkout")
	case path.Clean(name) == ".":
		return errors.New("it is the whole checkout")
	case slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"):
		return errors.New("it is git's own")
	}
	return nil
}

// Snapshot copies a file or folder to the path name in dir, a folder for
// [Check].Files. If source is a link, it copies what that points to.
func Snapshot(source, dir, name string) error {
	if err := CheckPath(name); err != nil {
		return err
	}
	source, err := filepath.EvalSymlinks(source)
	if err != nil {
		return err
	}
	return files.Copy{From: source, To: filepath.Join(dir, name), Over: true, Skip: isGitsOwn}.Run(context.Background())
}

func isGitsOwn(_ string, entry fs.DirEntry) bool { return entry.Name() == ".git" }

// carry brings the check's files into the worktree. No link in a commit can lead it
// outside: it writes nothing below a link.
func (w *Worktree) carry(ctx context.Context, p Probe) error {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, users := range slices.Concat(w.check.Copy, w.check.Supply, w.check.Link) {
		name := users
		if inner, isInner := strings.CutPrefix(users, w.check.Subdir+"/"); isInner && p.Subdir != "" && !slices.Contains(w.check.Link, users) {
			name = path.Join(p.Subdir, inner)
		}
		if err := CheckPath(name); err != nil {
			return fmt.Errorf("carry %s: %w", name, err)
		}
		if link := linkAbove(root, name); link != "" {
			return unfitError(fmt.Sprintf("%s is a link here, so %s cannot be brought in", link, name))
		}
		_, missing := root.Lstat(name)
		switch {
		case slices.Contains(w.check.Link, users) && w.check.SamePath && !w.offering:
			// A link would point at itself there, so each command gets a mount.
		case slices.Contains(w.check.Link, users):
			err = makeRoom(root, name)
			if err == nil {
				// On Windows, root would make a file's link even for a folder.
				err = os.Symlink(filepath.Join(w.check.Root, name), filepath.Join(w.dir, name))
			}
		case missing != nil || slices.Contains(w.check.Copy, users):
			c := files.Copy{From: filepath.Join(w.check.Files, users), To: filepath.Join(w.dir, name), AsLink: true, Over: true}
			if err = makeWay(root, name); err == nil {
				err = c.Run(ctx)
			}
		}
		if err != nil {
			return fmt.Errorf("carry %s: %w", name, err)
		}
	}
	return nil
}

// linkAbove returns a folder on the way to name that is a link, or "".
func linkAbove(root *os.Root, name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := root.Readlink(dir); err == nil {
			return dir
		}
	}
	return ""
}

// removeLinks takes the links to the user's files out before git gets to work.
func (w *Worktree) removeLinks() error {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range w.check.Link {
		if _, notLink := root.Readlink(name); notLink == nil {
			err = errors.Join(err, root.Remove(name))
		}
	}
	return err
}

func (c Check) copiesFolder(name string) bool { return isDir(filepath.Join(c.Files, name)) }

// makeRoom clears the way for a new entry.
func makeRoom(root *os.Root, name string) error {
	if err := makeWay(root, name); err != nil {
		return err
	}
	return root.RemoveAll(name)
}

// makeWay makes the folders above name, in place of any file or link.
func makeWay(root *os.Root, name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && !info.IsDir() {
			if err := root.Remove(dir); err != nil {
				return err
			}
		}
	}
	return root.MkdirAll(path.Dir(name), 0o777)
}
