package ledger

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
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
		case state.RunAlone, state.RunOnOneMachine:
			t.Jobs = 1
			if n := len(t.Launchers); n > 0 {
				// The one slot that is left gets a launcher that is known to work.
				first := max(a.Slot, 0) % n
				t.Launchers = slices.Concat(t.Launchers[first:], t.Launchers[:first])
			}
		case state.RunFlaky:
			t.Flaky = true
		case state.RunUnpiped:
			t = Unpiped(t)
		}
		if !t.ConfirmGiven && (a.Kind == state.RunClean || a.Kind == state.RunAlone) {
			t.Confirm = max(t.Confirm, confirmAfterRemedy)
		}
	}
	return &t
}

// Unpiped returns settings whose check is [shell.Unpiped].
func Unpiped(t state.Settings) state.Settings {
	t.Exec = shell.Unpiped(t.Exec)
	if at := shell.InlineScript(t.Command); at > 0 {
		t.Command = slices.Clone(t.Command)
		t.Command[at] = shell.Unpiped(t.Command[at])
	}
	return t
}

// IsStatistical reports that one run of the session's check proves nothing.
func IsStatistical(s *state.Session) bool {
	t := InForce(s)
	return t.HasCheck() && (t.Flaky || t.Metric != "")
}

// kinds holds the adjustment that each lasting remedy makes.
var kinds = map[bisect.Remedy]state.AdjustmentKind{
	bisect.RunClean:        state.RunClean,
	bisect.RunAlone:        state.RunAlone,
	bisect.RunOnOneMachine: state.RunOnOneMachine,
	bisect.RunFlaky:        state.RunFlaky,
	bisect.RunUnpiped:      state.RunUnpiped,
}

// Adjust applies a plan's remedy to a session. It sets aside the runs that the remedy calls
// into doubt, and counts them.
func Adjust(s *state.Session, plan bisect.Plan) int {
	soundSlot := plan.SoundSlot - 1
	if kind, lasts := kinds[plan.Remedy]; lasts {
		s.Adjustments = append(s.Adjustments, state.Adjustment{Kind: kind, Slot: max(soundSlot, 0)})
	}
	setAside := Discard(s, func(r Run) bool {
		switch plan.Remedy {
		case bisect.RunClean:
			return !r.Facts.Clean
		case bisect.RunAlone:
			return !r.Facts.Alone
		case bisect.RunOnOneMachine:
			return r.Facts.Slot != soundSlot
		case bisect.RunUnpiped:
			return true
		case bisect.Pause:
			return r.Index > plan.LastPass
		default:
			return false
		}
	})
	return setAside
}

// Move makes a place the usual one, and sets aside the runs in all others.
func Move(s *state.Session, place state.Place) {
	// The controls there were lent what the reference had read, which is now to be found out anew.
	reference, _ := Read(s).Reference()
	wereLent := reference.Facts != nil && len(reference.Facts.Use.Read) > 0
	Discard(s, func(r Run) bool { return r.Facts.Elsewhere != place || wereLent })
	for i := range s.Probes {
		if p := &s.Probes[i]; !p.Discarded {
			p.Elsewhere = ""
		}
	}
	s.Place = place
}

// overrides names the option that each kind of adjustment overrides.
var overrides = map[state.AdjustmentKind]string{
	state.RunClean: "fresh", state.RunAlone: "jobs", state.RunOnOneMachine: "jobs", state.RunFlaky: "flaky",
	state.RunUnpiped: "output-changes",
}

// Overrides reports whether an adjustment overrides the option with that name.
func Overrides(s *state.Session, option string) bool {
	return slices.ContainsFunc(s.Adjustments, func(a state.Adjustment) bool { return overrides[a.Kind] == option })
}

// Lift drops the adjustments that override an option. It is for a user who has changed
// that option, as opposed to giving the same command again.
func Lift(s *state.Session, option string) {
	s.Adjustments = slices.DeleteFunc(s.Adjustments, func(a state.Adjustment) bool { return overrides[a.Kind] == option })
}
