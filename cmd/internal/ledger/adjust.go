package ledger

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// confirmAfterRemedy is the least number of repeats of a proof once the check has
// contradicted itself. A flaky check that was taken for a stale or crowded one then
// has six runs in which to show it.
const confirmAfterRemedy = 3

// InForce returns the settings that probes run with: those that were asked for, changed
// by the session's adjustments.
func InForce(s *state.Session) *state.Settings {
	t := s.Settings
	for _, a := range s.Adjustments {
		switch a.Kind {
		case state.RunClean:
			t.Fresh = true
			t.Confirm = max(t.Confirm, confirmAfterRemedy)
		case state.RunAlone:
			t.Jobs = 1
			t.Confirm = max(t.Confirm, confirmAfterRemedy)
			if n := len(t.Launchers); n > 0 {
				// The one slot that is left gets a launcher that is known to work.
				first := max(a.Slot, 0) % n
				t.Launchers = slices.Concat(t.Launchers[first:], t.Launchers[:first])
			}
		case state.RunFlaky:
			t.Flaky = true
		}
	}
	return &t
}

// IsStatistical reports that one run of the session's check proves nothing.
func IsStatistical(s *state.Session) bool {
	t := InForce(s)
	return t.HasCheck() && (t.Flaky || t.Metric != "")
}

// Adjust applies a remedy to a session, and sets aside the runs that it calls into doubt.
func Adjust(s *state.Session, remedy bisect.Remedy) {
	switch remedy {
	case bisect.RunClean:
		s.Adjustments = append(s.Adjustments, state.Adjustment{Kind: state.RunClean})
		Discard(s, func(r Run) bool { return !r.Facts.Clean })
	case bisect.RunAlone:
		alone := state.Adjustment{Kind: state.RunAlone}
		if last, ok := Read(s).Counting().Last(); ok {
			alone.Slot = last.Facts.Slot
		}
		s.Adjustments = append(s.Adjustments, alone)
		Discard(s, func(r Run) bool { return !r.Facts.Alone })
	case bisect.RunFlaky:
		s.Adjustments = append(s.Adjustments, state.Adjustment{Kind: state.RunFlaky})
	case bisect.RunElsewhere:
		Discard(s, func(r Run) bool { return !r.Facts.Outside })
		s.Outside = true
	default:
	}
}

// overrides names the option that each kind of adjustment overrides.
var overrides = map[state.AdjustmentKind]string{state.RunClean: "fresh", state.RunAlone: "jobs", state.RunFlaky: "flaky"}

// Overrides reports whether an adjustment overrides the option with that name.
func Overrides(s *state.Session, option string) bool {
	return slices.ContainsFunc(s.Adjustments, func(a state.Adjustment) bool { return overrides[a.Kind] == option })
}

// Lift drops the adjustments that override an option. It is for a user who has changed
// that option, as opposed to giving the same command again.
func Lift(s *state.Session, option string) {
	s.Adjustments = slices.DeleteFunc(s.Adjustments, func(a state.Adjustment) bool { return overrides[a.Kind] == option })
}
