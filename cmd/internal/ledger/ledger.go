// Package ledger reads the probes of a session, and is the one answer to which of
// them count and what they say.
//
// A session stores facts: how a run ended, what it printed, where it ran. A [Question]
// turns those into a verdict, so one run can be bad for one failing test and good for
// another. [Read] asks the question that the session's result is about, and [Ask] any.
package ledger

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/state"
)

// A Role is what a run counts for.
type Role int

// The roles.
const (
	// Searching runs are those of the check that the search relies on.
	Searching Role = iota
	// Control runs tried the check in another place, and only tell about that place.
	Control
	// Comparing runs are of a copy of the checkout, or of spoiled sources, and tell about no commit.
	Comparing
	// Explaining runs came after the search, to explain a culprit or to cure it.
	Explaining
	// ByHand is a person's verdict.
	ByHand
	// SetAside runs are kept for the record, and count for nothing.
	SetAside
)

// A Run is a probe with its answer to a question.
type Run struct {
	// Facts is the probe in the session, and Index its place there.
	Facts *state.Probe
	Index int

	Commit  string
	Role    Role
	Purpose bisect.Purpose
	Verdict bisect.Verdict
	// Sighting is what the run shows, which the question has turned into that verdict.
	Sighting Sighting
	// Cause and Why say why the run is no plain pass or failure.
	Cause state.Cause
	Why   string
	// After is the last pass or failure in the same worktree before it.
	After bisect.Verdict
	// Place counts the places from the session's to that of a control.
	Place int
}

// Runs are in the order in which they ended. They are a snapshot: read them again
// after any change to the session.
type Runs []Run

// Read returns all probes of a session, with their answers to its own question.
func Read(s *state.Session) Runs { return Ask(s, QuestionOf(s)) }

// Ask returns all probes of a session, with their answers to a question.
func Ask(s *state.Session, q Question) Runs {
	type worktree struct {
		slot  int
		place state.Place
	}
	last := map[worktree]bisect.Verdict{}
	runs := make(Runs, len(s.Probes))
	for i := range s.Probes {
		p := &s.Probes[i]
		r := Run{Facts: p, Index: i, Commit: p.Commit, Role: roleOf(s, p), Purpose: bisect.Purpose(p.Purpose)}
		if r.Role == ByHand {
			r.Verdict = bisect.Verdict(p.Verdict)
		} else {
			answer := q.Answer(p)
			r.Verdict = answer.Verdict
			r.Sighting = answer.Sighting
			r.Cause = answer.Cause
			r.Why = answer.Why
			if r.Role == Control {
				r.Place = slices.Index(places.Further(s), p.Elsewhere) + 1
			}
			place := worktree{p.Slot, p.Elsewhere}
			r.After = last[place]
			last[place] = r.leaves()
		}
		runs[i] = r
	}
	return runs
}

func roleOf(s *state.Session, p *state.Probe) Role {
	switch purpose := bisect.Purpose(p.Purpose); {
	case purpose == bisect.Manual:
		return ByHand
	case p.Discarded, p.Elsewhere != "" && !slices.Contains(places.Further(s), p.Elsewhere):
		return SetAside
	case p.Explains != "":
		return Explaining
	case p.HasKind(state.CheckoutEdit) || p.HasKind(state.SpoilEdit):
		return Comparing
	case p.Elsewhere != "":
		return Control
	}
	return Searching
}

// leaves is the last pass or failure of the run's worktree once it has ended.
func (r Run) leaves() bisect.Verdict {
	switch {
	case r.Cause == state.Unrunnable:
		return bisect.Bad
	case r.Verdict == bisect.Skip:
		return r.After
	}
	return r.Verdict
}

// Decided reports that the run is good or bad, and no skip.
func (r Run) Decided() bool { return r.Verdict != bisect.Skip }

// Where keeps the runs that pass a test.
func (runs Runs) Where(test func(Run) bool) Runs {
	return slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return !test(r) })
}

// Any reports whether some run passes a test.
func (runs Runs) Any(test func(Run) bool) bool { return slices.ContainsFunc(runs, test) }

// As keeps the runs that have one of the roles.
func (runs Runs) As(roles ...Role) Runs {
	return runs.Where(func(r Run) bool { return slices.Contains(roles, r.Role) })
}

// Counting keeps the runs of the check that the search relies on.
func (runs Runs) Counting() Runs { return runs.As(Searching) }

// Explaining returns the runs as the explanation of a subject sees them: only its own count.
func (runs Runs) Explaining(subject string) Runs {
	runs = slices.Clone(runs)
	for i, r := range runs {
		runs[i].Role = SetAside
		if r.Role == Explaining && r.Facts.Explains == subject {
			runs[i].Role = Searching
		}
	}
	return runs
}

// With keeps the runs that have one of the verdicts.
func (runs Runs) With(verdicts ...bisect.Verdict) Runs {
	return runs.Where(func(r Run) bool { return slices.Contains(verdicts, r.Verdict) })
}

// Decided keeps the runs that are no skips.
func (runs Runs) Decided() Runs { return runs.Where(Run.Decided) }

// On keeps the runs of a commit, merged onto another or not.
func (runs Runs) On(commit string) Runs {
	return runs.Where(func(r Run) bool { return r.Commit == commit })
}

// Of keeps the runs of a commit merged onto another, or as it is if onto is "" or itself.
func (runs Runs) Of(commit, onto string) Runs {
	if commit == onto {
		onto = ""
	}
	return runs.Where(func(r Run) bool { return r.Commit == commit && r.Facts.Onto == onto })
}

// Unaltered keeps the runs of the user's own check on a commit's own code.
func (runs Runs) Unaltered() Runs {
	return runs.Where(func(r Run) bool { return r.Facts.IsPlain() })
}

// OfTrial keeps the runs of one trial.
func (runs Runs) OfTrial(t state.Trial) Runs {
	return runs.Where(func(r Run) bool { return r.Facts.Is(t) })
}

// Reference returns the run in a copy of the user's checkout.
func (runs Runs) Reference() (Run, bool) {
	for _, r := range runs.As(Searching, Comparing) {
		if r.Facts.IsReference {
			return r, true
		}
	}
	return Run{}, false
}

// Named returns the run whose output has that name.
func (runs Runs) Named(output string) (Run, bool) {
	return runs.Where(func(r Run) bool { return output != "" && r.Facts.Output == output }).Last()
}

// Evidence returns that of each run. It may be nil.
func (runs Runs) Evidence() (all []*state.Evidence) {
	for _, r := range runs {
		all = append(all, r.Facts.Evidence)
	}
	return all
}

// Last returns the newest run.
func (runs Runs) Last() (Run, bool) {
	if len(runs) == 0 {
		return Run{}, false
	}
	return runs[len(runs)-1], true
}

// Rate counts the failures among the runs that are no skips.
func (runs Runs) Rate() state.Rate {
	return state.Rate{Failures: len(runs.With(bisect.Bad)), Runs: len(runs.Decided())}
}

// OnlySkips reports that there are runs, and that none gave a verdict.
func (runs Runs) OnlySkips() bool { return len(runs) > 0 && !runs.Any(Run.Decided) }

// LastIn returns the last pass or failure in a slot's worktree, or "".
func (runs Runs) LastIn(slot int, elsewhere state.Place) bisect.Verdict {
	for _, r := range slices.Backward(runs) {
		if r.Role != ByHand && r.Facts.Slot == slot && r.Facts.Elsewhere == elsewhere {
			return r.leaves()
		}
	}
	return ""
}

// BestOutput returns the run whose output tells most about a commit: its last failure,
// or else its last run. With no commit, it is the last run of all.
func (runs Runs) BestOutput(commit string) (Run, bool) {
	ran := runs.Where(func(r Run) bool { return r.Facts.Output != "" })
	if commit == "" {
		return ran.Last()
	}
	ran = ran.On(commit).Where(func(r Run) bool { return r.Facts.Explains == "" })
	for _, candidates := range []Runs{ran.Counting().With(bisect.Bad), ran.Counting()} {
		if r, ok := candidates.Last(); ok {
			return r, true
		}
	}
	return ran.Last()
}
