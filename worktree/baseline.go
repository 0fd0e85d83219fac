package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file holds the two guards that every probe gets, with or without a [Project]:
// against a go.work from outside the commit, and against Python's stale bytecode.

// goWorkEntries keeps Go, when started in dir, from using a go.work outside top.
func goWorkEntries(top, dir string) []string {
	chosen := os.Getenv("GOWORK")
	if chosen == "off" {
		return nil
	}
	work := findAbove(dir, "go.work")
	if work != "" && !strings.HasPrefix(work, top+string(filepath.Separator)) {
		return []string{"GOWORK=off"}
	}
	if chosen != "" {
		return []string{"GOWORK="}
	}
	return nil
}

func findAbove(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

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
