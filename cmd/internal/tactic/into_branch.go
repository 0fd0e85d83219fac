package tactic

import (
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
)

// intoBranch goes on where the failure first shows on a merge whose mainline cannot be tested.
// What the check needs may have come with the branch, and it may have passed there.
func intoBranch(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || !found.isHidden() || !c.looksBack() || c.settings().FirstParent || c.isFlaky() {
		return found, err
	}
	parents := c.Commits.History().Graph.Parents(firstOnMainline(l, found.Case))
	for _, parent := range parents[min(1, len(parents)):] {
		branch := found.Case.in(found.Case.Commits.Below(c.hash(parent)))
		run, err := branch.try(l, c.hash(parent), bisect.Search)
		if err != nil {
			return found, err
		}
		if run.Verdict != bisect.Bad {
			continue
		}
		inside, err := intoBranch(ctx, l, c.in(c.Commits.Below(c.hash(parent))), next)
		if err != nil || inside.Is(bisect.Found) {
			return inside, err
		}
	}
	return found, nil
}

// firstOnMainline returns the oldest of the new end's first parents that has shown the failure.
func firstOnMainline(l *lab.Lab, c Case) bisect.Commit {
	failed := map[bisect.Commit]bool{}
	for _, r := range c.runs(l).With(bisect.Bad) {
		failed[c.number(r.Commit)] = true
	}
	first := c.Commits.Options().New
	for _, commit := range c.Commits.History().Graph.FirstParents(first) {
		if failed[commit] {
			first = commit
		}
	}
	return first
}

// isHidden reports that commits which cannot be tested may have kept a search from its answer.
func (f Finding) isHidden() bool { return f.Is(bisect.Ambiguous) || f.Is(bisect.NoGoodCommit) }
