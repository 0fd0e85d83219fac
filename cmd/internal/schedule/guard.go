package schedule

import (
	"errors"
	"fmt"
)

// ErrEndless is returned for a task whose runs no longer get it anywhere.
var ErrEndless = errors.New("the search goes in circles, which is a bug in git-culprit")

// A guard ends a task that keeps running what it has run before. There are only so many
// things to try, so with it every task ends, whatever its strategy.
type guard struct {
	tried map[string]bool
	// repeats counts the runs since the last one that tried something new.
	repeats int
}

func (g *guard) count(trial string) {
	g.repeats++
	if !g.tried[trial] {
		g.tried[trial] = true
		g.repeats = 0
	}
}

func (g *guard) err(patience int) error {
	if g.repeats < patience {
		return nil
	}
	return fmt.Errorf("%w: its last %d runs only repeated earlier ones", ErrEndless, g.repeats)
}
