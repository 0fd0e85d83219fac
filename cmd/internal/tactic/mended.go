package tactic

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// maxUndoings is how many commits that undo some of a culprit are tried.
const maxUndoings = 3

// mended makes sure that the failure has lasted since the culprit.
//
// Say that commit 5 broke a test, 12 took that back, and 20 broke it again. A search that
// never lands on 12 to 19 finds 5, with a proof. But 12 undoes lines of 5, so it is tried.
// It passes, and the search goes on from there. A fix elsewhere undoes no line, but the test is
// then likely to fail with other values on 5 than today: see [lookWhereValuesChange].
func mended(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	options := c.Commits.Options()
	wantsFewestRuns := !options.GrowProof && options.Confirm <= 1
	if err != nil || !found.Is(bisect.Found) || !c.looksBack() || c.isFlaky() || wantsFewestRuns {
		return found, err
	}
	undoing, err := c.Source.Undoing(ctx, found.culprit(), c.Commits.New())
	if err != nil {
		return found, fmt.Errorf("look for commits that undo the culprit: %w", err)
	}
	var places []string
	for _, commit := range undoing[:min(len(undoing), maxUndoings)] {
		places = append(places, commit)
		// It may also have broken the line anew, after something else had mended the failure.
		if number := c.number(commit); number != bisect.None {
			if parent := c.Commits.History().Graph.Parents(number); len(parent) == 1 && parent[0] > found.Plan.Conclusion.Culprit.Commit {
				places = append(places, c.hash(parent[0]))
			}
		}
	}
	var hiding *ledger.Run
	for _, commit := range places {
		later := c
		if c.number(commit) <= found.Case.Commits.Options().New {
			later = found.Case // It may need a carried test, or know it by an earlier name.
		}
		run, err := later.try(l, commit, bisect.Search)
		if err != nil {
			return found.unproven(), err
		}
		if isPass(run) {
			return mended(ctx, l, c.in(c.Commits.Above(commit)), next)
		}
		if hiding == nil && !run.Decided() && slices.Contains(undoing, commit) && c.number(commit) != bisect.None {
			hiding = &run
		}
	}
	if hiding != nil {
		switch anew, err := pastHiddenMend(ctx, l, c, found, *hiding, next); {
		case err != nil:
			return found.unproven(), err
		case anew != nil:
			return *anew, nil
		}
	}
	switch passed, err := lookWhereValuesChange(l, found); {
	case err != nil:
		return found.unproven(), err
	case passed != "":
		return mended(ctx, l, c.in(c.Commits.Above(passed)), next)
	}
	return found, nil
}

// pastHiddenMend is for a commit that undoes some of the culprit, and gives no verdict. The search goes
// on above it, where a repair may bring a pass to light. It returns nil if the culprit stands.
//
// That the commit does not build says nothing, nor that it was broken for a moment. But if its check ran, the
// failure has left the output just where the culprit's lines changed, and any commit until it is back is a suspect too.
func pastHiddenMend(ctx context.Context, l *lab.Lab, c Case, found Finding, hiding ledger.Run, next Solver) (*Finding, error) {
	above := c.in(c.Commits.Above(hiding.Commit))
	anew, err := mended(ctx, l, above, next)
	switch {
	case err != nil:
		return nil, err
	case anew.Is(bisect.Found) && !anew.isNewTest:
		return &anew, nil
	case anew.ChangedAt == "" || saw(ledger.Untestable, ledger.Absent)(hiding):
		return nil, nil
	}
	hidden := above.Commits.Below(anew.ChangedAt).Candidates()
	if len(hidden) <= 1 {
		return nil, nil
	}
	return new(amongSuspects(l, found.Case, append(hidden, found.Plan.Conclusion.Culprit.Commit))), nil
}

// isPass reports that a run is free of the failure, and not for lack of the test.
func isPass(r ledger.Run) bool {
	return r.Verdict == bisect.Good && saw(ledger.Clear, ledger.Inferred)(r)
}

// lookWhereValuesChange searches for the commit from which a test fails with today's very message,
// if the culprit has another. Should a run on the way pass, the next play goes on above it. That
// does not hold for a pass on a branch, so that commit's parent is returned if it has passed.
func lookWhereValuesChange(l *lab.Lab, found Finding) (passed string, err error) {
	c, tests := found.Case, found.Case.namedTests()
	if len(tests) == 0 || found.Plan.Conclusion.Culprit.Onto != bisect.None {
		return "", nil
	}
	byCommit := map[string]string{}
	failures := c.runs(l).Where(saw(ledger.Shows))
	for _, r := range failures {
		wording := ledger.Wording(r.Facts, tests)
		if earlier, hasRun := byCommit[r.Commit]; hasRun && earlier != wording {
			return "", nil // The message is new in every run.
		}
		byCommit[r.Commit] = wording
	}
	today := ledger.Wording(c.Shown.Facts, tests)
	isSteady := len(slices.Compact(slices.Sorted(maps.Values(byCommit)))) < len(failures)
	if !isSteady || byCommit[c.Commits.New()] != today || byCommit[found.culprit()] == today {
		return "", nil
	}
	exact := c.asking(othersPass).asking(sameWords)
	plan, err := l.Search(c.Commits.Above(found.culprit()), exact.Question)
	if err != nil || plan.Conclusion.Ending != bisect.Found {
		return "", err
	}
	parent := c.hash(plan.Conclusion.Parent.Commit)
	if plan.Conclusion.Parent.Onto != bisect.None || !c.runs(l).Of(parent, "").Any(isPass) {
		return "", nil
	}
	return parent, nil
}
