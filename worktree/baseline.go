package worktree

import (
	"context"
	"time"

	"github.com/git-culprit/git-culprit/worktree/git"
)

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
