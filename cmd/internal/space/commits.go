// Package space holds what can be searched, one file each. A space turns the probes of a
// strategy into trials, and is searched through a [lab.Lab].
package space

import (
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
)

// provenShare is how much likelier than all other commits together a proven culprit is to
// have broken a further test too.
const provenShare = 2

// Commits is the history between two ends, with the edits that its commits are tried with.
// It is a value: the methods that return one leave the receiver as it is.
type Commits struct {
	history *revgraph.History
	options bisect.Options
	// strategies is shared by all that derive from one value, as a strategy is costly to make.
	strategies map[string]bisect.Strategy

	old     string
	likely  []bisect.Commit
	applied []applied
	// selections are those whose runs count beside the whole check's. The last one is run.
	selections []*state.Selection
}

// An applied edit goes to the commits in on, which ascend, or to all if that is nil.
type applied struct {
	edit state.Edit
	on   []bisect.Commit
	// twin, if set, makes the same change at the commit twinAt, and stands in there.
	twin   *state.Edit
	twinAt bisect.Commit
}

// NewCommits returns the space that some options describe. old is the newest commit that
// their ends share, or "".
func NewCommits(history *revgraph.History, options bisect.Options, old string) Commits {
	return Commits{history: history, options: options, old: old, strategies: map[string]bisect.Strategy{}}
}

// History numbers the commits, in the same way for all spaces that derive from this one.
func (c Commits) History() *revgraph.History { return c.history }

// Options returns those of the strategy.
func (c Commits) Options() bisect.Options { return c.options }

// Old returns the end before the change, or "" if the search has to find one.
func (c Commits) Old() string { return c.old }

// New returns the end after the change.
func (c Commits) New() string { return c.history.Hash(c.options.New) }

// FailingEnd returns the end on which the check should fail, or "".
func (c Commits) FailingEnd() string {
	if c.options.FindFix {
		return c.Old()
	}
	return c.New()
}

// PassingEnd returns the end on which it should pass, or "".
func (c Commits) PassingEnd() string {
	if c.options.FindFix {
		return c.New()
	}
	return c.Old()
}

// Candidates lists the commits that may be the culprit, ascending.
func (c Commits) Candidates() []bisect.Commit { return bisect.Candidates(&c.history.Graph, c.options) }

// Below returns the space that ends at an older commit.
func (c Commits) Below(top string) Commits {
	c.options.New = c.history.Commit(top)
	return c
}

// Above returns the space that starts at another commit.
func (c Commits) Above(old string) Commits {
	c.old = old
	c.options.Old = []bisect.Commit{c.history.Commit(old)}
	return c
}

// Suspecting returns the space in which some commits are tried before all others.
func (c Commits) Suspecting(commits ...bisect.Commit) Commits {
	c.likely = commits
	return c
}

// With returns the space in which every commit gets an edit, in place of any of its kind.
func (c Commits) With(e state.Edit) Commits { return c.replacing(applied{edit: e}) }

// WithTwin is [Commits.With] for an edit that makes the same change at the new end as its
// twin. The twin's runs then serve for that end.
func (c Commits) WithTwin(e, twin state.Edit) Commits {
	return c.replacing(applied{edit: e, twin: &twin, twinAt: c.options.New})
}

func (c Commits) replacing(a applied) Commits {
	others := slices.DeleteFunc(slices.Clone(c.applied), func(old applied) bool { return old.edit.Kind == a.edit.Kind })
	c.applied = append([]applied{a}, others...)
	return c
}

// WithOn returns the space in which some commits get an edit, before those that they had.
func (c Commits) WithOn(e state.Edit, commits []bisect.Commit) Commits {
	c.applied = append([]applied{{edit: e, on: slices.Sorted(slices.Values(commits))}}, c.applied...)
	return c
}

// Extended returns the space in which one commit gets the edits that another has.
func (c Commits) Extended(from, to bisect.Commit) Commits {
	c.applied = slices.Clone(c.applied)
	for i, a := range c.applied {
		if a.covers(from) && !a.covers(to) {
			at, _ := slices.BinarySearch(a.on, to)
			c.applied[i].on = slices.Insert(slices.Clone(a.on), at, to)
		}
	}
	return c
}

// Edits returns those of one kind that any commit gets.
func (c Commits) Edits(kind state.EditKind) []state.Edit {
	var edits []state.Edit
	for _, a := range c.applied {
		if a.edit.Kind == kind {
			edits = append(edits, a.edit)
		}
	}
	return edits
}

// Selecting returns the space whose trials run only some tests, or with nil all of them.
// The runs that counted before still do.
func (c Commits) Selecting(only *state.Selection) Commits {
	c.selections = append(slices.Clip(c.selections), only)
	return c
}

// Selection returns the tests that trials run, or nil for all.
func (c Commits) Selection() *state.Selection {
	if len(c.selections) == 0 {
		return nil
	}
	return c.selections[len(c.selections)-1]
}

// At returns the trial of a commit, which need not be in the history.
func (c Commits) At(commit string) state.Trial {
	trial := c.Trial(bisect.Target{Commit: c.history.Commit(commit)})
	trial.Commit = commit
	return trial
}

// Trial implements [lab.Space].
func (c Commits) Trial(t bisect.Target) state.Trial {
	trial := state.Trial{Commit: c.history.Hash(t.Commit), Onto: c.history.Hash(t.Onto), Only: c.Selection()}
	for _, a := range c.applied {
		switch {
		case a.twin != nil && t == bisect.Target{Commit: a.twinAt}:
			trial.Edits = append(trial.Edits, *a.twin)
		case a.covers(t.Commit):
			trial.Edits = append(trial.Edits, a.edit)
		}
	}
	return trial
}

func (a applied) covers(commit bisect.Commit) bool {
	_, isListed := slices.BinarySearch(a.on, commit)
	return a.on == nil || isListed
}

// Target implements [lab.Space].
func (c Commits) Target(t state.Trial) (bisect.Target, bool) {
	return c.history.Target(t.Commit, t.Onto)
}

// Counts implements [lab.Space].
func (c Commits) Counts(t state.Trial) bool {
	target, _ := c.Target(t)
	return t.HasCodeOf(c.Trial(target)) && (t.Only == nil || slices.ContainsFunc(c.selections, t.Only.Is))
}

// Strategy implements [lab.Space].
func (c Commits) Strategy() bisect.Strategy {
	key := fmt.Sprint(c.options.Old, c.options.New, c.likely)
	if c.strategies[key] == nil {
		c.strategies[key] = bisect.New(&c.history.Graph, c.weighed())
	}
	if c.Selection() != nil {
		return bisect.BeforeRepeat(c.strategies[key]) // The whole check has the last word.
	}
	return c.strategies[key]
}

// weighed returns the options with the likely commits among the suspects.
func (c Commits) weighed() bisect.Options {
	options := c.options
	if len(c.likely) == 0 {
		return options
	}
	total := float64(len(c.Candidates()))
	for _, s := range options.Suspects {
		total += s.Weight
	}
	options.Suspects = slices.Clone(options.Suspects)
	for _, commit := range c.likely {
		options.Suspects = append(options.Suspects, bisect.Suspect{Commit: commit, Weight: provenShare * total})
	}
	return options
}
