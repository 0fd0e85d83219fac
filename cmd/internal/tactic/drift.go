package tactic

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// drift is the control for a culprit in a project without a lockfile.
//
// Say that commit 4 began to use a package, and that a release of last week broke that use. Today 3
// passes and 4 fails. But 4 passes with the packages of its own day, so it is innocent, and the
// search goes on to the package. Where the index has no dates, that is tried for a commit that is
// too old to have gone unnoticed, with older releases of the packages that it names.
func drift(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	if err != nil || !found.Is(bisect.Found) || !c.mayLookOutside() {
		return found, err
	}
	culprit, parent := found.Sides()
	date, err := c.Outside.DateOf(ctx, found.culprit())
	age := c.Session.Created.Sub(date)
	if err != nil || age < time.Hour { // Today's packages are those of its day.
		return found, err
	}
	var clues *edits.Clues
	if age >= youngTest {
		clues = &edits.Clues{From: c.hash(parent.Commit), To: found.culprit()}
	}
	older, err := withOlderPackages(ctx, l, found.Case, found.Case.Commits.Trial(culprit), found.culprit(), clues)
	if older == nil {
		return found, err
	}
	l.Note(text.Short(found.culprit()) + " is the first commit that fails today, but it passes with older packages.")
	innocent := ruled(l, found.Case, bisect.NoGoodCommit, found.culprit())
	return blameDrift(ctx, l, c, innocent, *older, next)
}

func (c Case) mayLookOutside() bool {
	return c.Outside != nil && c.looksBack() && !c.isFlaky() && !c.Shown.CannotStart() && len(c.Commits.Edits(state.PackagesEdit)) == 0
}

// withOlderPackages tries a trial with the packages of a commit's day. It returns the first mix with
// which the trial passes, or nil.
func withOlderPackages(ctx context.Context, l *lab.Lab, c Case, trial state.Trial, dayOf string, clues *edits.Clues) (*mixes, error) {
	date, err := c.Outside.DateOf(ctx, dayOf)
	if err != nil {
		return nil, err
	}
	all, err := c.Outside.Older(ctx, trial.Commit, date, clues)
	for _, moves := range all {
		l.Note("The project has no lockfile. Trying it with older packages; --no-setup turns that off.")
		m := mixes{lab: l, base: trial, commit: trial.Commit, moves: moves}
		cured, err := c.curedBy(l, m.holding(moves))
		if err != nil {
			return nil, err
		}
		if cured != nil {
			m.c = *cured
			return &m, nil
		}
	}
	return nil, err
}

// curedBy returns the case about the first of its tests that a trial is seen to pass, or nil.
func (c Case) curedBy(l *lab.Lab, trial state.Trial) (*Case, error) {
	c = c.withoutAbsentPasses()
	cases := []Case{c}
	if tests := c.namedTests(); len(tests) > 0 {
		cases = nil
		for _, test := range tests {
			cases = append(cases, c.about(test))
		}
	}
	for _, one := range cases {
		run, err := l.Try(trial, one.Question, bisect.Search)
		if err != nil {
			return nil, err
		}
		if run.Sighting == ledger.Clear {
			return &one, nil
		}
	}
	return nil, nil
}

// blameDrift adds the guilty packages to a finding. They are sought on the bad end, if older ones
// cure that too. If not, a later commit has a fault of its own, and the search goes on to that.
func blameDrift(ctx context.Context, l *lab.Lab, c Case, found Finding, m mixes, next Solver) (Finding, error) {
	end := c.Commits.New()
	for _, dayOf := range []string{end, m.commit} {
		if m.commit == end {
			break
		}
		onEnd, err := withOlderPackages(ctx, l, c, c.Commits.At(end), dayOf, nil)
		if err != nil {
			return found, err
		}
		if onEnd != nil {
			m = *onEnd
		}
	}
	causes, cure, err := m.blame(ctx)
	found.Causes = causes
	if err != nil || m.commit == end || len(causes) == 0 {
		return found, err
	}
	later := c.in(c.Commits.With(cure).Above(m.commit))
	if run, err := later.try(l, end, bisect.Search); run.Verdict != bisect.Bad {
		return found, err
	}
	l.Note("The bad end fails with those older packages too, so the search goes on with them.")
	found, err = next(ctx, later)
	found.Causes = causes
	return found, err
}

// cluesOf returns what a failure says, which may name the packages that it comes from.
func cluesOf(c Case) *edits.Clues {
	lines := c.Shown.Facts.Evidence.Lines
	for _, test := range c.Tests {
		lines = slices.Concat(lines, test.Lines)
	}
	return &edits.Clues{Text: strings.Join(lines, "\n")}
}
