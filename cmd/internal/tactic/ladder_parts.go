package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// partOfFailure returns a run that names no test, and fails with only some of today's lines.
func partOfFailure(l *lab.Lab, c Case, runs ledger.Runs) (ledger.Run, bool) {
	if !c.looksBack() || c.Shown.Facts.Evidence.Unbuilt {
		return ledger.Run{}, false // An older commit with only a later error of today's has a fault of its own.
	}
	return partOf(l, c, *c.Shown, runs)
}

// partOf returns one of some runs whose failure is all in another's.
func partOf(l *lab.Lab, c Case, whole ledger.Run, runs ledger.Runs) (ledger.Run, bool) {
	if len(c.Question.Tests) > 0 || c.Question.ByOutput || c.Question.OnlyNew {
		return ledger.Run{}, false
	}
	return runs.Where(saw(ledger.Different)).Where(func(r ledger.Run) bool {
		return !slices.Contains(c.parts, r.Facts.Output) && l.All(c.aboutRun(r).Question)[whole.Index].Sighting == ledger.Shows
	}).Last()
}

func (c Case) aboutRun(r ledger.Run) Case {
	return c.asking(func(q *state.Question) { q.Failures = []string{r.Facts.Output} })
}

// followPart is for a failure that is made of two.
//
// Say that today's output has "wrong tax" and "wrong fee", and that the commit before the first
// with both has only "wrong tax". That is a failure of today's too, and the older, so it is
// followed. If no commit is free of it, it is an old trouble, and the fee is all that counts.
func followPart(ctx context.Context, l *lab.Lab, c Case, part ledger.Run, first Finding, next Solver) (Finding, error) {
	c.parts = append(slices.Clip(c.parts), part.Facts.Output)
	older, err := climb(ctx, l, c.aboutRun(part), next)
	if err != nil || !older.Is(bisect.GoodIsBad) && !older.Is(bisect.NoGoodCommit) || c.Question.Beside != "" {
		return older.changedAt(first), err
	}
	return climb(ctx, l, c.asking(func(q *state.Question) { q.Beside = part.Facts.Output }), next)
}
