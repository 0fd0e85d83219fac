package worktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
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
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return mirror(source, root, name)
}

// carry brings the check's files into the worktree. No link in a commit can lead it
// outside: it writes through an os.Root, and not below a link.
func (w *Worktree) carry() error {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range slices.Concat(w.check.Copy, w.check.Supply, w.check.Link) {
		if err := CheckPath(name); err != nil {
			return fmt.Errorf("carry %s: %w", name, err)
		}
		if link := linkAbove(root, name); link != "" {
			return unfitError(fmt.Sprintf("%s is a link here, so %s cannot be brought in", link, name))
		}
		_, missing := root.Lstat(name)
		switch {
		case slices.Contains(w.check.Link, name) && w.check.SamePath && !w.offering:
			// A link would point at itself there, so each command gets a mount.
		case slices.Contains(w.check.Link, name):
			err = makeRoom(root, name)
			if err == nil {
				// On Windows, root would make a file's link even for a folder.
				err = os.Symlink(filepath.Join(w.check.Root, name), filepath.Join(w.dir, name))
			}
		case missing != nil || slices.Contains(w.check.Copy, name):
			err = mirror(filepath.Join(w.check.Files, name), root, name)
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

func (w *Worktree) copiesFolder(name string) bool { return isDir(filepath.Join(w.check.Files, name)) }

// makeRoom clears the way for a new entry.
func makeRoom(root *os.Root, name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && !info.IsDir() {
			if err := root.Remove(dir); err != nil {
				return err
			}
		}
	}
	return errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.RemoveAll(name))
}

// mirror lays source over name in root. It keeps modification times, by which it
// knows the files that need no copying the next time.
func mirror(source string, root *os.Root, name string) error {
	return filepath.WalkDir(source, func(from string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		to := path.Join(name, filepath.ToSlash(strings.TrimPrefix(from, source)))
		have, missing := root.Lstat(to)
		switch {
		case entry.Name() == ".git" && info.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git":
			return nil
		case info.IsDir() && (missing != nil || !have.IsDir()):
			return errors.Join(makeRoom(root, to), root.Mkdir(to, 0o700), root.Chmod(to, info.Mode().Perm()|0o700))
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := os.Readlink(from)
			return errors.Join(err, makeRoom(root, to), root.Symlink(target, to))
		case !info.Mode().IsRegular():
			return nil
		case missing == nil && have.Mode() == info.Mode() && have.Size() == info.Size() && have.ModTime().Equal(info.ModTime()):
			return nil
		}
		return copyFile(from, info, root, to)
	})
}

func copyFile(from string, info fs.FileInfo, root *os.Root, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := makeRoom(root, to); err != nil {
		return err
	}
	out, err := root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close(), root.Chtimes(to, info.ModTime(), info.ModTime()))
}
