// Package lab answers questions from the runs that a session has, and asks for the runs
// that are missing. It alone knows of slots.
//
// Code that uses a lab is written as if every run were there at once:
//
//	run, err := lab.Try(trial, question, purpose)
//	if err != nil {
//		return err
//	}
//
// If the run is not there, the lab notes that it is wanted and returns [ErrPending], which
// passes up like any error. [Lab.Plan] turns the notes into probes, and once one has ended,
// the same code is played again from its top. So that code keeps no state, and resuming,
// undo and parallel probes need no logic in it.
package lab

import (
	"encoding/json"
	"errors"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// ErrPending says that an answer needs runs which the lab has now asked for.
var ErrPending = errors.New("runs are pending")

// A RemedyError is an [ErrPending] that waits for a change in how probes run.
type RemedyError struct{ Plan bisect.Plan }

func (*RemedyError) Error() string { return "a remedy is pending" }
func (*RemedyError) Unwrap() error { return ErrPending }

// A Space is something to search. A strategy sees only targets, and the space says what
// trial each stands for.
type Space interface {
	Strategy() bisect.Strategy
	Trial(bisect.Target) state.Trial
	// Target says where a trial lies, if that is in the space at all.
	Target(state.Trial) (bisect.Target, bool)
	// Counts reports whether the runs of a trial that lies in the space tell about its target.
	Counts(state.Trial) bool
}

// A Lab belongs to one session. One goroutine uses it at a time.
type Lab struct {
	session *state.Session
	note    func(string)
	// trials holds what each slot was last given, by its ID.
	trials map[int]state.Trial
	round  round
	// answers holds the runs by their question. It is nil outside a play, as the session may change.
	answers map[string]ledger.Runs
	// subject is what the play has got to explaining, if anything.
	subject string
}

// New returns a lab. Its note tells the user something, once.
func New(s *state.Session, note func(string)) *Lab {
	return &Lab{session: s, note: note, trials: map[int]state.Trial{}}
}

// Note says in one line what is being done unasked.
func (l *Lab) Note(note string) { l.note(note) }

// Explain says that the rest of a play is about what a search has found. From here on, only the
// runs that were made for that subject count, so they cannot unsettle the search's proof.
// With "", the search's own count again.
func (l *Lab) Explain(subject string) {
	l.subject = subject
	l.answers = map[string]ledger.Runs{}
	l.round.expected = inquiry{}
}

// Explains returns the subject that the probes of the last plan are for, or "".
func (l *Lab) Explains() string { return l.round.subject }

// All returns every run of the session, with its answer to a question. To a nil question,
// any failure is bad.
func (l *Lab) All(q *state.Question) ledger.Runs {
	key := keyOf(q)
	runs, isKnown := l.answers[key]
	if !isKnown {
		runs = ledger.Ask(l.session, ledger.Asking(l.session, q))
		if l.subject != "" {
			runs = runs.Explaining(l.subject)
		}
	}
	if l.answers != nil {
		l.answers[key] = runs
	}
	return runs
}

func keyOf(q *state.Question) string {
	key, _ := json.Marshal(q) // A question is plain data.
	return string(key)
}

// Runs returns the runs of the check that count in a space.
func (l *Lab) Runs(s Space, q *state.Question) ledger.Runs {
	return l.All(q).Counting().Where(func(r ledger.Run) bool {
		_, isInside := s.Target(r.Facts.Trial)
		return isInside && s.Counts(r.Facts.Trial)
	})
}

// RunsAt returns those of one target.
func (l *Lab) RunsAt(s Space, t bisect.Target, q *state.Question) ledger.Runs {
	return l.Runs(s, q).Where(func(r ledger.Run) bool {
		at, _ := s.Target(r.Facts.Trial)
		return at == t
	})
}
