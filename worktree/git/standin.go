package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// A stand-in is a repository of a probe's own. To whatever only reads, it looks like the
// user's: it has a copy of their settings, refs and hooks, and borrows their objects.
// Whatever is written stays in it, and is gone when the next probe starts.

const (
	alternatesFile = "objects/info/alternates"
	packedRefs     = "packed-refs"
	// standInMark is in every stand-in, so that a check's own `git init` is noticed.
	standInMark = "culprit-stand-in"
)

// lasting is what a stand-in keeps from one probe to the next, beside our own files.
var lasting = []string{"HEAD", "index", "objects", "lfs", "modules", annexFolder, "borrowed"}

// A Loan is a file or folder that a stand-in needs at Target when the user's git folder
// is out of sight. Target exists, and is for a read-only mount.
type Loan struct{ Source, Target string }

// StandIn returns the tree in dir, with a stand-in for r as its .git folder. Call
// [Tree.Renew] before any other use. If seenAt is set, commands see dir at that path and
// are given the tree's [Tree.Loans]. Git inherits hold, which may be nil.
func (r *Repo) StandIn(dir, seenAt string, hold *os.File) *Tree {
	t := r.Tree(filepath.Join(dir, ".git"), dir, hold)
	t.isPersonal = false
	t.original = &original{git: r.git, commonDir: r.CommonDir, ownDir: r.GitDir, lenders: []string{r.CommonDir}}
	if seenAt != "" {
		t.seenGitDir = filepath.Join(seenAt, ".git")
	}
	return t
}

// HasStandIn reports that the tree's git folder is a stand-in still.
func (t *Tree) HasStandIn() bool {
	info, err := os.Lstat(t.GitDir)
	return err == nil && info.IsDir() && files.Exists(filepath.Join(t.GitDir, standInMark))
}

// Reread has the next [Tree.Renew] look at the user's repository again.
func (t *Tree) Reread() {
	t.likeness = nil
	t.submodules = nil
}

// Renew makes the stand-in, or undoes what commands have done to it. It leaves the index.
// The user's repository is read only the first time, and the refs are only written if
// they have changed, so the cost does not grow with the repository.
func (t *Tree) Renew(ctx context.Context) (err error) {
	if t.likeness == nil {
		t.packed = nil
		if t.likeness, err = t.original.read(ctx, relativeTo(t.GitDir, t.Dir)); err != nil {
			return fmt.Errorf("read the repository's settings and refs: %w", err)
		}
	}
	if err := t.forgetWrites(); err != nil {
		return err
	}
	for _, folder := range []string{"hooks", "info", "objects/info", "refs/heads", "refs/tags"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(t.GitDir, folder), 0o777))
	}
	for name, file := range t.likeness.files {
		err = errors.Join(err, t.write(name, file))
	}
	for name, source := range t.likeness.large {
		err = errors.Join(err, t.borrow(source, name))
	}
	if !files.Exists(filepath.Join(t.GitDir, "HEAD")) {
		err = errors.Join(err, t.write("HEAD", File{Content: []byte("ref: refs/heads/culprit-unborn\n")}))
	}
	if t.packed == nil {
		err = errors.Join(err, t.write(packedRefs, File{Content: t.likeness.refs}))
		t.packed, _ = os.Lstat(filepath.Join(t.GitDir, packedRefs))
	}
	return errors.Join(err, t.borrowObjects(), t.write(standInMark, File{}))
}

// forgetWrites empties the git folder of all but what lasts.
func (t *Tree) forgetWrites() error {
	packed, _ := os.Lstat(filepath.Join(t.GitDir, packedRefs))
	if !isSameVersion(packed, t.packed) {
		t.packed = nil
	}
	entries, err := os.ReadDir(t.GitDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		name := entry.Name()
		isOurs := strings.HasPrefix(name, "culprit-") && !strings.HasSuffix(name, ".lock")
		isIndex := strings.HasPrefix(name, "sharedindex.")
		stays := isOurs || isIndex || slices.Contains(lasting, name) || name == packedRefs && t.packed != nil
		if !stays {
			err = errors.Join(err, os.RemoveAll(filepath.Join(t.GitDir, name)))
		}
	}
	return err
}

// isSameVersion reports that a file was neither replaced nor written between two looks.
func isSameVersion(a, b os.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size()
}

// write makes a file that only the user can read, as settings may hold credentials.
func (t *Tree) write(name string, file File) error {
	path := filepath.Join(t.GitDir, name)
	mode := os.FileMode(0o600)
	if file.Executable {
		mode = 0o700
	}
	if have, err := os.ReadFile(path); err == nil && slices.Equal(have, file.Content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, file.Content, mode)
}

// borrowObjects lets git read the user's objects. Git LFS finds its own beside them.
func (t *Tree) borrowObjects() (err error) {
	var real, seen []byte
	for i, lender := range t.original.lenders {
		real = fmt.Appendln(real, filepath.ToSlash(filepath.Join(lender, "objects")))
		if t.seenGitDir == "" {
			continue
		}
		borrowed := filepath.Join("borrowed", strconv.Itoa(i))
		seen = fmt.Appendln(seen, filepath.Join(t.seenGitDir, borrowed, "objects"))
		for _, name := range []string{"objects", "lfs"} {
			err = errors.Join(err, t.borrow(filepath.Join(lender, name), filepath.Join(borrowed, name)))
		}
	}
	err = errors.Join(err, t.write(alternatesFile, File{Content: real}))
	if t.seenGitDir == "" {
		return err
	}
	const seenFile = "culprit-alternates"
	err = errors.Join(err, t.write(seenFile, File{Content: seen}))
	return errors.Join(err, t.borrow(filepath.Join(t.GitDir, seenFile), alternatesFile))
}

// borrow makes source, if it exists, appear under a name in the git folder.
func (t *Tree) borrow(source, name string) error {
	info, missing := os.Stat(source)
	if missing != nil {
		return nil //nolint:nilerr // There is nothing to borrow.
	}
	target := filepath.Join(t.GitDir, name)
	if t.seenGitDir == "" {
		err := os.MkdirAll(filepath.Dir(target), 0o777)
		link(source, target)
		return err
	}
	if loan := (Loan{Source: source, Target: filepath.Join(t.seenGitDir, name)}); !slices.Contains(t.loans, loan) {
		t.loans = append(t.loans, loan)
	}
	switch {
	case info.IsDir():
		return os.MkdirAll(target, 0o777)
	case files.Exists(target):
		return nil
	}
	return t.write(name, File{})
}

// Loans lists what the tree and its submodules need of the user's git folders.
func (t *Tree) Loans() []Loan {
	loans := slices.DeleteFunc(slices.Clone(t.loans), func(loan Loan) bool {
		// An earlier command may have deleted it.
		return !files.Exists(filepath.Join(t.GitDir, relativeTo(t.seenGitDir, loan.Target))) || !files.Exists(loan.Source)
	})
	for _, sub := range t.submodules {
		loans = append(loans, sub.Loans()...)
	}
	return loans
}
