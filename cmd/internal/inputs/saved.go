package inputs

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

func filesDir(repo *git.Repo, s *state.Session) string {
	return state.NewStore(repo.CommonDir).FilesDir(s.ID)
}

// Save copies the inputs into a new folder of the session's, and returns their list. What
// the stored session uses stays whole.
func (c *Captured) Save() (state.Carried, error) {
	carried := state.Carried{Copy: slices.Concat(c.session.Settings.Copy, c.Named)}
	if len(carried.Copy)+len(c.scripts)+len(c.patches) == 0 {
		return carried, nil
	}
	carried.Dir = rand.Text()[:8]
	files := filesDir(c.repo, c.session)
	dir := filepath.Join(files, carried.Dir)
	err := os.MkdirAll(dir, 0o777)
	for _, name := range carried.Copy {
		source := filepath.Join(cmp.Or(c.from[name], c.root), name)
		err = errors.Join(err, worktree.Snapshot(source, dir, name))
	}
	for name, file := range c.scripts {
		carried.Supply = append(carried.Supply, name)
		err = errors.Join(err, c.saveScript(dir, name, file))
	}
	slices.Sort(carried.Supply)
	for i, p := range c.patches {
		file := fmt.Sprintf("%s-%d.patch", carried.Dir, i)
		carried.Patches = append(carried.Patches, state.Patch{Name: p.Name, Commit: p.Commit, File: file})
		err = errors.Join(err, os.WriteFile(filepath.Join(files, file), p.Diff, 0o666))
	}
	if err != nil {
		return carried, fmt.Errorf("take files for the probes: %w", err)
	}
	return carried, nil
}

func (c *Captured) saveScript(dir, name string, file *git.File) error {
	if file == nil {
		return worktree.Snapshot(filepath.Join(c.root, name), dir, name)
	}
	mode := os.FileMode(0o666)
	if file.Executable {
		mode = 0o777
	}
	to := filepath.Join(dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, file.Content, mode))
}

// Commands is [Check] without its patches. It reads none of the session's files, which may be gone.
func Commands(repo *git.Repo, s *state.Session) worktree.Check {
	check := config.ForProbes(ledger.InForce(s))
	check.Session = s.ID
	check.Root = places.Checkout(repo, s)
	check.Subdir = s.Subdir
	if s.Settings.NoCheckout {
		check.FilesOf = s.New.Commit
	}

	outer := outerPaths{root: check.Root, subdir: s.Subdir}
	check.Command = outer.inWords(check.Command)
	check.Script = outer.inScript(check.Script)
	check.Build = outer.inScript(check.Build)
	check.Files = filepath.Join(filesDir(repo, s), s.Carried.Dir)
	check.Copy = s.Carried.Copy
	check.Supply = s.Carried.Supply
	return check
}

// Check gathers what all probes of a session have in common.
func Check(repo *git.Repo, s *state.Session) (worktree.Check, error) {
	check := Commands(repo, s)
	if _, err := os.Stat(filesDir(repo, s)); s.Carried.Dir != "" && errors.Is(err, fs.ErrNotExist) {
		// Today's files could judge differently from those that gave the verdicts.
		err := fmt.Errorf("the files that session %s carries into probes have been deleted, as git culprit gc does", s.ID)
		return check, advice.Attach(err, advice.Try("to search anew, first delete the session with", advice.On(s.ID, "reset")))
	}
	for _, p := range s.Carried.Patches {
		patch, err := savedPatch(repo, s, p)
		if err != nil {
			return check, fmt.Errorf("read patch %s: %w", p.Name, err)
		}
		check.Patches = append(check.Patches, patch)
	}
	return check, nil
}

// Edited returns a file that the session has a copy of, and that is different in the
// checkout by now, or "".
func Edited(repo *git.Repo, s *state.Session) string {
	checkout := os.DirFS(places.Checkout(repo, s))
	copies := os.DirFS(filepath.Join(filesDir(repo, s), s.Carried.Dir))
	edited := ""
	for _, name := range s.Carried.Copy {
		_ = fs.WalkDir(copies, name, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && differs(copies, checkout, name) {
				edited = name
				return fs.SkipAll
			}
			return nil
		})
	}
	return edited
}

// differs reports that a file is in both folders, and not the same there.
func differs(a, b fs.FS, name string) bool {
	one, errOne := fs.Stat(a, name)
	two, errTwo := fs.Stat(b, name)
	switch {
	case errOne != nil || errTwo != nil || !two.Mode().IsRegular():
		return false
	case one.Size() != two.Size() || one.Mode().Perm() != two.Mode().Perm():
		return true
	case one.ModTime().Equal(two.ModTime()):
		return false
	}
	first, _ := fs.ReadFile(a, name)
	second, _ := fs.ReadFile(b, name)
	return !bytes.Equal(first, second)
}
