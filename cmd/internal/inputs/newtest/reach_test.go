package newtest_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
)

// The bug is in the newest commits, the test passes on some before them, and older ones
// lack the feature.
func TestNextDepthFindsEveryWindow(t *testing.T) {
	const last, mostRuns = 200, 16
	for _, tooOld := range []newtest.Outcome{newtest.CannotRun, newtest.FailsOtherwise} {
		for _, lastIsGood := range []bool{false, true} {
			for bug := 0; bug <= last; bug += 3 {
				for _, window := range []int{0, 1, 2, 30, last} {
					seen := map[int]newtest.Outcome{}
					passed := false
					for {
						depth, more := newtest.NextDepth(seen, last, lastIsGood)
						if !more || len(seen) > mostRuns {
							break
						}
						switch {
						case depth <= bug:
							seen[depth] = newtest.FailsAlike
						case depth <= bug+window:
							seen[depth] = newtest.Passes
							passed = true
						default:
							seen[depth] = tooOld
						}
					}
					_, sawOldestFailure := seen[bug]
					if passed != (window > 0) || len(seen) > mostRuns || window == 0 && bug > 0 && !sawOldestFailure {
						t.Fatalf("the bug goes back %d commits, and %d pass; saw %v", bug, window, seen)
					}
				}
			}
		}
	}
}

// walk returns what NextDepth has seen when it stops.
func walk(last int, outcomeAt func(depth int) newtest.Outcome) map[int]newtest.Outcome {
	seen := map[int]newtest.Outcome{}
	for {
		depth, more := newtest.NextDepth(seen, last, false)
		if !more {
			return seen
		}
		seen[depth] = outcomeAt(depth)
	}
}

func TestNextDepthLooksBetweenTwoOtherFailures(t *testing.T) {
	seen := walk(1000, func(depth int) newtest.Outcome {
		switch {
		case depth < 40:
			return newtest.FailsAlike
		case depth < 124:
			return newtest.FailsOtherwise
		case depth < 130:
			return newtest.Passes
		}
		return newtest.FailsOtherwise + 1
	})
	if !slices.Contains(slices.Collect(maps.Values(seen)), newtest.Passes) {
		t.Errorf("no pass among %v", seen)
	}
}

func TestNextDepthEndsIfEveryFailureIsNew(t *testing.T) {
	seen := walk(1000, func(depth int) newtest.Outcome { return newtest.FailsOtherwise + newtest.Outcome(depth) })
	if len(seen) > 30 {
		t.Errorf("it tried %d commits", len(seen))
	}
}
