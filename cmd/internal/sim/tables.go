package sim

import (
	"fmt"
	"math/rand/v2"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// Chance is a check that fails at one rate before the culprit, and at another from there on.
type Chance struct{ OnGood, OnBad float64 }

func (c Chance) String() string { return fmt.Sprintf("fails %g, then %g", c.OnGood, c.OnBad) }

func (c Chance) isSteady() bool { return c.OnGood == c.OnBad }

func (c Chance) run(rng *rand.Rand, changed bool, _ int) bisect.Observation {
	rate := c.OnGood
	if changed {
		rate = c.OnBad
	}
	if rng.Float64() < rate {
		return bisect.Observation{Verdict: bisect.Bad}
	}
	return bisect.Observation{Verdict: bisect.Good}
}

// A Value is a check that measures. All its sizes are fractions of the value's first level.
type Value struct {
	// Noise is the standard deviation of one run.
	Shift, Noise float64
	// Outliers is the share of runs that take 1.5 to 4 times as long.
	Outliers float64
	// Drift is how much slower the machine gets with each run.
	Drift float64
}

func (v Value) String() string {
	return fmt.Sprintf("shift %g, noise %g, outliers %g, drift %g", v.Shift, v.Noise, v.Outliers, v.Drift)
}

func (v Value) isSteady() bool { return v.Shift == 0 }

func (v Value) run(rng *rand.Rand, changed bool, serial int) bisect.Observation {
	value := 1.0
	if changed {
		value += v.Shift
	}
	value *= (1 + v.Noise*rng.NormFloat64()) * (1 + v.Drift*float64(serial))
	if rng.Float64() < v.Outliers {
		value *= 1.5 + 2.5*rng.Float64()
	}
	return bisect.Observation{Verdict: bisect.Good, Value: value}
}

// The settings of the tables. The confidence and the limit of runs are the default ones.
var (
	usual  = state.Settings{Confirm: 1}
	flaky  = state.Settings{Confirm: 1, Flaky: true}
	metric = state.Settings{Confirm: 1, Metric: "time"}
)

// found is the goal where something changed, and unblamed where nothing did.
func found(runs float64) Goal { return Goal{Right: 0.98, Blamed: 0.02, Runs: runs} }

var unblamed = Goal{Blamed: 0.02}

// FlakyTable has bugs that show only sometimes, checks that also fail on good code, both at once
// (also faintly), no change at all, and some of those with a slow build. The limits of runs are
// what git bayesect takes.
var FlakyTable = []Experiment{
	{Settings: flaky, Check: Chance{0, 0.5}, Goal: found(71)},
	{Settings: flaky, Check: Chance{0, 0.2}, Goal: found(187)},
	{Settings: flaky, Check: Chance{0.1, 1}, Goal: found(23)},
	{Settings: flaky, Check: Chance{0.3, 1}, Goal: found(41)},
	{Settings: flaky, Check: Chance{0.1, 0.6}, Goal: found(102)},
	{Settings: flaky, Check: Chance{0.03, 0.25}, Goal: found(0)},
	{Settings: flaky, Check: Chance{0.5, 0.9}, Goal: found(0)},
	{Settings: flaky, Check: Chance{0, 0}, Goal: unblamed},
	{Settings: flaky, Check: Chance{0.3, 0.3}, Goal: unblamed},
	{Settings: flaky, Check: Chance{1, 1}, Goal: unblamed},
	{Settings: flaky, Check: Chance{0, 0.2}, Build: 30, Goal: found(0)},
	{Settings: flaky, Check: Chance{0.1, 0.6}, Build: 30, Goal: found(0)},
	{Settings: flaky, Check: Chance{0.3, 0.3}, Build: 30, Goal: unblamed},
}

// MetricTable has a clear and a faint slowdown, the clear one on troubled machines, and no
// change at all.
var MetricTable = []Experiment{
	{Settings: metric, Check: Value{Shift: 0.2, Noise: 0.05}, Goal: found(25)},
	{Settings: metric, Check: Value{Shift: 0.05, Noise: 0.05}, Goal: found(150)},
	{Settings: metric, Check: Value{Shift: 0.2, Noise: 0.05, Outliers: 0.1}, Goal: found(0)},
	{Settings: metric, Check: Value{Shift: 0.2, Noise: 0.05, Drift: 0.01}, Goal: found(0)},
	{Settings: metric, Check: Value{Shift: 0.001}, Goal: found(0)},
	{Settings: metric, Check: Value{Noise: 0.05}, Goal: unblamed},
}

// Rounds is an exact search whose time counts the rounds that some slots take. The culprit and
// its parent are seen, but not run again to confirm.
func Rounds(commits, slots int) Experiment {
	return Experiment{Commits: commits, Settings: state.Settings{Jobs: slots}, Check: sound}
}
