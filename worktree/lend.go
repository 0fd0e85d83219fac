package worktree

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// This file gives probes what the user has and git does not track. Nothing is ever written
// to the original: it is copied, or in the same-path view mounted if it is large.

// MaxCopied is the most that one probe gets a copy of unasked.
var MaxCopied = Bulk{Files: 50_000, Bytes: 512 << 20}

// worthMounting is how much is sooner mounted than copied.
var worthMounting = Bulk{Files: 500, Bytes: 16 << 20}

// A Bulk is how much there is of some files.
type Bulk struct {
	Files int
	Bytes int64
}

func (b Bulk) exceeds(limit Bulk) bool { return b.Files > limit.Files || b.Bytes > limit.Bytes }

func (b Bulk) plus(more Bulk) Bulk { return Bulk{b.Files + more.Files, b.Bytes + more.Bytes} }

// A Kind is what a [Project] takes an untracked file or folder of the user's for.
type Kind int

// The kinds.
const (
	// Unknown things may be inputs or output. Only a run can tell.
	Unknown Kind = iota
	// Installed and Built things work only at their own path, so only the same-path view has them.
	Installed
	Built
	// Doomed things may be deleted by the commands, which cannot be done to a mount. So the view
	// has only small ones.
	Doomed
	// Withheld things are not for probes, which get their own or do without.
	Withheld
)

// loans is what a worktree has of the user's untracked files.
type loans struct {
	// checkout and status are nil until the user's files have been looked at.
	checkout *git.Repo
	status   *git.Status
	items    map[string]*item
	// takesOverlays is nil until that has been tried.
	takesOverlays *bool
	// isStarted says that [Site.StartFromUsers] has lent something.
	isStarted bool

	// copied, mounted and leftOut say what became of the paths that the probe was to get.
	copied, mounted, leftOut []string
}

// An item is a file or folder of the user's, as far as it has been measured.
type item struct {
	name string
	Bulk
	isFolder bool
	// isWhole says that all of it was measured.
	isWhole bool
	// isForeign says that it holds something of another owner, which an overlay cannot change.
	isForeign bool
	// hasOutput says that it holds something compiled.
	hasOutput bool
}

// usersStatus looks at the checkout, once.
func (w *Worktree) usersStatus(ctx context.Context) (*git.Status, error) {
	if w.loans.status != nil {
		return w.loans.status, nil
	}
	checkout := w.repo
	if checkout.Root != w.check.Root {
		// The session is driven from another worktree of the repository.
		var err error
		if checkout, err = git.Open(ctx, w.check.Root); err != nil {
			return nil, err
		}
	}
	status, err := checkout.Status(ctx)
	if err != nil {
		return nil, fmt.Errorf("look at the checkout: %w", err)
	}
	w.loans.checkout = checkout
	w.loans.status = &status
	return &status, nil
}

func (w *Worktree) kindOf(name string) Kind {
	holdsProbes := files.Within(filepath.ToSlash(w.dir), filepath.ToSlash(filepath.Join(w.check.Root, name)))
	switch {
	case holdsProbes || files.WithinAny(name, w.check.Copy) || files.WithinAny(name, w.check.Link):
		return Withheld
	case w.project == nil:
		return Unknown
	}
	return w.project.KindOf(name)
}

// lend brings in what a probe is to have of the user's files, once its own are in place.
func (w *Worktree) lend(ctx context.Context, p Probe) error {
	w.loans.copied, w.loans.mounted, w.loans.leftOut = nil, nil, nil
	var names []string
	if w.check.ShowIgnored && (w.check.SamePath || p.Reference) || p.Uncommitted {
		status, err := w.usersStatus(ctx)
		if err != nil {
			return err
		}
		if p.Uncommitted {
			names = slices.Clone(status.Untracked)
		} else if names, err = w.unignoredOutput(ctx); err != nil {
			return err
		}
		if w.check.ShowIgnored {
			names = append(names, status.Ignored...)
		}
	}
	isInInput := func(name string) bool { return files.WithinAny(name, p.Inputs) && !slices.Contains(p.Inputs, name) }
	names = slices.DeleteFunc(names, func(name string) bool {
		kind := w.kindOf(name)
		return kind == Withheld || isInInput(name) || kind != Unknown && !w.check.SamePath || kind == Doomed && w.measure(name, worthMounting).exceeds(worthMounting)
	})
	namesLacked := func(abs string) bool { return namesAny(abs, p.Lacks) }
	if err := w.bring(ctx, names, namesLacked); err != nil {
		return err
	}
	if err := w.setTimes(ctx, p, w.loans.isStarted || w.mayHoldOutput(names)); err != nil {
		return err
	}
	// A program of the user's would stand for today's code.
	return w.bring(ctx, p.Inputs, func(abs string) bool { return files.IsBuildOutput(abs, w.check.Objects) || namesLacked(abs) })
}

// namesAny reports that a file, and no large one, has one of some names in it.
func namesAny(abs string, names []string) bool {
	if len(names) == 0 {
		return false
	}
	if info, err := os.Lstat(abs); err != nil || !info.Mode().IsRegular() || info.Size() > worthMounting.Bytes {
		return false
	}
	content, _ := os.ReadFile(abs) // The copy reports one that cannot be read.
	return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(content, []byte(name)) })
}

// fewInputs is how many ignored files a checkout may have without any being a build's.
const fewInputs = 8

// mayHoldOutput reports that a build may go on from what the user has at those paths.
func (w *Worktree) mayHoldOutput(names []string) bool {
	count := 0
	return slices.ContainsFunc(names, func(name string) bool {
		kind := w.kindOf(name)
		if kind == Installed {
			return false
		}
		it := w.measure(name, worthMounting)
		count += it.Files
		return kind == Built || it.hasOutput || count > fewInputs
	})
}

// bring mounts or copies each of the user's paths, the smallest first. It copies none that skip picks.
func (w *Worktree) bring(ctx context.Context, names []string, skip func(abs string) bool) error {
	isNamed := map[string]bool{}
	for _, name := range names {
		isNamed[name] = true
	}
	var items []*item
	for _, name := range names {
		// An ignored file comes with its untracked folder, which would otherwise seem to be there already.
		if !slices.ContainsFunc(files.FoldersAbove(name), func(folder string) bool { return isNamed[folder] }) {
			items = append(items, w.measure(name, worthMounting))
		}
	}
	slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(a.Bytes, b.Bytes) })
	avoidsMounts := w.check.SamePath && len(items) > 0 && w.store.isMarked(noMountsMark)
	var used Bulk
	for _, it := range items {
		if files.WithinAny(it.name, w.loans.mounted) {
			continue
		}
		canMount := func() bool {
			// A build replaces a program, which it could not do to a mounted one.
			return w.check.SamePath && (it.isFolder && w.takesOverlays(ctx) || !it.isFolder && !it.hasOutput)
		}
		suitsMount := it.exceeds(worthMounting) && !avoidsMounts && !it.isForeign
		switch {
		case suitsMount && canMount():
			w.loans.mounted = append(w.loans.mounted, it.name)
		case !used.plus(w.measure(it.name, MaxCopied).Bulk).exceeds(MaxCopied):
			used = used.plus(it.Bulk)
			if err := w.copyIn(ctx, it.name, skip); err != nil {
				return err
			}
		case canMount():
			w.loans.mounted = append(w.loans.mounted, it.name)
		default:
			w.loans.leftOut = append(w.loans.leftOut, it.name)
		}
	}
	return nil
}

// measure walks a path of the user's until it exceeds a limit, unless that has been done.
func (w *Worktree) measure(name string, limit Bulk) *item {
	if w.loans.items == nil {
		w.loans.items = map[string]*item{}
	}
	if w.loans.items[name] == nil {
		w.loans.items[name] = &item{name: name}
	}
	it := w.loans.items[name]
	if it.isWhole || it.exceeds(limit) {
		return it
	}
	*it = item{name: name, isFolder: isDir(filepath.Join(w.check.Root, name))}
	_ = filepath.WalkDir(filepath.Join(w.check.Root, name), func(abs string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil // It is gone.
		}
		if info, err := entry.Info(); err == nil {
			it.Bulk = it.plus(Bulk{Files: 1, Bytes: info.Size()})
			it.isForeign = it.isForeign || it.isFolder && !proc.CanCopyUp(info)
			it.hasOutput = it.hasOutput || files.IsBuildOutput(abs, w.check.Objects)
		}
		if it.exceeds(limit) {
			return fs.SkipAll
		}
		return nil
	})
	it.isWhole = !it.exceeds(limit) || !it.isFolder
	return it
}

// copyIn copies a path of the user's, unless the worktree has something there: the commit's own,
// or an earlier copy, which later builds may have renewed.
func (w *Worktree) copyIn(ctx context.Context, name string, skip func(abs string) bool) error {
	from, to := filepath.Join(w.check.Root, name), filepath.Join(w.dir, name)
	if !files.Reachable(w.dir, name) || !files.Occupied(from) || skip != nil && skip(from) {
		return nil
	}
	w.loans.copied = append(w.loans.copied, name)
	c := files.Copy{From: from, To: to, AsLink: true}
	if skip != nil {
		c.Skip = func(inner string, _ fs.DirEntry) bool { return skip(filepath.Join(from, inner)) }
	}
	return w.store.copyWhole(ctx, c)
}

// removeFromTree deletes a path of the worktree, unless a link lies on the way to it.
func (w *Worktree) removeFromTree(name string) error {
	if !files.Reachable(w.dir, name) {
		return nil
	}
	return RemoveAll(filepath.Join(w.dir, name))
}
