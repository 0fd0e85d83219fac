package failure

import (
	"runtime"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/state"
)

// shareBytes bounds the names in one command. Linux takes 128 KiB in an argument, and Windows 8 in all.
func shareBytes() int {
	if runtime.GOOS == "windows" {
		return 5000
	}
	return 90_000
}

// RanBefore returns the tests that may have run before one, by a run that lists them. They come in
// shares that fit a command, the last first. A subtest goes with its parent, unless that is the test's own.
func RanBefore(e *state.Evidence, t state.Test) (shares [][]state.Test) {
	runner := all.Runner(t.Runner)
	parentOf := func(test state.Test) string {
		return test.Name[:max(0, strings.LastIndex(test.Name, runner.Subtests))]
	}
	room := 0
	for _, other := range e.Order {
		isOwn := other.Name == t.Name && (other.Suite == t.Suite || other.Suite == "")
		switch {
		case other.Runner != t.Runner:
			continue
		case isOwn && runner.Select.InOrder != nil:
			return shares // Any other runner keeps to its own order, so later tests do no harm.
		case isOwn, runner.Subtests != "" && (strings.HasPrefix(t.Name, other.Name+runner.Subtests) || !strings.HasPrefix(t.Name, parentOf(other))):
			continue
		}
		if room -= len(other.ID()); room < 0 {
			shares = append([][]state.Test{nil}, shares...)
			room = shareBytes()
		}
		shares[0] = append(shares[0], other)
	}
	return shares
}
