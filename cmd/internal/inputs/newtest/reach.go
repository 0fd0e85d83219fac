package newtest

import (
	"maps"
	"slices"
)

// An Outcome is what a carried test did on one commit.
type Outcome int

// The outcomes.
const (
	// FailsAlike is the failure of today.
	FailsAlike Outcome = iota
	// CannotRun covers a test that does not build or load, or has no place in the commit.
	CannotRun
	Passes
	// FailsOtherwise is another failure, and each number after it yet another.
	FailsOtherwise
)

const (
	// stride is how much further back each step goes than the one before.
	stride = 4
	// After so many commits, other failures are no longer told apart, as each may be new.
	patience = 24
)

// NextDepth looks for a commit on which a carried test passes. Commits are numbered by
// their depth below one where it fails, down to last. If lastIsGood, the user says that
// the last one is good. It returns false once one passes, or when it gives up.
//
// A test for an old bug usually has three stretches of history below it: the bug, then
// the commits where it passes, and then those that lack the feature and fail in some
// other way. A long step can miss the middle one. So wherever two outcomes differ, the
// commits between them are bisected before the search goes further back.
func NextDepth(seen map[int]Outcome, last int, lastIsGood bool) (int, bool) {
	outcomes := map[int]Outcome{0: FailsAlike}
	for depth, outcome := range seen {
		if len(seen) >= patience {
			outcome = min(outcome, FailsOtherwise)
		}
		outcomes[depth] = outcome
	}
	tried := func(depth int) bool {
		_, found := outcomes[depth]
		return found
	}
	if slices.Contains(slices.Collect(maps.Values(outcomes)), Passes) {
		return 0, false
	}
	if lastIsGood && !tried(last) {
		return last, true
	}
	depths := slices.Sorted(maps.Keys(outcomes))
	for i, deeper := range depths[1:] {
		if above := depths[i]; deeper-above > 1 && outcomes[above] != outcomes[deeper] {
			return (above + deeper) / 2, true
		}
	}
	// A few commits may be broken for reasons of their own, but not two steps in a row.
	unrunnable := 0
	for step := stride; unrunnable < 2; step *= stride {
		depth := min(step, last)
		switch {
		case !tried(depth):
			return depth, true
		case depth == last:
			return 0, false
		case outcomes[depth] == CannotRun:
			unrunnable++
		default:
			unrunnable = 0
		}
	}
	return 0, false
}
