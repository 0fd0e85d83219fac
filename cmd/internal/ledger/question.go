package ledger

import (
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
	Verdict bisect.Verdict
	Cause   state.Cause
	Why     string
}

// Plain is the question that the settings alone ask.
var Plain Question = BadIf{Of: Passes{}}

// QuestionOf returns the question that a session's standing answers, and for the runs of
// an explanation that one's.
func QuestionOf(s *state.Session) Question {
	search := Asking(s, s.Standing.Question)
	if s.Standing.UnrunnableIsBad {
		search = CannotStart{Of: search}
	}
	if s.Explanation == nil || s.Explanation.Question == nil {
		return search
	}
	return byPurpose{search: search, explain: Explains{Of: Asking(s, s.Explanation.Question)}}
}

type byPurpose struct{ search, explain Question }

func (q byPurpose) Answer(p *state.Probe) Answer {
	if bisect.Purpose(p.Purpose) == bisect.Explain {
		return q.explain.Answer(p)
	}
	return q.search.Answer(p)
}

// Passes asks how the check ended: exit code 0 is good, and most others are bad.
type Passes struct{}

func (Passes) Answer(p *state.Probe) Answer {
	switch p.Cause {
	case state.Timeout:
		// --on-timeout was applied when it ran. Changing that sets the run aside.
		return Answer{Verdict: bisect.Verdict(p.Verdict), Cause: p.Cause, Why: p.Why}
	case "", state.OtherFailure:
		if p.ExitCode != nil && *p.ExitCode == 0 {
			return Answer{Verdict: bisect.Good}
		}
		return Answer{Verdict: bisect.Bad, Why: p.Why}
	default:
		return Answer{Verdict: bisect.Skip, Cause: p.Cause, Why: p.Why}
	}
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
