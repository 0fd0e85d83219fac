package search

import (
	"context"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/suspects"
	"github.com/git-culprit/git-culprit/cmd/internal/tactic"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Scope returns the commits that the search looks at.
func (x *Search) Scope() suspects.Scope {
	return suspects.Scope{Range: x.bounds.Range(), Count: len(bisect.Candidates(&x.history.Graph, x.options))}
}

// Clues returns what a guess can go by, given the repository's other sessions. It reports
// false while the failure has yet to be seen, or to be told from what any run prints.
func (x *Search) Clues(others func() []*state.Session) (suspects.Clues, bool) {
	run, tests, ok := x.tellingRun()
	if !ok {
		return suspects.Clues{}, false
	}
	clues := suspects.CluesOf(run, tests)
	clues.Earlier = suspects.EarlierThan(x.session, tests, others())
	e := run.Facts.Evidence
	if len(tests) > 0 || len(clues.Failures) == 0 || len(e.Lines) == 0 || len(failure.Alarms(e)) > 0 || e.Unbuilt {
		return clues, true
	}
	// Lines that speak of no failure may be a build's warnings. The first pass shows which are.
	pass, hasPassed := ledger.Ask(x.session, ledger.Plain).Counting().With(bisect.Good).Last()
	clues.Failures = nil
	if hasPassed {
		clues.Failures = []suspects.Failure{{Lines: failure.Telling(e, []*state.Evidence{pass.Facts.Evidence})}}
	}
	return clues, hasPassed || len(clues.Earlier)+len(clues.Read) > 0
}

// tellingRun returns the first run that showed what is searched for, and its failing tests.
func (x *Search) tellingRun() (ledger.Run, []state.Test, bool) {
	ran := tactic.RunsOfEnd(x.lab, x.start)
	switch c := x.start.ShownBy(ran); {
	case c.Shown != nil:
		return *c.Shown, c.Tests, true
	case len(ran) > 0 && x.options.Metric:
		return ran[0], nil, true
	}
	// The failure may only show in an altered probe, as with a test that is not committed.
	if q := x.session.Standing.Question; q != nil && len(q.Failures) > 0 {
		run, ok := ledger.Read(x.session).Named(q.Failures[0])
		return run, q.Tests, ok
	}
	return ledger.Run{}, nil, false
}

// notesReads reports whether the guess is waiting for a run of this commit.
func (x *Search) notesReads(commit string) bool {
	return suspects.AwaitsGuess(x.session) && commit == x.start.Commits.FailingEnd()
}

// findHints looks up the commits that --suspect and --path point at.
func (x *Search) findHints(ctx context.Context) error {
	t := &x.session.Settings
	isNew := len(x.session.Probes) == 0
	for _, suspect := range t.Suspects {
		named := x.inRange(x.commitsOf(ctx, suspect))
		if len(named) == 0 && isNew {
			x.lab.Note("The suspect " + shortened(suspect) + " is not in the range, so it changes nothing.")
		}
		x.hints.Named = append(x.hints.Named, named...)
	}
	slices.Sort(x.hints.Named)
	x.hints.Named = slices.Compact(x.hints.Named)

	if len(t.Paths) == 0 {
		return nil
	}
	touching, err := x.repo.Touching(ctx, x.bounds.Range(), t.Paths)
	if err != nil {
		return err
	}
	if len(touching) == 0 && isNew {
		x.lab.Note("No commit in the range touches the given paths, so the hint changes nothing.")
	}
	x.hints.Touching = touching
	return nil
}

func shortened(suspect string) string {
	if from, to, isRange := strings.Cut(suspect, ".."); isRange {
		return text.Short(from) + ".." + text.Short(to)
	}
	return text.Short(suspect)
}

// commitsOf lists what a suspect stands for: a range for its commits, and a merge for
// all that it brings in. One that is gone from the repository stands for none.
func (x *Search) commitsOf(ctx context.Context, suspect string) []string {
	span := git.Range{Tips: []string{suspect}}
	if from, to, isRange := strings.Cut(suspect, ".."); isRange {
		span = git.Range{Tips: []string{to}, Hidden: []string{from}}
	} else if found, err := x.repo.Commits(ctx, suspect); err == nil && len(found[0].Parents) > 1 {
		span.Hidden = found[0].Parents[:1]
	} else {
		return []string{suspect}
	}
	span.Hidden = slices.Concat(span.Hidden, x.bounds.Old)
	commits, _ := x.repo.List(ctx, span, x.Scope().Count)
	return commits
}

func (x *Search) inRange(hashes []string) []string {
	candidates := bisect.Candidates(&x.history.Graph, x.options)
	return slices.DeleteFunc(hashes, func(hash string) bool {
		_, found := slices.BinarySearch(candidates, x.history.Commit(hash))
		return !found
	})
}

// Guess returns the stored guess that the search goes by, or an empty one.
func (x *Search) Guess() state.Guess {
	if x.session.Settings.NoGuess || x.session.Guess == nil {
		return state.Guess{}
	}
	return *x.session.Guess
}

// Ranking returns the search's suspects, likeliest first.
func (x *Search) Ranking() []state.Suspect {
	guessed := x.Guess().Suspects
	if len(guessed)+len(x.hints.Named)+len(x.hints.Touching) == 0 {
		return nil
	}
	return suspects.Rank(x.Scope().Count, guessed, x.hints)
}

// setPrior gives the strategy's options the suspects. The rest of them must be set.
func (x *Search) setPrior() {
	o := &x.options
	o.Suspects = nil
	for _, s := range x.Ranking() {
		o.Suspects = append(o.Suspects, bisect.Suspect{Commit: x.history.Commit(s.Commit), Weight: s.Weight})
	}
	// Who asks for one repeat of the proof, or none, wants the fewest runs.
	o.CrossCheck = o.GrowProof || o.Confirm > 1 || x.Guess().MayBeMended
}
