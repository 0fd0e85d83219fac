package search

import (
	"context"
	"fmt"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/rebased"
	"github.com/git-culprit/git-culprit/worktree"
)

// A rebase is one that lies between the ends. It has no ways if there is none.
type rebase struct {
	moved *rebased.Rebase
	// ways put the branch's work on top of a commit, the best first.
	ways []worktree.Patch
}

func (x *Search) findRebase(ctx context.Context) (*rebase, error) {
	s := x.session
	if s.Settings.NoRebase || len(s.Old) != 1 || x.bounds.Moved || x.oldEnd() == s.Old[0].Commit {
		return &rebase{}, nil
	}
	moved, err := rebased.Find(ctx, x.repo, s.Old[0], x.bounds.New)
	if moved == nil || len(x.history.Commits([]string{moved.Base, moved.Upstream})) < 2 {
		return &rebase{}, err
	}
	ways, err := moved.Work(ctx, x.repo)
	return &rebase{moved: moved, ways: ways}, err
}

// followRebase searches upstream's commits with the branch's work on top, if the good end
// is the bad end's branch before a rebase. It reports false if that explains nothing.
func (x *Search) followRebase(ctx context.Context, q inquiry) (o outcome, applies bool, err error) {
	if x.work.rebase == nil {
		found, err := x.findRebase(ctx)
		if err != nil {
			return o, false, fmt.Errorf("look for a rebase: %w", err)
		}
		x.work.rebase = found
	}
	moved := x.work.rebase.moved
	for _, way := range x.work.rebase.ways {
		x.note("The bad end is the good one, rebased. Trying upstream's commits with the branch's work on top; " +
			"--no-rebase turns this off.")
		onTop := q.whole()
		onTop.variant = &variant{name: "branch " + way.Commit, covers: everyProbe}
		onTop.variant.alter = func(_ context.Context, code *worktree.Probe) error {
			code.Patches = append(code.Patches, way)
			return nil
		}
		run, waiting := x.try(onTop, moved.Upstream, bisect.Endpoint)
		switch {
		case waiting != nil:
			return *waiting, true, nil
		case run.Verdict == bisect.Good:
			return x.followAfterRebase(ctx, q, moved)
		case run.Verdict == bisect.Bad:
			o, err = x.part(moved.Base, moved.Upstream).followHere(ctx, onTop)
			o.withBranch = moved.Before
			return o, !o.is(bisect.GoodIsBad), err
		}
	}
	return o, false, nil
}

// followAfterRebase is for a branch that works on the new upstream. Then either a commit
// was added to it since, or the rebase changed one.
func (x *Search) followAfterRebase(ctx context.Context, q inquiry, moved *rebased.Rebase) (outcome, bool, error) {
	run, waiting := x.try(q, moved.After, bisect.Search)
	if waiting != nil {
		return *waiting, true, nil
	}
	if run.Verdict != bisect.Good {
		return outcome{}, false, nil
	}
	o, err := x.part(moved.After, x.bounds.New).followHere(ctx, q)
	return o, true, err
}
