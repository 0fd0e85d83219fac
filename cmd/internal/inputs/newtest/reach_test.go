package newtest_test

import (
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
