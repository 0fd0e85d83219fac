package sim

import (
	"errors"
	"math/rand/v2"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// An experiment is a search of a line of commits, with a culprit drawn evenly.
type experiment struct {
	commits  int
	settings state.Settings
	machine  Machine
	// steady says that the culprit changes nothing.
	steady bool
	run    func(rng *rand.Rand, changed bool, serial int) bisect.Observation
	// trouble, if set, changes the machine of each trial.
	trouble func(*trial)
}

// A trial is one search of an experiment.
type trial struct {
	rng     *rand.Rand
	culprit bisect.Commit
	machine Machine
	tally   Tally
}

// repeat uses all cores. A trial's seed is its number, so the cores do not matter.
func (e experiment) repeat(trials int) (Tally, error) {
	if trials < 1 || e.commits < 1 {
		return Tally{}, errors.New("a simulation needs at least one trial and one commit")
	}
	tallies := make([]Tally, trials)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		group.Go(func() (err error) {
			tallies[i], err = e.try(rand.New(rand.NewPCG(uint64(i), 1)))
			return err
		})
	}
	err := group.Wait()

	sum := Tally{Trials: trials}
	for _, t := range tallies {
		sum.Right += t.Right
		sum.Blamed += t.Blamed
		sum.MeanRuns += t.MeanRuns
		sum.MeanTime += t.MeanTime
		sum.Pauses += t.Pauses
		sum.PauseDelay = max(sum.PauseDelay, t.PauseDelay)
	}
	sum.MeanRuns /= float64(trials)
	sum.MeanTime /= float64(trials)
	return sum, err
}

func (e experiment) try(rng *rand.Rand) (Tally, error) {
	var g bisect.Graph
	old := g.Add()
	tip := old
	for range e.commits {
		tip = g.Add(tip)
	}
	t := &trial{rng: rng, culprit: old + 1 + bisect.Commit(rng.IntN(e.commits)), machine: e.machine}
	t.machine.Check = func(at bisect.Target, serial int) bisect.Observation {
		return e.run(rng, at.Commit >= t.culprit, serial)
	}
	if e.trouble != nil {
		e.trouble(t)
	}
	e.settings.Confidence = Confidence
	e.settings.MaxRuns = MaxRuns
	e.settings.ConfirmGiven = e.settings.Confirm == 0

	out, err := t.machine.Search(&g, old, tip, e.settings)
	t.tally.MeanRuns = float64(out.Runs)
	t.tally.MeanTime = out.Time
	t.tally.Pauses = out.Pauses
	switch c := out.Plan.Conclusion; {
	case c == nil:
	case c.Ending == bisect.Found && (e.steady || c.Culprit.Commit != t.culprit):
		t.tally.Blamed = 1
	case c.Ending == bisect.Found, c.Ending == bisect.NoChange && e.steady:
		t.tally.Right = 1
	}
	return t.tally, err
}
