package sim

import (
	"errors"
	"math/rand/v2"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// The setting of every row of the flaky and the metric table.
const (
	Commits    = 256
	Confidence = 0.99
	MaxRuns    = 1000
)

// A Tally sums up the trials of one row.
type Tally struct {
	Trials int
	// Right counts the trials that named the culprit or, where nothing changed, said
	// so. Blamed counts those that named an innocent commit. The rest ended as
	// ambiguous, or missed the change.
	Right, Blamed int
	// MeanRuns and MeanTime are for one search.
	MeanRuns, MeanTime float64
	// Pauses counts those of all trials, and PauseDelay is the most runs that an outage
	// took to cause one.
	Pauses, PauseDelay int
}

// A FlakyRow is for a check that fails by chance. If its rates are equal, nothing
// changed.
type FlakyRow struct {
	FailsOnGood, FailsOnBad float64
	// Build is how long a move to another commit takes, in runs of the check.
	Build float64
	// MostRuns, if set, is the target for a search's mean.
	MostRuns float64
}

// A MetricRow is for a measured value. All its sizes are fractions of the value's
// first level. If Shift is zero, nothing changed.
type MetricRow struct {
	// Noise is the standard deviation of one run.
	Shift, Noise float64
	// Outliers is the share of runs that take 1.5 to 4 times as long.
	Outliers float64
	// Drift is how much slower the machine gets with each run.
	Drift float64
	// MostRuns, if set, is the target for a search's mean.
	MostRuns float64
}

// FlakyRows returns the table of the flaky search, not yet measured: bugs that show only
// sometimes, checks that also fail on good code, both at once (also faintly), no change at
// all, and some of those with a slow build. The limits are what git bayesect takes.
func FlakyRows() []FlakyRow {
	return []FlakyRow{
		{FailsOnBad: 0.5, MostRuns: 71},
		{FailsOnBad: 0.2, MostRuns: 187},
		{FailsOnGood: 0.1, FailsOnBad: 1, MostRuns: 23},
		{FailsOnGood: 0.3, FailsOnBad: 1, MostRuns: 41},
		{FailsOnGood: 0.1, FailsOnBad: 0.6, MostRuns: 102},
		{FailsOnGood: 0.03, FailsOnBad: 0.25},
		{FailsOnGood: 0.5, FailsOnBad: 0.9},
		{FailsOnGood: 0, FailsOnBad: 0},
		{FailsOnGood: 0.3, FailsOnBad: 0.3},
		{FailsOnGood: 1, FailsOnBad: 1},
		{FailsOnBad: 0.2, Build: 30},
		{FailsOnGood: 0.1, FailsOnBad: 0.6, Build: 30},
		{FailsOnGood: 0.3, FailsOnBad: 0.3, Build: 30},
	}
}

// MetricRows returns the table of the metric search, not yet measured: a clear and a faint
// slowdown, the clear one on troubled machines, and no change at all.
func MetricRows() []MetricRow {
	return []MetricRow{
		{Shift: 0.2, Noise: 0.05, MostRuns: 25},
		{Shift: 0.05, Noise: 0.05, MostRuns: 150},
		{Shift: 0.2, Noise: 0.05, Outliers: 0.1},
		{Shift: 0.2, Noise: 0.05, Drift: 0.01},
		{Shift: 0.001},
		{Noise: 0.05},
	}
}

// Measure runs the row's searches.
func (r FlakyRow) Measure(trials int) (Tally, error) {
	return experiment{
		commits: Commits, settings: state.Settings{Flaky: true, Confirm: 1}, machine: Machine{Setup: r.Build},
		steady: r.FailsOnGood == r.FailsOnBad, run: r.run,
	}.repeat(trials)
}

func (r FlakyRow) run(rng *rand.Rand, changed bool, _ int) bisect.Observation {
	rate := r.FailsOnGood
	if changed {
		rate = r.FailsOnBad
	}
	if rng.Float64() < rate {
		return bisect.Observation{Verdict: bisect.Bad}
	}
	return bisect.Observation{Verdict: bisect.Good}
}

// Measure runs the row's searches.
func (r MetricRow) Measure(trials int) (Tally, error) {
	return experiment{
		commits: Commits, settings: state.Settings{Metric: "time", Confirm: 1}, steady: r.Shift == 0, run: r.run,
	}.repeat(trials)
}

func (r MetricRow) run(rng *rand.Rand, changed bool, serial int) bisect.Observation {
	value := 1.0
	if changed {
		value += r.Shift
	}
	value *= (1 + r.Noise*rng.NormFloat64()) * (1 + r.Drift*float64(serial))
	if rng.Float64() < r.Outliers {
		value *= 1.5 + 2.5*rng.Float64()
	}
	return bisect.Observation{Verdict: bisect.Good, Value: value}
}

// MeanRounds is how long an exact search of a line of commits takes with some
// slots, in runs of the check, if all runs take equally long. The culprit and its
// parent are seen, but not run again to confirm.
func MeanRounds(commits, slots, trials int) (float64, error) {
	e := experiment{commits: commits, machine: Machine{Slots: slots}, run: FlakyRow{FailsOnBad: 1}.run}
	t, err := e.repeat(trials)
	if err == nil && t.Right != t.Trials {
		err = errors.New("exact search missed the culprit")
	}
	return t.MeanTime, err
}
