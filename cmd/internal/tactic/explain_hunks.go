package tactic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/space"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// repeatsToShow is how often the proof is repeated before an untracked file's content is
// shown. A check that fails half the time gets through one time in 4 to the power of this.
const repeatsToShow = 4

// guiltyHunks narrows the culprit to hunks of which none can be dropped, and tries reverting it.
func guiltyHunks(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil {
		return found, err
	}
	x := found.Explained
	hunks, err := takeApart(ctx, found)
	if err != nil {
		return found, fmt.Errorf("take %s apart: %w", text.Short(found.Subject()), err)
	}
	x.Question = c.Question
	var untracked []int
	if found.Uncommitted != nil {
		untracked = x.Change.In(c.Session.Work.Untracked)
	}

	plan, err := l.Prove(x.nest(hunks), c.Question)
	mayShow := !c.settings().ConfirmGiven || c.settings().Confirm >= repeatsToShow
	if err == nil && mayShow && slices.ContainsFunc(provenIn(plan), among(untracked)) {
		plan, err = l.Prove(x.nest(hunks.Confirming(repeatsToShow)), c.Question)
	}
	runs := l.Runs(x.nest(hunks), c.Question).Where(func(r ledger.Run) bool { return r.Purpose == bisect.Explain })
	x.Runs = len(runs)
	x.Hunks = plan.Remaining
	switch {
	case err != nil:
		return found, err
	case plan.Conclusion.Ending == bisect.Unstable:
		x.Status = state.Unproven
		x.Hunks = x.Of
		return found, nil
	}

	x.settle(hunks, plan.Conclusion)
	if mayShow {
		untracked = slices.DeleteFunc(untracked, among(provenIn(plan)))
	}
	if run, ok := l.RunsAt(x.nest(hunks), space.Part(x.Guilty), c.Question).With(bisect.Bad).Last(); ok && c.Question != nil {
		x.Output = run.Facts.Output
	}
	if found.Uncommitted != nil {
		return found, x.keepPatch(untracked)
	}
	reverted, _ := l.RunsAt(x.nest(hunks), space.Reverted, c.Question).Last()
	return found, errors.Join(x.keepPatch(nil), x.judgeRevert(ctx, plan.Conclusion.Explanation.Revert, reverted))
}

func among(hunks []int) func(int) bool {
	return func(hunk int) bool { return slices.Contains(hunks, hunk) }
}

// provenIn returns the hunks that a plan has proven guilty, without those that only support them.
func provenIn(plan bisect.Plan) []int {
	if c := plan.Conclusion; c.Ending == bisect.Found {
		return slices.DeleteFunc(slices.Clone(c.Explanation.Hunks), among(c.Explanation.Props))
	}
	return nil
}

// takeApart returns the space of the hunks that a finding blames, and starts its explanation.
func takeApart(ctx context.Context, found Finding) (hunks space.Hunks, err error) {
	x, commits, located := found.Explained, found.Case.Commits, *found.Plan.Conclusion
	x.Tip = cmp.Or(x.Tip, commits.New())
	if found.Uncommitted != nil {
		x.Parent = commits.New()
		x.Without = commits.At(x.Parent)
		x.Change, err = x.Maker.WorkBeyond(ctx, x.Without)
	} else {
		x.Change, x.Parent, err = x.Maker.ChangeBy(ctx, found.culprit())
		// A root commit was proven merged onto another, and its hunks go there.
		x.Parent = cmp.Or(x.Parent, found.Case.hash(located.Parent.Commit))
		x.Without = commits.At(x.Parent)
		if onto := found.Case.hash(located.Culprit.Onto); onto != x.Parent {
			x.Without.Onto = onto
		}
	}
	if err != nil {
		return hunks, err
	}
	x.Culprit = x.Change.To
	x.Digest = x.Change.Digest
	x.Of = x.Change.Len()
	x.Status = state.Unfinished
	hunks = space.NewHunks(x.Change, x.Without, commits.Options(), located)
	if found.Uncommitted == nil {
		hunks = hunks.Reverting(x.Change.Revert(), commits.At(x.Tip))
	}
	return hunks, nil
}

// settle takes the hunks from a conclusion.
func (x *Explained) settle(hunks space.Hunks, c *bisect.Conclusion) {
	x.Status = state.Partial
	if c.Ending == bisect.Found {
		x.Status = state.Minimal
	}
	x.Guilty = c.Explanation.Hunks
	x.Supporting = c.Explanation.Props
	x.With = hunks.Trial(space.Part(x.Guilty))
	x.Props = len(x.Supporting)
	x.Paths = x.Change.Paths(x.Guilty)
}

// keepPatch writes the hunks to a file, but for those that may hold secrets.
func (x *Explained) keepPatch(secret []int) error {
	shown := slices.DeleteFunc(slices.Clone(x.Guilty), among(secret))
	x.Withheld = x.Change.Paths(slices.DeleteFunc(slices.Clone(x.Guilty), among(shown)))
	x.Patch = fmt.Sprintf("%.12s-hunks.patch", x.Culprit)
	if err := x.Maker.Keep(x.Patch, x.Change.GuiltyFirst(shown, x.Supporting)); err != nil {
		return fmt.Errorf("keep the patch: %w", err)
	}
	return nil
}

// judgeRevert puts the verdict on the revert, and its last run, into the terms of a session.
func (x *Explained) judgeRevert(ctx context.Context, v bisect.Verdict, last ledger.Run) error {
	if v == "" {
		return nil
	}
	reversal, err := x.Maker.Reversal(ctx, x.Tip, x.Change.Revert())
	if err != nil {
		return err
	}
	conflicts := text.List(reversal.Conflicts)
	switch {
	case v == bisect.Good && conflicts != "":
		x.Revert, x.RevertWhy = state.Cures, "leaving "+conflicts+" as it is, where the revert conflicts"
	case v == bisect.Good:
		x.Revert = state.Cures
	case conflicts != "":
		x.Revert, x.RevertWhy = state.Conflicts, conflicts
	case last.Cause == state.BuildFailed:
		x.Revert, x.RevertWhy = state.Conflicts, "it does not build"
	case v == bisect.Bad && x.Of == 0:
		x.Revert = state.StillBad
	case v == bisect.Bad:
		x.Revert, x.RevertWhy = state.StillBad, last.Why
		x.UndoCommit, err = x.Maker.UndoCommit(ctx, x.Change)
	default:
		x.Revert, x.RevertWhy = state.Untested, cmp.Or(last.Why, "its runs were like neither end's")
	}
	return err
}
