package edits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// emptyTrees holds the hash of the empty tree, by the length of a repository's hashes.
var emptyTrees = map[int]string{
	40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
	64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}

// A Change is the diff From one commit To another, in hunks.
type Change struct {
	*hunks.Diff
	From, To string
	// Digest identifies the diff, without which the numbers of hunks mean nothing.
	Digest string
}

// Part returns the edit that makes some of the hunks.
func (c *Change) Part(chosen bisect.Subset) state.Edit {
	e := state.SomeHunks(c.Digest, string(chosen))
	e.From = c.From
	e.To = c.To
	indexes, _ := chosen.Indexes(c.Len()) // Applying the edit reports that.
	e.Label = fmt.Sprintf("with %s of %s", text.Number(len(indexes)), text.Count(c.Len(), "hunk"))
	return e
}

// others returns the hunks that are not in a subset.
func (c *Change) others(subset string) ([]int, error) {
	chosen, err := bisect.Subset(subset).Indexes(c.Len())
	return slices.DeleteFunc(slices.Concat(c.ByFile()...), func(hunk int) bool { return slices.Contains(chosen, hunk) }), err
}

// ChangeBy takes a commit apart against its first parent, which it returns too. A root has
// none, and adds all of its files.
func (m *Maker) ChangeBy(ctx context.Context, commit string) (change *Change, parent string, err error) {
	info, err := m.Describe(ctx, commit)
	if err != nil {
		return nil, "", err
	}
	from := emptyTrees[len(commit)]
	if len(info.Parents) > 0 {
		parent = info.Parents[0]
		from = parent
	}
	change, err = m.change(ctx, from, commit)
	return change, parent, err
}

// WorkBeyond takes apart those of the user's uncommitted changes that a trial of the bad end lacks.
func (m *Maker) WorkBeyond(ctx context.Context, base state.Trial) (*Change, error) {
	from, err := m.CommitOf(ctx, base)
	if err != nil {
		return nil, err
	}
	to, err := m.Resolve(ctx, state.NotCommitted)
	if err != nil {
		return nil, err
	}
	return m.change(ctx, from, to)
}

func (m *Maker) change(ctx context.Context, from, to string) (*Change, error) {
	return m.diffs.get(from+to, func() (*Change, error) { return changeIn(ctx, m.repo.Database, from, to) })
}

func changeIn(ctx context.Context, db git.Database, from, to string) (*Change, error) {
	raw, err := db.Diff(ctx, from, to)
	if err != nil {
		return nil, err
	}
	diff, err := hunks.Parse(raw)
	return &Change{Diff: diff, From: from, To: to, Digest: fmt.Sprintf("%x", sha256.Sum256(raw))}, err
}

func (m *Maker) applyHunks(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	change, err := m.change(ctx, e.From, e.To)
	if err != nil {
		return err
	}
	chosen, err := bisect.Subset(e.Hunks).Indexes(change.Len())
	code.Diff = append(code.Diff, change.Patch(chosen)...)
	return err
}

// Named returns the hunks that have what the errors in a run of some of them name. It is only
// a hint, so trouble leaves it empty.
func (m *Maker) Named(t state.Trial, output string) bisect.Subset {
	if len(t.Edits) == 0 {
		return ""
	}
	if last := t.Edits[len(t.Edits)-1]; last.Inner != nil {
		return m.submodules[last.Path].Named(*last.Inner, output)
	}
	first := t.Edits[0]
	if first.Kind != state.HunksEdit {
		return ""
	}
	return bisect.SubsetOf(m.diffs[first.From+first.To].Named(m.printed(output)))
}

// printed returns the output of a probe, or "" if that is gone.
func (m *Maker) printed(output string) string {
	printed, _ := os.ReadFile(filepath.Join(m.outputDir, output))
	return text.Plain(string(printed))
}

// Keep writes a patch beside the output of the session's probes.
func (m *Maker) Keep(name string, patch []byte) error {
	if err := os.MkdirAll(m.outputDir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(m.outputDir, name), patch, 0o600)
}
