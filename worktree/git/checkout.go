package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// largeIndex is the size in bytes, of some 3,000 files, from which [Tree.vouch] is quicker
// than git's own look at them.
const largeIndex = 256 << 10

// A checkout is how [Tree.Checkout] left a tree.
type checkout struct {
	commit string
	index  os.FileInfo
	// isFirst says that it wrote all files.
	isFirst bool
}

// stands reports that nothing has written the index since.
func (c *checkout) stands(index os.FileInfo) bool {
	return c != nil && isSameVersion(index, c.index)
}

func (t *Tree) indexFile() string { return filepath.Join(t.GitDir, "index") }

// Checkout makes the tracked files those of commit, whatever they were, and forgets
// any merge under way. It does without `git checkout`, which in a linked worktree takes the
// lock on the user's packed refs and can leave it behind when it is cancelled.
func (t *Tree) Checkout(ctx context.Context, commit string) error {
	last := t.last
	t.last = nil
	index, _ := os.Stat(t.indexFile())
	isFirst := index == nil
	isAsLeft := last.stands(index)
	if !isFirst && !isAsLeft {
		if err := t.mendIndex(ctx); err != nil {
			return err
		}
	}
	if isAsLeft && last.isFirst && index.Size() >= largeIndex {
		t.vouch(ctx, index.ModTime())
	}

	sameAttributes := make(chan bool)
	go func() { sameAttributes <- isAsLeft && t.haveSameAttributes(ctx, last.commit, commit) }()
	git := t.git.setting("checkout.workers=0") // one for each core
	git.strict = true
	err := git.run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
	if !<-sameAttributes && err == nil {
		err = t.reconvert(ctx, isFirst)
	}
	if err == nil {
		err = t.moveHead(ctx, commit)
	}
	if err != nil {
		return err
	}
	if index, err := os.Stat(t.indexFile()); err == nil && hashPattern.MatchString(commit) {
		t.last = &checkout{commit: commit, index: index, isFirst: isFirst}
	}
	return nil
}

// mendIndex is for an index that a check has been at, or whose checkout was cut short.
func (t *Tree) mendIndex(ctx context.Context) error {
	if err := t.unmark(ctx); err != nil {
		return err
	}
	return t.reconvert(ctx, false)
}

// vouch spares git from reading most of a new tree again. Git goes by whole seconds, so it
// distrusts each file from the second in which the index was written. If the finer times
// show that none has changed since, the index may just as well be from now.
func (t *Tree) vouch(ctx context.Context, written time.Time) {
	tracked, err := t.Tracked(ctx)
	mayHaveChanged := func(f proc.FileTimes) bool { return f.Changed == 0 || f.Changed >= written.UnixNano() }
	if err == nil && !slices.ContainsFunc(proc.TimesOf(t.Dir, tracked), mayHaveChanged) {
		_ = os.Chtimes(t.indexFile(), time.Time{}, time.Now()) // Otherwise git reads them.
	}
}

// unmark clears the skip-worktree and assume-unchanged marks that a check may have
// set, as a checkout leaves such files as they are.
func (t *Tree) unmark(ctx context.Context) error {
	entries, err := t.git.split(ctx, "\x00", "ls-files", "-z", "-v")
	var marked strings.Builder
	for _, entry := range entries {
		// S is for skip-worktree, and lower case for assume-unchanged.
		if tag, path, _ := strings.Cut(entry, " "); tag == "S" || tag == "s" || tag == "h" {
			marked.WriteString(path + "\x00")
		}
	}
	// Git heeds only one of these in a call.
	for _, option := range []string{"--no-skip-worktree", "--no-assume-unchanged"} {
		if err == nil && marked.Len() > 0 {
			err = t.git.reading(strings.NewReader(marked.String())).run(ctx, "update-index", option, "-z", "--stdin")
		}
	}
	return err
}

// What git keeps of an operation under way. The refs are files too, unless the
// repository uses reftable.
var (
	operationRefs  = []string{"AUTO_MERGE", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD"}
	operationFiles = []string{"MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "rebase-apply", "rebase-merge", "sequencer"}
)

// moveHead detaches HEAD at commit, and forgets any operation under way.
func (t *Tree) moveHead(ctx context.Context, commit string) error {
	for _, name := range slices.Concat(operationRefs, operationFiles) {
		if err := os.RemoveAll(filepath.Join(t.GitDir, name)); err != nil {
			return err
		}
	}
	updates := []string{"update HEAD " + commit}
	if files.Exists(filepath.Join(t.GitDir, "reftable")) {
		for _, name := range operationRefs {
			updates = append(updates, "delete "+name)
		}
	} else if hashPattern.MatchString(commit) {
		// A detached HEAD is a file with the hash, and writing that saves each probe a call.
		next := filepath.Join(t.GitDir, "culprit-head")
		if err := os.WriteFile(next, []byte(commit+"\n"), 0o666); err != nil {
			return err
		}
		return os.Rename(next, filepath.Join(t.GitDir, "HEAD"))
	}
	return t.git.shelter().reading(lines(updates)).run(ctx, "update-ref", "--no-deref", "--stdin")
}
