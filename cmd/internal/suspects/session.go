package suspects

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// This file takes the clues out of sessions.

// AwaitsGuess reports that a session is to make a guess, and has none yet.
func AwaitsGuess(s *state.Session) bool {
	return !s.HasFirstRules() && !s.Settings.NoGuess && len(s.Guesses) == 0
}

// Keep stores a guess. Lists of files that did not help are dropped, as they can be long.
func Keep(s *state.Session, guess state.Guess) {
	s.Guesses = append(s.Guesses, guess)
	if !slices.Contains(guess.From, state.FilesRead) {
		for i := range s.Probes {
			s.Probes[i].Read = nil
		}
	}
}

// CluesOf returns what the first run on an end that should fail showed. It reports false
// if there has been no such run.
func CluesOf(s *state.Session, failingEnds []string) (Clues, bool) {
	runs := ledger.Read(s).Counting().Where(func(r ledger.Run) bool { return slices.Contains(failingEnds, r.Commit) })
	if len(runs) == 0 {
		return Clues{}, false
	}
	facts := runs[0].Facts
	return Clues{Read: facts.Read, Seconds: facts.Seconds}, true
}

// EarlierThan sums up the other sessions that asked what s asks, in the given order.
func EarlierThan(s *state.Session, others []*state.Session) []Earlier {
	var earlier []Earlier
	for _, other := range others {
		if other.ID != s.ID && asksTheSame(s, other) {
			if e, ok := sumUp(other); ok {
				earlier = append(earlier, e)
			}
		}
	}
	return earlier
}

func asksTheSame(a, b *state.Session) bool {
	x, y := &a.Settings, &b.Settings
	sameCheck := x.Exec == y.Exec && slices.Equal(x.Command, y.Command) && a.Subdir == b.Subdir
	return sameCheck && x.FindFix == y.FindFix && x.Metric == y.Metric && x.BadIf == y.BadIf
}

// sumUp reports false for a session that got nowhere.
func sumUp(s *state.Session) (Earlier, bool) {
	e := Earlier{Session: s.ID, Tip: s.New.Commit}
	if c := s.Standing.Culprit; c != nil {
		e.Bad = c.Commit
		e.Found = true
		return e, true
	}
	if ledger.IsStatistical(s) {
		return e, false // One of its runs says little.
	}
	runs := ledger.Read(s).Counting().Where(func(r ledger.Run) bool { return r.Facts.Onto == "" })
	direction := ledger.DirectionOf(s)
	for _, r := range runs.With(direction.Old) {
		e.Good = append(e.Good, r.Commit)
	}
	searched := runs.With(direction.New).Where(func(r ledger.Run) bool { return r.Purpose == bisect.Search })
	if last, ok := searched.Last(); ok {
		e.Bad = last.Commit
	}
	return e, e.Bad != "" || len(e.Good) > 0
}

var clueWords = map[state.Clue]string{
	state.EarlierSession: "an earlier session",
	state.FailureWords:   "the failure's words",
	state.FilesNamed:     "the files that the failure names",
	state.FilesRead:      "the files that the check read",
}

// Grounds puts clues into words, as in "an earlier session and the failure's words".
func Grounds(clues []state.Clue) string {
	var grounds strings.Builder
	for i, clue := range clues {
		if i > 0 && i == len(clues)-1 {
			grounds.WriteString(" and ")
		} else if i > 0 {
			grounds.WriteString(", ")
		}
		grounds.WriteString(clueWords[clue])
	}
	return grounds.String()
}
