package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// An unfitError says why a probe's code cannot be put together. That is a fact
// about the commit, where any other error is trouble.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// Offer puts a commit into the worktree of the slot [ByHand] for a person to test, unless it is there
// already. Untracked files stay, as they may be that person's own. If it cannot be
// put together, the result says why.
func (w *Worktree) Offer(ctx context.Context, commit string) (unfit string, err error) {
	if err := w.findRecord(); err != nil {
		return "", err
	}
	if w.tree != nil && isDir(w.dir) && w.tree.Head(ctx) == commit {
		return "", nil
	}
	var why unfitError
	if err := w.prepare(ctx, Probe{Commit: commit}); !errors.As(err, &why) {
		return "", err
	}
	return string(why), nil
}

// prepare puts a probe's code in place. A check can leave a worktree in any
// state, so after a failure it tries with the folders writable, and then anew.
func (w *Worktree) prepare(ctx context.Context, p Probe) error {
	w.built = ""
	w.isUnbuilt = w.hasReference
	// What the reference added to the user's build is half of one without that.
	w.hasHalfBuild = w.hasReference && w.store.isMarked(agedMark)
	if err := w.endReference(ctx); err != nil {
		return err
	}
	if w.project != nil {
		if err := w.project.Withdraw(w.site(p.Commit)); err != nil {
			return err
		}
	}
	err := w.assemble(ctx, p)
	for _, repair := range []func() error{
		func() error { private.Unlock(w.dir); return nil },
		func() error { return w.discard(ctx) },
	} {
		if err == nil || ctx.Err() != nil || errors.As(err, new(unfitError)) || errors.As(err, new(*SubmoduleError)) {
			break
		}
		if err = repair(); err == nil {
			err = w.assemble(ctx, p)
		}
	}
	return err
}

func (w *Worktree) assemble(ctx context.Context, p Probe) error {
	if p.Unfit != "" {
		return unfitError(p.Unfit)
	}
	if altered := p.Onto != "" || p.Diff != nil; altered && w.check.FilesOf != "" {
		return unfitError("it would have to be checked out")
	}
	start := cmp.Or(w.check.FilesOf, p.Onto, p.Commit)
	isNew, err := w.connect(ctx, start)
	if err != nil {
		return err
	}
	w.isNew = isNew
	w.isUnbuilt = w.isUnbuilt || isNew
	if err := errors.Join(w.removeLinks(), detachSubmodules(w.tree.GitDir, w.dir)); err != nil {
		return err
	}
	if err := w.tree.Checkout(ctx, start); err != nil {
		return err
	}
	// Copies are only kept to save time, so they go if they could be in git's way.
	var keep []string
	if !p.Clean && p.Onto == "" && p.Diff == nil && len(w.check.Patches)+len(p.Patches) == 0 {
		keep = slices.Concat(w.check.Copy, p.Inputs)
	}
	if !isNew {
		if w.leftovers, err = w.tidy(ctx, w.tree, p.Clean || w.hasHalfBuild, keep); err != nil {
			return err
		}
		// What a check adds to a copied folder is kept with it.
		w.leftovers = w.leftovers || slices.ContainsFunc(keep, w.check.copiesFolder)
	}
	if err := w.alter(ctx, p); err != nil {
		return err
	}
	if err := w.setBisectHead(ctx, p); err != nil {
		return err
	}
	if err := w.fillSubmodules(ctx, w.tree, p.Clean, w.check.Root, []string{w.repo.GitDir, w.repo.CommonDir}); err != nil {
		return err
	}
	w.checkedOut = time.Now()
	if p.Uncommitted {
		if err := w.copyEdits(ctx); err != nil {
			return err
		}
	}
	return w.carry(ctx, p)
}

// setBisectHead serves checks that were written for git bisect --no-checkout, which is
// git's default in a bare repository.
func (w *Worktree) setBisectHead(ctx context.Context, p Probe) error {
	switch {
	case w.check.FilesOf != "":
		return w.tree.SetBisectHead(ctx, p.Commit)
	case w.check.Root == "":
		return w.tree.SetBisectHead(ctx, "HEAD")
	}
	return nil
}

// tidy deletes untracked files, and ignored ones if clean is set. It reports
// whether any are left.
func (w *Worktree) tidy(ctx context.Context, t *git.Tree, clean bool, keep []string) (bool, error) {
	if w.offering {
		return true, nil
	}
	if !w.leftovers && !clean {
		if others, err := t.HasOthers(ctx, keep); !others {
			return false, err
		}
	}
	if clean {
		return false, t.Clean(ctx, true, keep)
	}
	output, err := w.unignoredOutput(ctx)
	if err == nil {
		err = t.Clean(ctx, false, slices.Concat(keep, output, w.store.kept()))
	}
	if err != nil {
		return false, err
	}
	if err := w.dropStale(ctx, t); err != nil {
		return false, err
	}
	if w.leftovers {
		return true, nil
	}
	return t.HasOthers(ctx, keep)
}

// alter makes the changes that a probe wants on top of its checkout.
func (w *Worktree) alter(ctx context.Context, p Probe) error {
	if p.Onto != "" {
		if err := w.tree.Merge(ctx, p.Commit); err != nil {
			return unfitIf(err, "it conflicts with %.7s", p.Onto)
		}
	}
	if len(p.Diff) > 0 {
		if err := w.tree.Apply(ctx, p.Diff); err != nil {
			return unfitIf(err, "%s does not apply", "the change")
		}
	}
	for _, patch := range slices.Concat(w.check.Patches, p.Patches) {
		if patch.Commit != "" && w.tree.Contains(ctx, patch.Commit) {
			continue
		}
		if err := w.tree.Patch(ctx, patch.Commit, patch.Diff); err != nil {
			return unfitIf(err, "patch %s conflicts", patch.Name)
		}
	}
	return nil
}

func unfitIf(err error, format, name string) error {
	if errors.Is(err, git.ErrConflict) {
		return unfitError(fmt.Sprintf(format, name))
	}
	return err
}

// dropStale deletes [Check].Stale after a quick probe. Looking walks the whole tree, so it stops if
// the first two looks at the worktree find none.
func (w *Worktree) dropStale(ctx context.Context, t *git.Tree) error {
	neverFound := !w.hadStale && w.staleLooks >= 2
	if neverFound || len(w.check.Stale) == 0 || time.Since(w.checkedOut) > 2*time.Second {
		return nil
	}
	found, err := t.DeleteOthers(ctx, w.check.Stale)
	w.hadStale = w.hadStale || found
	if t == w.tree {
		w.staleLooks++
	}
	return err
}
