package suspects

import (
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// This file takes the clues out of sessions.

// AwaitsGuess reports that a session is to make a guess, and has none yet.
func AwaitsGuess(s *state.Session) bool {
	return !s.Settings.NoGuess && s.Guess == nil
}

// maxKept is how many files a list of those that a run read may have, to stay in its session.
const maxKept = 500

// Keep stores a guess, and drops the long lists of files that it was made from.
func Keep(s *state.Session, guess state.Guess) {
	s.Guess = &guess
	for i, p := range s.Probes {
		if p.Read != nil && len(p.Read.Paths) > maxKept {
			s.Probes[i].Read = nil
		}
	}
}

// CluesOf returns what a run shows of the given failing tests or, if there are none, of
// its failure as a whole.
func CluesOf(run ledger.Run, tests []state.Test) Clues {
	facts := run.Facts
	clues := Clues{Seconds: facts.Seconds}
	if facts.Read != nil {
		clues.Read = facts.Read.Paths
	}
	for _, test := range tests {
		// A suite is a package, file or class. All of a package's name but the end is the project's.
		lines := slices.Concat([]string{test.At, path.Base(test.Suite)}, test.Lines)
		clues.Failures = append(clues.Failures, Failure{Test: test.Name, Lines: lines})
	}
	hasFailed := facts.ExitCode == nil || *facts.ExitCode != 0
	if len(tests) == 0 && facts.Evidence != nil && hasFailed {
		clues.Failures = []Failure{{Lines: slices.Concat(facts.Evidence.ErrorFiles, facts.Evidence.Lines)}}
	}
	return clues
}

// EarlierThan sums up the other sessions that asked what s asks, in the given order. tests
// are those that fail now: what was found out about others says nothing of them.
func EarlierThan(s *state.Session, tests []state.Test, others []*state.Session) []Earlier {
	failsNow := func(name string) bool {
		return slices.ContainsFunc(tests, func(test state.Test) bool { return test.String() == name })
	}
	concerns := func(names []string) bool {
		return len(tests) == 0 || len(names) == 0 || slices.ContainsFunc(names, failsNow)
	}
	var earlier []Earlier
	for _, other := range others {
		if other.ID == s.ID || !asksTheSame(s, other) {
			continue
		}
		e := Earlier{Session: other.ID, Tip: other.New.Commit}
		for _, c := range other.Standing.Culprits() {
			if concerns(c.Tests) {
				e.Culprits = append(e.Culprits, c.Commit)
			}
		}
		if f := other.Standing.Failure; len(e.Culprits) == 0 && (f == nil || concerns(f.Tests)) {
			e.Good, e.Bad = verdictsOf(other)
		}
		if len(e.Culprits)+len(e.Good) > 0 || e.Bad != "" {
			earlier = append(earlier, e)
		}
	}
	return earlier
}

func asksTheSame(a, b *state.Session) bool {
	x := &a.Settings
	y := &b.Settings
	sameCheck := x.Exec == y.Exec && slices.Equal(x.Command, y.Command) && a.Subdir == b.Subdir
	return sameCheck && x.FindFix == y.FindFix && x.Metric == y.Metric && x.BadIf == y.BadIf
}

// verdictsOf returns the commits that a search saw as old, and the last that it saw as new.
func verdictsOf(s *state.Session) (good []string, bad string) {
	if ledger.IsStatistical(s) {
		return nil, "" // One of its runs says little.
	}
	runs := ledger.Read(s).Counting().Where(func(r ledger.Run) bool { return r.Facts.Onto == "" })
	direction := ledger.DirectionOf(s)
	for _, r := range runs.With(direction.Old) {
		good = append(good, r.Commit)
	}
	for _, r := range runs.With(direction.New) {
		if r.Purpose == bisect.Search {
			bad = r.Commit
		}
	}
	return good, bad
}

var clueWords = map[state.Clue]string{
	state.EarlierSession: "an earlier session",
	state.FailureWords:   "the failure's words",
	state.FilesNamed:     "the failure's words",
	state.FilesRead:      "the files that the check read",
}

// Grounds puts clues into words, as in "an earlier session and the failure's words".
func Grounds(clues []state.Clue) string {
	var grounds []string
	for _, clue := range clues {
		grounds = append(grounds, clueWords[clue])
	}
	grounds = slices.Compact(grounds)
	last := len(grounds) - 1
	if last < 1 {
		return strings.Join(grounds, "")
	}
	return strings.Join(grounds[:last], ", ") + " and " + grounds[last]
}
