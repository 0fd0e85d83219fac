package worktree

import (
	"context"
	"time"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// dropBytecode deletes Python's after a quick probe, as Python takes a source file
// for unchanged if its size and its second are. Looking walks the whole tree, so it
// stops if the first two looks at the worktree find none.
func (w *Worktree) dropBytecode(ctx context.Context, t *git.Tree) error {
	neverFound := !w.python && w.bytecodeLooks >= 2
	if neverFound || time.Since(w.checkedOut) > 2*time.Second {
		return nil
	}
	found, err := t.DeleteOthers(ctx, "*.pyc")
	w.python = w.python || found
	if t == w.tree {
		w.bytecodeLooks++
	}
	return err
}
