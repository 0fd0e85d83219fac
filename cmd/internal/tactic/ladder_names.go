package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// earlierNames returns what the followed test may have been called at other, which does not
// list it: the tests of its suite, or of its name, that fail there and are gone at shows.
func earlierNames(ctx context.Context, l *lab.Lab, c Case, shows, other bisect.Target) ([]state.Test, error) {
	if len(c.Question.Tests) == 0 {
		return nil, nil
	}
	before, err := l.Try(c.Commits.Trial(other).Whole(), c.Question, bisect.Search)
	if err != nil || before.Facts.Evidence == nil || before.Sighting == ledger.Clear {
		return nil, err
	}
	var earlier []state.Test
	for _, test := range before.Facts.Evidence.Failed {
		isFollowed := slices.ContainsFunc(c.Question.Tests, func(followed state.Test) bool { return followed.ID() == test.ID() })
		if isFollowed || !slices.ContainsFunc(c.Question.Tests, func(followed state.Test) bool { return isRelated(test, followed) }) {
			continue
		}
		if hasMovedSince(l, c, test, shows) {
			earlier = append(earlier, test)
			continue
		}
		gone, err := isGone(ctx, l, c.about(test), shows)
		if err != nil {
			return nil, err
		}
		if !gone {
			continue
		}
		// A test that is there under today's name was not renamed. The other only hid it, until it was deleted.
		if own, err := lookFor(ctx, l, c, other); err != nil || own == ledger.Shows || own == ledger.Clear {
			return nil, err
		}
		earlier = append(earlier, test)
	}
	return earlier, nil
}

// hasMovedSince reports that a test's failure is all that shows the case's own at a target, as
// that had another suite there.
func hasMovedSince(l *lab.Lab, c Case, test state.Test, at bisect.Target) bool {
	return c.runsAt(l, at).Where(saw(ledger.Shows)).Any(func(r ledger.Run) bool {
		return slices.ContainsFunc(c.Question.Tests, func(t state.Test) bool { return t.Name == test.Name }) && r.Names(test) && !slices.ContainsFunc(c.Question.Tests, r.Names)
	})
}

func isRelated(a, b state.Test) bool {
	return a.Runner == b.Runner && (a.Suite == b.Suite || a.Name == b.Name)
}

// isGone reports whether the case's test was seen to be absent at a target.
func isGone(ctx context.Context, l *lab.Lab, c Case, at bisect.Target) (bool, error) {
	sighting, err := lookFor(ctx, l, c, at)
	return sighting == ledger.Absent, err
}

// lookFor returns what a target shows of the case's test. It is run alone there if the whole
// check does not tell whether the target has it.
func lookFor(ctx context.Context, l *lab.Lab, c Case, at bisect.Target) (ledger.Sighting, error) {
	run, err := l.Try(c.Commits.Trial(at).Whole(), c.Question, bisect.Search)
	if err != nil || run.Sighting == ledger.Absent || run.Sighting == ledger.Shows {
		return run.Sighting, err
	}
	only, err := c.Source.Select(ctx, c.Question.Tests)
	if err != nil {
		return run.Sighting, fmt.Errorf("run the test alone: %w", err)
	}
	if only != nil {
		run, err = l.Try(c.Commits.Selecting(only).Trial(at), c.Question, bisect.Search)
	}
	return run.Sighting, err
}

// otherNumbers returns the names that a followed row of a table has at shows, if the question lacks them.
func otherNumbers(l *lab.Lab, c Case, shows bisect.Target) []state.Test {
	shown, hasShown := c.runsAt(l, shows).Where(saw(ledger.Shows)).Last()
	if !hasShown || shown.Facts.Evidence == nil || len(shown.Failing(c.Question.Tests)) > 0 {
		return nil
	}
	return ledger.Renumbered(shown.Facts, c.Shown.Facts, c.Question.Tests)
}
