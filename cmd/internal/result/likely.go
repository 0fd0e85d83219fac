package result

import (
	"math"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// Likely is a commit that lacks only its proof. RunsLeft and SecondsLeft estimate what that will
// still cost. A statistical search cannot tell, and has neither.
type Likely struct {
	state.Culprit
	RunsLeft    int     `json:"runs_left,omitempty"`
	SecondsLeft float64 `json:"seconds_left,omitempty"`
}

// ProofRuns is about how many runs the proof of an exact search takes.
func ProofRuns(t *state.Settings) int { return bisect.ProofRuns(t.Confirm, !t.ConfirmGiven) }

func likelyOf(s *state.Session, runs ledger.Runs) *Likely {
	c := s.Standing.Likely
	if c == nil {
		return nil
	}
	likely := &Likely{Culprit: *c}
	pair := runs.Counting().Where(func(r ledger.Run) bool { return r.Commit == c.Commit || r.Commit == c.Parent })
	if ledger.IsStatistical(s) || len(pair) == 0 {
		return likely
	}
	left, seconds := ProofRuns(ledger.InForce(s)), 0.0
	for _, r := range pair {
		seconds += r.Facts.SetupSeconds + r.Facts.Seconds
		if r.Purpose == bisect.Confirm {
			left--
		}
	}
	likely.RunsLeft = max(1, left)
	likely.SecondsLeft = math.Round(10*float64(likely.RunsLeft)*seconds/float64(len(pair))) / 10
	return likely
}
