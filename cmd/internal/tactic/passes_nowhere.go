package tactic

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// youngTest is the age up to which a test that passes nowhere is taken to have been wrong from
// the start. An older one would have been noticed, so it passed in its day.
const youngTest = 14 * 24 * time.Hour

// passesNowhere clears the commit that added a test which passes on no commit today. Something
// outside the repository has changed since, unless the commit is new.
func passesNowhere(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || !found.Is(bisect.Found) || !found.isNewTest {
		return found, err
	}
	if found.AddsTest {
		if older, wasOff, err := beforeItWasOff(ctx, l, c, found, next); wasOff || err != nil {
			return older, err
		}
	}
	if !mayCarry(c) {
		return found, nil
	}
	adder, err := c.Source.Describe(ctx, found.culprit())
	if err != nil {
		return found, fmt.Errorf("describe the culprit: %w", err)
	}
	date, _ := time.Parse(time.RFC3339, adder.Date) // One that cannot be read counts as old.
	if c.Session.Created.Sub(date) < youngTest {
		return found, nil
	}
	nowhere := ruled(l, found.Case, bisect.NoGoodCommit, cmp.Or(found.TestFailsSince, found.culprit()))
	nowhere.TestAddedBy = found.culprit()
	return nowhere, nil
}

// beforeItWasOff is for a test that an older commit is seen to pass. It was then only switched
// off for a while, and the commits that lack it are skipped.
func beforeItWasOff(ctx context.Context, l *lab.Lab, c Case, found Finding, next Solver) (older Finding, wasOff bool, err error) {
	strict := found.Case.withoutAbsentPasses().asking(seenOnly)
	if end := strict.Commits.PassingEnd(); end != "" {
		if _, err := strict.try(l, end, bisect.Endpoint); err != nil {
			return found, false, err
		}
	}
	// A whole check that succeeds may not have the test.
	if !strict.runs(l).Any(func(r ledger.Run) bool { return r.ListsPass(strict.namedTests()) }) {
		return found, false, nil
	}
	older, err = locate(l, strict)
	if err == nil && older.Is(bisect.Found) && older.culprit() != found.culprit() {
		older, err = passesNowhere(ctx, l, c.in(c.Commits.Below(older.culprit())), next)
	}
	return older, true, err
}
