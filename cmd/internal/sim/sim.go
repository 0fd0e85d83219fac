// Package sim measures searches against made-up checks, on a virtual clock. The scheduler,
// the ledger and the adjustments are those of a real search, and only the probes are not.
// All of it is seeded, so its figures can be reproduced.
package sim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// An Experiment is a search of a line of commits, with a culprit drawn evenly.
type Experiment struct {
	// Commits is 0 for 256.
	Commits  int
	Settings state.Settings
	Check    Check
	// Seconds is how long a run takes, or 0 for one. Build is the time to move to another commit.
	Seconds, Build float64
	// A search with Trouble starts with a clean run of the bad end, as the engine does.
	Trouble *Trouble
	Goal    Goal
}

// A Check makes up runs.
type Check interface {
	fmt.Stringer
	// run gives a Verdict and, if it likes, a Value and a CheckCost. changed says that the
	// commit has the culprit, and serial counts the runs that were started before.
	run(rng *rand.Rand, changed bool, serial int) bisect.Observation
	// isSteady reports that the culprit changes nothing.
	isSteady() bool
}

// A Tally sums up the trials of an experiment.
type Tally struct {
	// Right is the share that named the culprit or, where nothing changed, said so. Blamed is the
	// share that named an innocent commit. The rest ended as ambiguous, or missed the change.
	Right, Blamed float64
	// Runs and Time are the means for one search. Runs that were set aside count too.
	Runs, Time float64
	// Pauses counts those of all trials, and PauseDelay is the most runs that an outage
	// took to cause one.
	Pauses, PauseDelay int
}

// Measure uses all cores. A trial's seed is its number, so the cores do not matter.
func (e Experiment) Measure(ctx context.Context, count int) (Tally, error) {
	trials := make([]*trial, count)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := range trials {
		trials[seed] = e.newTrial(seed)
		group.Go(func() error { return trials[seed].search(ctx) })
	}
	err := group.Wait()

	var sum Tally
	for _, t := range trials {
		switch c := t.plan.Conclusion; {
		case c == nil:
		case c.Ending == bisect.Found && (e.Check.isSteady() || c.Culprit.Commit != t.culprit):
			sum.Blamed++
		case c.Ending == bisect.Found, c.Ending == bisect.NoChange && e.Check.isSteady():
			sum.Right++
		}
		sum.Runs += float64(len(t.targets))
		sum.Time += t.clock.now
		sum.Pauses += t.pauses
		sum.PauseDelay = max(sum.PauseDelay, t.pauseDelay)
	}
	for _, mean := range []*float64{&sum.Right, &sum.Blamed, &sum.Runs, &sum.Time} {
		*mean /= float64(count)
	}
	return sum, err
}

// A Goal limits the figures of a [Tally]. Right is the least, and the others are the most.
// Runs and PauseDelay are 0 for no limit.
type Goal struct {
	Right, Blamed, Runs float64
	PauseDelay          int
}

// IsMet reports whether a tally is within the limits.
func (g Goal) IsMet(t Tally) bool {
	isQuick := (g.Runs == 0 || t.Runs <= g.Runs) && (g.PauseDelay == 0 || t.PauseDelay <= g.PauseDelay)
	return isQuick && t.Right >= g.Right && t.Blamed <= g.Blamed
}

func (g Goal) String() string {
	words := fmt.Sprintf("%g%% blamed", 100*g.Blamed)
	if g.Right > 0 {
		words += fmt.Sprintf(", %g%% right", 100*g.Right)
	}
	if g.Runs > 0 {
		words += fmt.Sprintf(", %g runs", g.Runs)
	}
	if g.PauseDelay > 0 {
		words += fmt.Sprintf(", within %d", g.PauseDelay)
	}
	return words
}
