package ledger

import (
	"cmp"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// TermFor returns the user's own word for a verdict, or else its usual one.
func TermFor(s *state.Session, verdict bisect.Verdict) string {
	switch direction := DirectionOf(s); verdict {
	case direction.Old:
		return cmp.Or(s.Settings.TermOld, string(verdict))
	case direction.New:
		return cmp.Or(s.Settings.TermNew, string(verdict))
	default:
		return string(verdict)
	}
}

// Terms returns the words to offer for the states before and after the change.
func Terms(t *state.Settings) (before, after string) {
	if t.FindFix {
		return cmp.Or(t.TermOld, "old"), cmp.Or(t.TermNew, "new")
	}
	return cmp.Or(t.TermOld, "good"), cmp.Or(t.TermNew, "bad")
}
