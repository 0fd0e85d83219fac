package tactic

import (
	"context"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/state"
)

// clock tries the bad end on the days of some commits, and if it passes on one, searches for the
// first day on which it fails.
func clock(ctx context.Context, l *lab.Lab, c Case, commits ...string) ([]state.RootCause, state.ClockTrial, error) {
	end, outcome := c.Commits.At(c.Commits.New()), state.ClockUntried
	for _, commit := range commits {
		date, err := c.Outside.DateOf(ctx, commit)
		if err != nil {
			return nil, outcome, err
		}
		if date.Unix() <= 0 || edits.OnDay(date).ID >= edits.OnDay(c.Session.Created).ID {
			continue
		}
		l.Note("No commit passes today. Trying an earlier date with faketime; --no-setup turns that off.")
		cured, err := c.curedBy(l, end.Then(edits.OnDay(date)))
		if err != nil {
			return nil, outcome, err
		}
		if cured != nil {
			causes, err := firstFailingDay(l, *cured, end, date)
			return causes, state.ClockUntried, err
		}
		outcome = state.ClockStillFails
	}
	return nil, outcome, nil
}

// firstFailingDay searches the days from one on which a trial passes. The last one has its clock set
// in the same way, so a check that passes for having it set at all proves nothing. That day is
// tomorrow, as what expired this afternoon still passes at noon.
func firstFailingDay(l *lab.Lab, c Case, trial state.Trial, passes time.Time) ([]state.RootCause, error) {
	last := edits.OnDay(c.Session.Created.AddDate(0, 0, 1))
	var days []string
	var trials []state.Trial
	for day := passes.Local(); edits.OnDay(day).ID <= last.ID; day = day.AddDate(0, 0, 1) {
		days = append(days, edits.OnDay(day).ID)
		trials = append(trials, trial.Then(edits.OnDay(day)))
	}
	_, bad, proof, err := proveLine(l, c, trials)
	if proof == nil {
		return nil, err
	}
	return []state.RootCause{{Kind: state.ClockCause, Since: days[bad], Commit: trial.Commit, Proof: *proof}}, nil
}
