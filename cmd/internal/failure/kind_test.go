package failure

import (
	"testing"

	"github.com/git-culprit/git-culprit/state"
)

func TestFailsAlike(t *testing.T) {
	for _, c := range []struct {
		today, then string
		alike       bool
	}{
		{"AssertionError: 64 not less than 41", "AssertionError: 41 not less than 41", true},
		{"sum_test.go:9: got 7, want 5", "math_test.go:31: got 12, want 5", true},
		{"ValueError: tags must be hashable", "AttributeError: tags must be hashable", false},
		{"got 7, want 5", "panic: got 7, want 5", false},
		{"the total is off by one", "cannot open the schema file", false},
		{"AssertionError: wrong tax", "AssertionError: wrong fee", false},
		{"got 'ann', want 'bob'", "got 'eve', want 'bob'", true},
		{"the total is off", "17", true},
	} {
		test := func(line string) state.Test { return state.Test{Runner: "go", Name: "TestSum", Lines: []string{line}} }
		if got := FailsAlike(&state.Evidence{Failed: []state.Test{test(c.then)}}, test(c.today)); got != c.alike {
			t.Errorf("%q and %q: got %t", c.today, c.then, got)
		}
	}
}
