// Package edits makes the edits of trials from a repository, and turns a trial into the probe
// that runs it. Each kind of edit has a file, with one method that finds such edits and one that
// applies them.
package edits

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Maker belongs to one session. It remembers git's answers, as a search asks for them again
// with every plan. One goroutine uses it at a time.
type Maker struct {
	repo    *git.Repo
	session *state.Session
	// outputDir holds what the session's probes printed.
	outputDir string

	diffs      memo[*Change]
	reversals  memo[Reversal]
	checkouts  memo[state.Trial]
	assembled  memo[string]
	moved      memo[*Submodule]
	submodules memo[*Maker]

	work     memo[*inputs.Work]
	tests    memo[*newtest.Tests]
	parts    memo[[]newtest.Part]
	changes  memo[*TestChange]
	repairs  memo[[]state.Edit]
	rebases  memo[*Rebase]
	branches memo[worktree.Patch]
	commits  memo[git.Commit]
	undoings memo[[]string]
	preloads memo[[]string]
	files    memo[*git.File]

	spoilings memo[*Spoiling]
	folders   memo[string]
	hasFiles  memo[bool]
}

// NewMaker returns a maker. The repository must have private objects.
func NewMaker(repo *git.Repo, s *state.Session) *Maker {
	return &Maker{repo: repo, session: s, outputDir: state.NewStore(repo.CommonDir).OutputDir(s.ID)}
}

// Probe returns what runs a trial.
func (m *Maker) Probe(ctx context.Context, t state.Trial) (worktree.Probe, error) {
	code := worktree.Probe{Commit: t.Commit, Onto: t.Onto}
	err := m.Apply(ctx, t, &code)
	if errors.Is(err, git.ErrConflict) {
		return worktree.Probe{Commit: t.Commit, Onto: t.Onto, Unfit: "the change conflicts"}, nil
	}
	return code, err
}

// Apply gives a probe of a trial's commit that trial's edits and selection.
func (m *Maker) Apply(ctx context.Context, t state.Trial, code *worktree.Probe) (err error) {
	if code.Subdir, err = m.formerFolder(ctx, t.Commit); err != nil {
		return fmt.Errorf("look for the check's folder in %s: %w", text.Short(t.Commit), err)
	}
	for _, e := range t.Edits {
		if err := m.apply(ctx, e, code); err != nil {
			return fmt.Errorf("give %s the %s: %w", text.Short(t.Commit), e.Kind, err)
		}
	}
	if t.Only == nil {
		return nil
	}
	return m.applySelection(ctx, t.Only, code)
}

func (m *Maker) apply(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	switch e.Kind {
	case state.WorkEdit:
		return m.applyWork(ctx, code)
	case state.TestsEdit:
		return m.applyTests(ctx, e, code)
	case state.PackagesEdit:
		applyPins(e, code)
		return nil
	case state.UnlentEdit:
		code.Unlent = true
		return nil
	case state.ClockEdit:
		return m.applyClock(ctx, e, code)
	case state.RepairEdit:
		return m.applyRepair(ctx, e, code)
	case state.PartEdit:
		return m.applyPart(ctx, e, code)
	case state.CheckoutEdit:
		code.Reference = true
		code.Uncommitted = e.To == state.NotCommitted
		return nil
	case state.InputsEdit:
		code.Inputs = e.Paths
		code.NoBuild = e.NoBuild
		return nil
	case state.SpoilEdit:
		return m.applySpoiling(ctx, e, code)
	case state.BranchEdit:
		return m.applyBranch(e, code)
	case state.HunksEdit:
		return m.applyHunks(ctx, e, code)
	case state.RevertEdit:
		return m.applyRevert(ctx, e, code)
	case state.SubmoduleEdit:
		return m.applySubmodule(ctx, e, code)
	}
	return fmt.Errorf("%q is no kind of edit", e.Kind)
}

// A memo holds answers by their question. The zero value is empty.
type memo[T any] map[string]T

// get returns the known answer, or else works it out. An error is not remembered.
func (m *memo[T]) get(key string, find func() (T, error)) (T, error) {
	if answer, isKnown := (*m)[key]; isKnown {
		return answer, nil
	}
	answer, err := find()
	if err == nil {
		m.put(key, answer)
	}
	return answer, err
}

func (m *memo[T]) put(key string, answer T) {
	if *m == nil {
		*m = memo[T]{}
	}
	(*m)[key] = answer
}
