package ledger

import (
	"cmp"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// A Question turns the facts of a run into a verdict. Most wrap a simpler question,
// and change only some of its answers.
type Question interface {
	Answer(facts *state.Probe) Answer
}

// An Answer is a verdict, with the reason if it is no plain pass or failure.
type Answer struct {
	Verdict  bisect.Verdict
	Sighting Sighting
	Cause    state.Cause
	Why      string
}

// Plain is the question that the settings alone ask.
var Plain Question = BadIf{Of: Passes{}}

// QuestionOf returns the question that a session's standing answers. The runs that prove a
// further culprit, and those of an explanation, get the question that they were made for.
func QuestionOf(s *state.Session) Question {
	st := &s.Standing
	q := byPurpose{search: Asking(s, st.Question), proofs: map[string]Question{}, explains: map[string]Question{}}
	for _, x := range st.Explanations {
		q.explains[x.Subject] = Asking(s, x.Question)
	}
	for _, found := range st.Findings {
		if found.Question != nil {
			q.proofs[found.Culprit.Commit] = Asking(s, found.Question)
			q.proofs[found.Culprit.Parent] = q.proofs[found.Culprit.Commit]
		}
	}
	if c := cmp.Or(st.Culprit, st.Likely); c != nil {
		delete(q.proofs, c.Commit)
		delete(q.proofs, c.Parent)
	}
	return q
}

type byPurpose struct {
	search Question
	// proofs holds questions by the commits that were confirmed for them, and explains by subject.
	proofs, explains map[string]Question
}

func (q byPurpose) Answer(p *state.Probe) Answer {
	switch purpose := bisect.Purpose(p.Purpose); {
	case p.Explains != "":
		return cmp.Or(q.explains[p.Explains], q.search).Answer(p)
	case purpose == bisect.Confirm && q.proofs[p.Commit] != nil:
		return q.proofs[p.Commit].Answer(p)
	}
	return q.search.Answer(p)
}

// Passes asks how the check ended: exit code 0 is good, and most others are bad. With
// --expect, that text stands in for the exit code.
type Passes struct{}

func (Passes) Answer(p *state.Probe) Answer {
	switch p.Cause {
	case state.Timeout:
		// --on-timeout was applied when it ran. Changing that sets the run aside.
		verdict := bisect.Verdict(p.Verdict)
		return Answer{Verdict: verdict, Sighting: pick(verdict == bisect.Bad, Shows, Untestable), Cause: p.Cause, Why: p.Why}
	case "", state.OtherFailure:
		if succeeded(p) {
			return Answer{Verdict: bisect.Good, Sighting: Clear}
		}
		return Answer{Verdict: bisect.Bad, Sighting: Shows, Why: p.Why}
	default:
		return Answer{Verdict: bisect.Skip, Cause: p.Cause, Why: p.Why}
	}
}

func succeeded(p *state.Probe) bool {
	if p.Expected != nil {
		return *p.Expected
	}
	return p.ExitCode != nil && *p.ExitCode == 0
}

// BadIf skips the failures whose output was found not to match --bad-if.
type BadIf struct{ Of Question }

func (q BadIf) Answer(p *state.Probe) Answer {
	if p.Cause == state.OtherFailure {
		return Answer{Verdict: bisect.Skip, Cause: p.Cause, Why: p.Why}
	}
	return q.Of.Answer(p)
}

// CannotStart is for a bug that keeps the check from starting: exit codes 126 and 127,
// which are skips otherwise, are bad.
type CannotStart struct{ Of Question }

func (q CannotStart) Answer(p *state.Probe) Answer {
	answer := q.Of.Answer(p)
	if answer.Cause == state.Unrunnable {
		answer.Verdict = bisect.Bad
	}
	return answer
}

// failsToStart reports that not starting is the failure of a search in which any counts: the
// end that should fail cannot start, or a search for a fix has no such end.
func failsToStart(s *state.Session) bool {
	end := s.New
	if s.Settings.FindFix {
		if len(s.Old) == 0 {
			return true
		}
		end = s.Old[0]
	}
	return s.Settings.AnyFailure && slices.ContainsFunc(s.Probes, func(p state.Probe) bool {
		return p.Commit == end.Commit && p.Cause == state.Unrunnable && roleOf(s, &p) == Searching
	})
}

// A Direction says which verdict the commits after the change have. It is the question
// that --find-fix adds: whether a pass or a failure is the new state.
type Direction struct{ Old, New bisect.Verdict }

// DirectionOf returns good to bad, or for a fix the reverse.
func DirectionOf(s *state.Session) Direction {
	if s.Settings.FindFix {
		return Direction{Old: bisect.Bad, New: bisect.Good}
	}
	return Direction{Old: bisect.Good, New: bisect.Bad}
}
