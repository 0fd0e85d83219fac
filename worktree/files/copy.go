package files

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// copiers is how many files are copied at once. Copying mostly waits for the disk.
const copiers = 8

// A Copy is a copy of a file or folder of the user's. Only a copy is safe to lend:
// a write goes through a symbolic link, and through a hard one too. Where the file
// system can share blocks, io.Copy does.
type Copy struct {
	From, To string
	// Skip, if set, is given names in from.
	Skip func(name string, entry fs.DirEntry) bool
	// Relink, if set, returns the target for the copy of a link.
	Relink func(name, target string) string
	// Edit, if set, returns how to change a text file, or nil.
	Edit func(name string) func(content string) string
	// Age is taken off the modification times.
	Age time.Duration
	// AsLink copies From as it is if it is a link. Otherwise what it points to is copied.
	AsLink bool
	// Over lays the copy over what is at To. A file of the same size and time is left there.
	Over bool
}

func (c Copy) Run(ctx context.Context) error {
	from := c.From
	if !c.AsLink {
		from = RealPath(from)
	}
	if err := os.MkdirAll(filepath.Dir(c.To), 0o777); err != nil {
		return err
	}
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(copiers)
	err := filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if err != nil || stopped.Err() != nil {
			return errors.Join(UnlessUnreadable(err), context.Cause(stopped))
		}
		name := path.Clean("./" + filepath.ToSlash(source[len(from):]))
		to := filepath.Join(c.To, name)
		skipped := name != "." && c.Skip != nil && c.Skip(name, entry)
		if c.Over && !skipped {
			if skipped, err = clearFor(entry, to); err != nil {
				return err
			}
		}
		switch {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped:
		case entry.IsDir():
			return copyFolder(entry, to)
		case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // A junction on Windows is irregular.
			return c.copyLink(name, source, to)
		case entry.Type().IsRegular():
			group.Go(func() error { return c.copyFile(name, source, to) })
		}
		return nil
	})
	return errors.Join(group.Wait(), err)
}

// clearFor deletes what is in the way of an entry's copy, unless that is the same file.
func clearFor(entry fs.DirEntry, to string) (isThere bool, err error) {
	have, missing := os.Lstat(to)
	want, gone := entry.Info()
	switch {
	case missing != nil || gone != nil || have.IsDir() && want.IsDir():
		return false, nil //nolint:nilerr // Nothing is in the way.
	case have.Mode().IsRegular() && have.Mode()&0o100 == want.Mode()&0o100 && have.Size() == want.Size() && have.ModTime().Equal(want.ModTime()):
		return true, nil
	}
	return false, os.RemoveAll(to)
}

// copyFolder makes an empty folder that others can enter no more than they can the original.
func copyFolder(entry fs.DirEntry, to string) error {
	info, err := entry.Info()
	if err != nil {
		return UnlessUnreadable(err)
	}
	return os.MkdirAll(to, info.Mode().Perm()|0o700)
}

// UnlessUnreadable passes over what the user cannot read either, or has just deleted.
func UnlessUnreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (c Copy) copyLink(name, source, to string) error {
	target, err := os.Readlink(source)
	if err != nil {
		return UnlessUnreadable(err)
	}
	if c.Relink != nil {
		target = c.Relink(name, target)
	}
	return os.Symlink(target, to)
}

func (c Copy) copyFile(name, source, to string) error {
	in, err := os.Open(source)
	if err != nil {
		return UnlessUnreadable(err)
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	var content io.Reader = in
	if c.Edit != nil && info.Size() <= MaxText {
		content, err = edited(in, c.Edit(name))
	}
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, info.ModTime().Add(-c.Age)))
}

func edited(in io.Reader, edit func(string) string) (io.Reader, error) {
	if edit == nil {
		return in, nil
	}
	content, err := io.ReadAll(in)
	if !bytes.ContainsRune(content, 0) {
		content = []byte(edit(string(content)))
	}
	return bytes.NewReader(content), err
}

// Head returns the first bytes of a regular file, or nothing.
func Head(abs string) []byte {
	if info, err := os.Stat(abs); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(abs)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return start
}

func IsCompiled(abs string) bool { return Compiled(Head(abs)) }

// IsBuildOutput reports that a file is a compiled program, or an object by its extension. Other compiled files may
// be the fixtures of a test.
func IsBuildOutput(abs string, objects []string) bool {
	info, err := os.Lstat(abs)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	mayRun := info.Mode()&0o100 != 0 || filepath.Ext(abs) == ".exe" || slices.Contains(objects, filepath.Ext(abs))
	return mayRun && IsCompiled(abs)
}

// Compiled reports that a file which starts so is a compiler's output. In a probe, one
// of the user's would stand for today's code.
func Compiled(start []byte) bool {
	return slices.ContainsFunc([]string{
		"\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm", "!<arch>", "MZ\x90", "MZx",
	}, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
}
