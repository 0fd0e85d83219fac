package space

import (
	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/state"
)

// A Submodule is a space whose trials are of a submodule's code. The check needs the whole
// project, so each is run as one outer trial with the submodule pointed at that code.
type Submodule struct {
	// Outer has the submodule at Path.
	Outer state.Trial
	Path  string
	Inner lab.Space
}

// Trial implements [lab.Space].
func (s Submodule) Trial(t bisect.Target) state.Trial { return s.around(s.Inner.Trial(t)) }

func (s Submodule) around(inner state.Trial) state.Trial {
	return s.Outer.Then(state.InSubmodule(s.Path, inner))
}

// within returns what a trial has in the submodule, if it is the outer one in all else.
func (s Submodule) within(t state.Trial) (state.Trial, bool) {
	if len(t.Edits) == 0 {
		return t, false
	}
	inner := t.Edits[len(t.Edits)-1].Inner
	if inner == nil || !s.around(*inner).Is(t) {
		return t, false
	}
	return *inner, true
}

// Target implements [lab.Space].
func (s Submodule) Target(t state.Trial) (bisect.Target, bool) {
	if inner, isInside := s.within(t); isInside {
		return s.Inner.Target(inner)
	}
	return bisect.Target{}, false
}

// Counts implements [lab.Space].
func (s Submodule) Counts(t state.Trial) bool {
	inner, isInside := s.within(t)
	return isInside && s.Inner.Counts(inner)
}

// Strategy implements [lab.Space].
func (s Submodule) Strategy() bisect.Strategy { return s.Inner.Strategy() }
