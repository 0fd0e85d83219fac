package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// hopelessSkips is how many commits below an obstacle may be untestable before no pass is looked for.
const hopelessSkips = 6

// An obstacle is a run of carried tests that says nothing about today's failure, which today shows.
type obstacle struct {
	ledger.Run
	today ledger.Run
	// edge, if set, is the commit after it, where that failure first shows.
	edge string
}

// A fitting is the last obstacle that was cleared, and the run that then showed today's failure.
type fitting struct {
	cleared string
	today   ledger.Run
}

// refit carries tests in another way if no commit passes them, and something in them is in the way.
//
// Say that the user's new test has a line about a later feature, which older commits fail or cannot
// compile. Then that line is left out. Or say that they have added a row for the bug and one for a wish, on
// which old code crashes. Then one row is carried at a time. Or a new row needs a table's form of today,
// and the whole file is. The control is the same for all: today's code must still show the failure.
func refit(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if len(c.Commits.Edits(state.TestsEdit)) == 0 || c.Question == nil || c.isFlaky() {
		return next(ctx, c)
	}
	if c.hasPassed(l) {
		return unlessIllFitted(ctx, c, next)
	}
	old, err := findObstacle(ctx, l, c)
	switch {
	case err != nil:
		return Finding{}, err
	case old == nil:
		return next(ctx, c)
	}
	fits, err := fitsFor(ctx, l, c, *old)
	if err != nil {
		return Finding{}, err
	}
	var fruitless *Finding
	for _, f := range fits {
		if fruitless != nil && !f.isSingle {
			break
		}
		fitted, err := ifItTells(l, c, f, *old)
		if err != nil {
			return Finding{}, err
		}
		if fitted == nil {
			continue
		}
		l.Note(fmt.Sprintf("%s can be tested %s, so the search goes on that way.", text.Short(old.Commit), f.what))
		found, err := refit(ctx, l, *fitted, next)
		if err != nil || found.Is(bisect.Found) || !f.isSingle {
			return found, err
		}
		fruitless = &found // That test was a wish, and the next may not be.
	}
	if fruitless != nil {
		return *fruitless, nil
	}
	if isHopeless(l, c, *old) {
		if _, err := lookBetweenForms(ctx, l, c, chain(l, nil)); err != nil {
			return Finding{}, err
		}
		return giveUp(l, c, old.edge)
	}
	return next(ctx, c)
}

// unlessIllFitted clears a culprit that changes no code but that of tests, and fails the carried one in another
// way than today. The test then lacks a helper there, which says nothing about the code.
func unlessIllFitted(ctx context.Context, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || !found.Is(bisect.Found) || found.ChangedAt == "" || c.Checkout == nil {
		return found, err
	}
	changed, err := found.changedFiles(ctx)
	if err != nil || !slices.ContainsFunc(changed, newtest.IsForTests) || slices.ContainsFunc(changed, edits.MayBeProduct) {
		return found, err
	}
	return next(ctx, c.asking(sameKind))
}

func (c Case) carried() state.Edit { return c.Commits.Edits(state.TestsEdit)[0] }

// findObstacle returns nil if the search has met none yet.
func findObstacle(ctx context.Context, l *lab.Lab, c Case) (*obstacle, error) {
	today, hasFailed := c.runs(l).On(c.Commits.New()).With(bisect.Bad).Last()
	if c.fitting != nil {
		today = c.fitting.today
	} else if !hasFailed {
		return nil, nil
	}
	for _, r := range c.runs(l).With(bisect.Bad) {
		others, hasTodays, err := partsInTheWay(ctx, c, c.carried(), today, r)
		if err != nil || len(others) > 0 && !hasTodays && !slices.ContainsFunc(others, isStep) {
			return &obstacle{Run: r, today: today}, err
		}
	}

	// The test may fail in another form down to commits that cannot run it. Each has an edge.
	if old, err := beforeEdge(l, c, c, today); old != nil || err != nil || len(c.namedTests()) != 1 {
		return old, err
	}
	return beforeEdge(l, c, c.inFormOfTop(l), today)
}

// beforeEdge finds where a case's failure first shows, if some older commits give no verdict on it.
func beforeEdge(l *lab.Lab, c, asked Case, today ledger.Run) (*obstacle, error) {
	if len(skippedBelowFailures(l, asked)) < 2 {
		return nil, nil // One commit may have been broken for a moment.
	}
	first, err := locate(l, asked.asking(func(q *state.Question) { q.Others = state.OthersAndSkipsPass }))
	if err != nil || !first.Is(bisect.Found) {
		return nil, err
	}
	_, parent := first.Sides()
	before, hasRun := c.runsAt(l, parent).Last()
	if !hasRun || parent.Onto != bisect.None {
		return nil, nil
	}
	return &obstacle{Run: before, today: today, edge: first.culprit()}, nil
}

// skippedBelowFailures returns the commits that gave no verdict, and are older than all that fail.
func skippedBelowFailures(l *lab.Lab, c Case) (commits []string) {
	oldest, hasFailed := c.oldestFailure(l)
	for _, r := range c.runs(l).With(bisect.Skip) {
		if hasFailed && c.number(r.Commit) < c.number(oldest.Commit) && !slices.Contains(commits, r.Commit) {
			commits = append(commits, r.Commit)
		}
	}
	return commits
}

// isHopeless reports that no older commit is likely to run the test, as it needs the code of the edge.
func isHopeless(l *lab.Lab, c Case, old obstacle) bool {
	if old.edge == "" || c.Commits.PassingEnd() != "" || !saw(ledger.Untestable, ledger.NoTurn)(old.Run) {
		return false
	}
	e := old.Facts.Evidence
	isOwnError := e != nil && slices.ContainsFunc(e.ErrorFiles, func(name string) bool { return slices.Contains(c.carried().Paths, name) })
	return isOwnError || c.isSideline || len(skippedBelowFailures(l, c)) >= hopelessSkips
}

// ifItTells returns the case with a fit. It returns nil unless today's code then shows some of its
// failure, and the obstacle's commit fails too or passes.
func ifItTells(l *lab.Lab, c Case, f fit, old obstacle) (*Case, error) {
	fitted := c.in(c.Commits.With(f.edit))
	if len(f.aliases) > 0 {
		fitted = fitted.alsoCalled(f.aliases)
	}
	before, err := fitted.try(l, old.Commit, bisect.Search)
	if err != nil || saw(ledger.Untestable, ledger.Absent, ledger.NoTurn)(before) {
		return nil, err
	}
	alike := fitted.about(old.today.Failing(c.namedTests())...).asking(sameKind)
	now, err := alike.try(l, old.today.Commit, bisect.Endpoint)
	if err != nil {
		return nil, err
	}
	if now.Sighting != ledger.Shows {
		if _, isPart := partOf(l, c, old.today, ledger.Runs{now}); !isPart {
			return nil, nil
		}
		fitted = fitted.aboutRun(now)
		fitted.Shown = &now
	}
	before = l.All(fitted.Question)[before.Index]
	if !before.Decided() {
		return nil, nil
	}
	fitted.fitting = &fitting{cleared: old.Commit, today: now}
	if old.Verdict == bisect.Skip && before.Verdict == bisect.Bad {
		fitted.Commits = fitted.Commits.Below(old.Commit) // The newer commits have been searched.
	}
	isEdgeToBlame := old.edge != "" && before.Verdict == bisect.Good
	if isEdgeToBlame {
		atEdge, err := fitted.try(l, old.edge, bisect.Search)
		if err != nil {
			return nil, err
		}
		isEdgeToBlame = atEdge.Verdict == bisect.Bad
	}
	// Without a step, the test may fail for any commit's reason. So it may only blame the one
	// at which the whole test begins to fail.
	if f.lacksStep && !isEdgeToBlame {
		return nil, nil
	}
	return &fitted, nil
}
