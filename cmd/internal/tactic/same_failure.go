package tactic

import (
	"context"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/state"
)

// sameFailure asks the question of the search: does a run fail as the one that was shown?
func sameFailure(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if c.Shown == nil {
		return withoutFailure(ctx, l, c)
	}
	c = c.withQuestion()
	solve := next
	if c.settings().OutputChanges {
		solve = func(ctx context.Context, c Case) (Finding, error) { return compareEnds(ctx, l, c, next) }
	}
	found, err := solve(ctx, c)

	if err == nil {
		found = withTellingWitness(l, found)
	}
	failure := state.Failure{Tests: NamesOf(c.Tests)}
	if found.Failure != nil {
		failure = *found.Failure
	}
	failure.Run = c.Shown.Facts.Output
	failure.Lines = c.newLines()
	failure.BeginsAt = found.ChangedAt
	failure.AddedBy = found.TestAddedBy
	found.Failure = &failure
	return found, err
}

// withTellingWitness is for a search that found no pass, and ended at a commit which gave no verdict. What it
// has learned is how far back the failure shows.
func withTellingWitness(l *lab.Lab, found Finding) Finding {
	c := found.Case
	if !found.Is(bisect.NoGoodCommit) || c.settings().FindFix || found.TestAddedBy != "" {
		return found
	}
	ending := *found.Plan.Conclusion
	oldest, hasFailed := c.oldestFailure(l)
	if hasFailed && oldest.Commit != c.Session.New.Commit && c.runs(l).On(c.hash(ending.Witness)).OnlySkips() {
		ending.Witness = c.number(oldest.Commit)
		found.Plan.Conclusion = &ending
	}
	return found
}

// withQuestion returns the case that asks about the failure that it was shown.
func (c Case) withQuestion() Case {
	t := c.settings()
	c.Question = &state.Question{Failures: []string{c.Shown.Facts.Output}, Tests: c.Tests, Titles: c.Titles}
	switch {
	case c.Shown.Facts.Matched:
		c = c.about()
		c.Question.ByMatch = true
	case c.Shown.Cause == state.Timeout && !c.Shown.Decided():
		c = c.about()
		if t.AnyFailure {
			c.Question.Others = state.OthersFail
		}
	case t.Expect != "" && !t.AnyFailure:
		c = c.about()
	case t.BadIf != "" || t.AnyFailure:
		c.Question = nil
		c.Tests = nil
	case t.OutputChanges:
		c = c.about()
		c.Question.ByOutput = true
	case c.Old != nil:
		c.Question.Failures = append(c.Question.Failures, c.Seen.Facts.Output)
		c.Question.Beside = c.Old.Run.Facts.Output
		c.Question.OnlyNew = true
	}
	return c
}

// withoutFailure goes on although the failing end has shown no failure to follow. The
// strategy doubts an end that passes, and searches below one that is skipped.
func withoutFailure(ctx context.Context, l *lab.Lab, c Case) (Finding, error) {
	failed, hasFailed := RunsOfEnd(l, c).With(bisect.Bad).Last()
	if c.settings().Test != "" && hasFailed && c.Commits.FailingEnd() != "" {
		// Any other failure would be taken for that test's.
		return ruled(l, c, bisect.BadIsGood, failed.Commit), nil
	}
	return chain(l, []Tactic{prove})(ctx, c)
}

// compareEnds gives a question about the whole output that of the passing end to compare with.
// Without one, whatever differs from the failing end's is good.
func compareEnds(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	end := c.Commits.PassingEnd()
	if end == "" || c.Question == nil {
		return next(ctx, c)
	}
	run, err := c.try(l, end, bisect.Endpoint)
	switch {
	case err != nil:
		return Finding{Case: c}, err
	case run.Verdict == bisect.Bad:
		return ruled(l, c, bisect.NoChange, end), nil
	case run.Verdict == bisect.Good:
		c = c.asking(func(q *state.Question) { q.Passing = run.Facts.Output })
	}
	return next(ctx, c)
}
