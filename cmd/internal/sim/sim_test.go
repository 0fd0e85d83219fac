package sim

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// The trials here are few, so the bounds only catch gross mistakes: a search that
// is right 99% of the time misses 3 of 20 once in 1,000 seeds. The benchmark has the
// real figures.
const trials, misses = 20, 2

func measure(t *testing.T, e Experiment, trials int, runs float64) Tally {
	t.Helper()
	got, err := e.Measure(t.Context(), trials)
	if missed := math.Round((1 - got.Right) * float64(trials)); err != nil || int(missed) > min(misses, trials/4) || got.Runs > runs {
		t.Errorf("%v: got %+v, %v; want at most %d misses and %v runs", e.Check, got, err, misses, runs)
	}
	return got
}

func TestFlakyCalibration(t *testing.T) {
	for _, test := range []struct{ good, bad, runs float64 }{
		{0, 0.5, 71}, {0, 0.2, 187}, {0.1, 1, 27}, {0.3, 1, 45}, {0.1, 0.6, 125}, {0.07, 0.83, 60}, {0.3, 0.3, 250},
	} {
		measure(t, Experiment{Settings: flaky, Check: Chance{test.good, test.bad}}, trials, test.runs)
	}
}

func TestMetricCalibration(t *testing.T) {
	for _, test := range []struct {
		check  Value
		trials int
		runs   float64
	}{
		{Value{Shift: 0.2, Noise: 0.05}, trials, 25},
		{Value{Shift: -0.2, Noise: 0.05}, trials, 25},
		{Value{Shift: 9, Noise: 0.05}, trials, 25},
		{Value{Shift: 0.2, Noise: 0.05, Outliers: 0.1}, trials, 45},
		{Value{Shift: 0.2, Noise: 0.05, Drift: 0.02}, trials, 45},
		{Value{Shift: 0.05, Noise: 0.05}, 2, 300},
		{Value{Noise: 0.05, Drift: 0.005, Outliers: 0.05}, 2, 500},
	} {
		measure(t, Experiment{Settings: metric, Check: test.check}, test.trials, test.runs)
	}
}

// slowingDown is measured on a machine that gets slower after nine runs.
type slowingDown struct{ Value }

func (s slowingDown) run(rng *rand.Rand, changed bool, serial int) bisect.Observation {
	o := s.Value.run(rng, changed, serial)
	if serial >= 9 {
		o.Value += 0.2
	}
	return o
}

func TestMetricOnAMachineThatSlowsDownAtOnce(t *testing.T) {
	measure(t, Experiment{Settings: state.Settings{Metric: "time"}, Check: slowingDown{Value{Shift: 0.2, Noise: 0.02}}}, trials, 60)
}

func TestShiftIntervalHoldsTheTruth(t *testing.T) {
	e := Experiment{Commits: 32, Settings: state.Settings{Metric: "time"}, Check: Value{Shift: 0.2, Noise: 0.05}}
	held := 0
	for seed := range 100 {
		trial := e.newTrial(seed)
		if err := trial.search(t.Context()); err != nil {
			t.Fatal(err)
		}
		if s := trial.plan.Conclusion.Shift; s.Low <= 0.2 && 0.2 <= s.High && s.High-s.Low < 0.25 {
			held++
		}
	}
	if held < 88 {
		t.Errorf("%d of 100 intervals held the shift, want about 95", held)
	}
}

// uneven runs take from half a second to one and a half.
type uneven struct{ Chance }

func (u uneven) run(rng *rand.Rand, changed bool, serial int) bisect.Observation {
	o := u.Chance.run(rng, changed, serial)
	o.CheckCost = 0.5 + rng.Float64()
	return o
}

func TestSlotsShortenAFlakySearch(t *testing.T) {
	got := measure(t, Experiment{Settings: state.Settings{Flaky: true, Jobs: 4}, Check: uneven{Chance{0, 0.5}}}, trials, 90)
	if got.Time > 25 {
		t.Errorf("four slots took %v, and one takes over 50", got.Time)
	}
}

// costBlind hides the costs from a strategy.
type costBlind struct{ bisect.Strategy }

func (s costBlind) Plan(seen []bisect.Observation, slots []bisect.Slot) bisect.Plan {
	var free []bisect.Observation
	for _, o := range seen {
		o.SetupCost = 0
		free = append(free, o)
	}
	return s.Strategy.Plan(free, slots)
}

func TestStayingOnABuiltCommitSavesTime(t *testing.T) {
	for slots := 1; slots <= 2; slots++ {
		var times [2]float64
		for i := range times {
			for seed := range 4 {
				trial := Experiment{Settings: state.Settings{Jobs: slots}, Check: Chance{0, 0.4}, Build: 30}.newTrial(seed)
				s := bisect.New(&trial.graph, bisect.Options{Old: []bisect.Commit{1}, New: trial.tip, Flaky: true})
				if err := trial.drive(t.Context(), []bisect.Strategy{s, costBlind{s}}[i]); err != nil {
					t.Fatal(err)
				}
				times[i] += trial.clock.now
			}
		}
		if times[0] > 0.7*times[1] {
			t.Errorf("%d slots took %v, and %v without knowing the costs", slots, times[0], times[1])
		}
	}
}

// A search that charged a whole build to the first run after it would hardly ever
// move, and take about 380 runs here.
func TestRunsShareTheCostOfABuild(t *testing.T) {
	for _, test := range []struct{ good, bad, runs float64 }{{0, 0.2, 250}, {0.3, 0.3, 320}} {
		measure(t, Experiment{Settings: flaky, Check: Chance{test.good, test.bad}, Build: 30}, trials, test.runs)
	}
}

func TestRounds(t *testing.T) {
	// Each round cuts the commits into one more piece than there are slots.
	for slots, want := range map[int]float64{1: 8, 3: 4, 15: 2} {
		if got, err := Rounds(256, slots).Measure(t.Context(), 20); err != nil || got.Right != 1 || math.Abs(got.Time-want) > 0.2 {
			t.Errorf("%d slots: got %+v, %v; want %v", slots, got, err, want)
		}
	}
}

func TestTablesAreReproducible(t *testing.T) {
	for _, e := range []Experiment{FlakyTable[0], MetricTable[0]} {
		first, err := e.Measure(t.Context(), 1)
		if again, _ := e.Measure(t.Context(), 1); err != nil || again != first || again.Right != 1 {
			t.Errorf("got %+v, %v and then %+v", first, err, again)
		}
	}
}
