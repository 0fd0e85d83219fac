package space

import (
	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// A Line is some trials in a row, of which the first should pass and the last should fail: the
// releases of a package, or ever more of a list of changes. It is searched like a history
// without merges, with the same skips, slots and audit.
type Line struct {
	trials   []state.Trial
	places   map[string]bisect.Commit
	strategy bisect.Strategy
}

// NewLine returns the line of at least two different trials. It is searched with the options of
// the commits.
func NewLine(trials []state.Trial, commits Commits) Line {
	l := Line{trials: trials, places: map[string]bisect.Commit{}}
	var graph bisect.Graph
	var parents []bisect.Commit
	for _, trial := range trials {
		parents = []bisect.Commit{graph.Add(parents...)}
		l.places[trial.Key()] = parents[0]
	}
	options := commits.Options()
	options.Old = []bisect.Commit{1}
	options.New = parents[0]
	options.Suspects = nil
	options.CrossCheck = false
	options.Places = 0 // The place has served the search of the commits.
	l.strategy = bisect.New(&graph, options)
	return l
}

// Sides returns the indexes of the last trial that passes and the first that fails, by a plan of
// the line's. Those in between could not be tested. It reports false if the plan has no such two.
func (l Line) Sides(plan bisect.Plan) (good, bad int, found bool) {
	switch c := plan.Conclusion; {
	case c != nil && c.Ending == bisect.Found:
		return int(c.Parent.Commit) - 1, int(c.Culprit.Commit) - 1, true
	case c != nil && c.Ending == bisect.Ambiguous && len(c.Suspects) > 0:
		return int(c.Suspects[0]) - 2, int(c.Suspects[len(c.Suspects)-1]) - 1, c.Suspects[0] > 1
	}
	return 0, 0, false
}

// Trial implements [lab.Space].
func (l Line) Trial(t bisect.Target) state.Trial { return l.trials[t.Commit-1] }

// Target implements [lab.Space].
func (l Line) Target(t state.Trial) (bisect.Target, bool) {
	place, isInside := l.places[t.Key()]
	return bisect.Target{Commit: place}, isInside
}

// Counts implements [lab.Space].
func (Line) Counts(state.Trial) bool { return true }

// Strategy implements [lab.Space].
func (l Line) Strategy() bisect.Strategy { return l.strategy }
