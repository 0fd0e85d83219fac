package ledger

import (
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// ErrUnknownTerm is returned for a word that is no verdict in the session.
var ErrUnknownTerm = errors.New("unknown verdict")

// VerdictFor reads a term. Good and bad mean that the check passes and fails; old, new
// and the session's own terms name a side of the change.
func VerdictFor(s *state.Session, term string) (bisect.Verdict, error) {
	direction := DirectionOf(s)
	switch term {
	case "":
	case s.Settings.TermOld:
		return direction.Old, nil
	case s.Settings.TermNew:
		return direction.New, nil
	case "old":
		return direction.Old, nil
	case "new":
		return direction.New, nil
	case "good", "bad", "skip":
		return bisect.Verdict(term), nil
	}
	return "", fmt.Errorf("%w %q", ErrUnknownTerm, term)
}

// NextBatch returns a number for the verdicts that one command gives by hand.
func NextBatch(s *state.Session) int {
	for _, p := range slices.Backward(s.Probes) {
		if p.Batch != 0 {
			return p.Batch + 1
		}
	}
	return 1
}

// AddByHand appends a person's verdict to a session.
func AddByHand(s *state.Session, commit, subject string, verdict bisect.Verdict, batch int) {
	s.Probes = append(s.Probes, state.Probe{
		Trial: state.Trial{Commit: commit}, Subject: subject, Verdict: string(verdict), Purpose: string(bisect.Manual), Batch: batch,
	})
}

// TurnByHand swaps the good and bad verdicts by hand. That keeps each on its side of the
// change, as the ends stay, when the search turns from a bug to a fix or back.
func TurnByHand(s *state.Session) {
	for _, r := range Read(s).As(ByHand).Decided() {
		turned := bisect.Good
		if r.Verdict == bisect.Good {
			turned = bisect.Bad
		}
		r.Facts.Verdict = string(turned)
	}
}

// LastGiven returns the search's last verdict, or all that one command gave by hand.
func (runs Runs) LastGiven() Runs {
	given := runs.As(Searching, Control, ByHand)
	last, ok := given.Last()
	switch {
	case !ok:
		return nil
	case last.Facts.Batch == 0:
		return Runs{last}
	}
	return given.Where(func(r Run) bool { return r.Facts.Batch == last.Facts.Batch })
}

// Remove deletes runs from a session, as if they had never been.
func Remove(s *state.Session, runs Runs) {
	gone := map[int]bool{}
	for _, r := range runs {
		gone[r.Index] = true
	}
	kept := []state.Probe{}
	for i, p := range s.Probes {
		if !gone[i] {
			kept = append(kept, p)
		}
	}
	s.Probes = kept
}
