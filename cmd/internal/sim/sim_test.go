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

func wantTally(t *testing.T, got Tally, err error, runs float64) {
	t.Helper()
	if err != nil || got.Right < got.Trials-min(misses, got.Trials/4) || got.MeanRuns > runs {
		t.Errorf("got %+v, %v; want at most %d misses and %v runs", got, err, misses, runs)
	}
}

func TestFlakyCalibration(t *testing.T) {
	for _, test := range []struct{ good, bad, runs float64 }{
		{0, 0.5, 71}, {0, 0.2, 187}, {0.1, 1, 27}, {0.3, 1, 45}, {0.1, 0.6, 125}, {0.07, 0.83, 60}, {0.3, 0.3, 250},
	} {
		got, err := FlakyRow{FailsOnGood: test.good, FailsOnBad: test.bad}.Measure(trials)
		wantTally(t, got, err, test.runs)
	}
}

func TestMetricCalibration(t *testing.T) {
	for _, test := range []struct {
		row    MetricRow
		trials int
		runs   float64
	}{
		{MetricRow{Shift: 0.2, Noise: 0.05}, trials, 25},
		{MetricRow{Shift: -0.2, Noise: 0.05}, trials, 25},
		{MetricRow{Shift: 9, Noise: 0.05}, trials, 25},
		{MetricRow{Shift: 0.2, Noise: 0.05, Outliers: 0.1}, trials, 45},
		{MetricRow{Shift: 0.2, Noise: 0.05, Drift: 0.02}, trials, 45},
		{MetricRow{Shift: 0.05, Noise: 0.05}, 2, 300},
		{MetricRow{Noise: 0.05, Drift: 0.005, Outliers: 0.05}, 2, 500},
	} {
		got, err := test.row.Measure(test.trials)
		wantTally(t, got, err, test.runs)
	}
}

func TestMetricOnAMachineThatSlowsDownAtOnce(t *testing.T) {
	got, err := experiment{commits: Commits, settings: state.Settings{Metric: "time"}, run: func(rng *rand.Rand, changed bool, serial int) bisect.Observation {
		o := MetricRow{Shift: 0.2, Noise: 0.02}.run(rng, changed, serial)
		if serial >= 9 {
			o.Value += 0.2
		}
		return o
	}}.repeat(trials)
	wantTally(t, got, err, 60)
}

func TestShiftIntervalHoldsTheTruth(t *testing.T) {
	var g bisect.Graph
	opt := bisect.Options{Old: []bisect.Commit{g.Add()}, New: 1, Metric: true}
	for range 32 {
		opt.New = g.Add(opt.New)
	}
	held := 0
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		out, err := Machine{Check: func(t bisect.Target, serial int) bisect.Observation {
			return MetricRow{Shift: 0.2, Noise: 0.05}.run(rng, t.Commit > 20, serial)
		}}.Run(bisect.New(&g, opt))
		if err != nil {
			t.Fatal(err)
		}
		if s := out.Plan.Conclusion.Shift; s.Low <= 0.2 && 0.2 <= s.High && s.High-s.Low < 0.25 {
			held++
		}
	}
	if held < 88 {
		t.Errorf("%d of 100 intervals held the shift, want about 95", held)
	}
}

func TestSlotsShortenAFlakySearch(t *testing.T) {
	e := experiment{commits: Commits, settings: state.Settings{Flaky: true}, machine: Machine{Slots: 4}}
	e.run = func(rng *rand.Rand, changed bool, serial int) bisect.Observation {
		o := FlakyRow{FailsOnBad: 0.5}.run(rng, changed, serial)
		o.CheckCost = 0.5 + rng.Float64()
		return o
	}
	got, err := e.repeat(trials)
	wantTally(t, got, err, 90)
	if got.MeanTime > 25 {
		t.Errorf("four slots took %v, and one takes over 50", got.MeanTime)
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
	var g bisect.Graph
	opt := bisect.Options{Old: []bisect.Commit{g.Add()}, New: 1, Flaky: true}
	for range Commits {
		opt.New = g.Add(opt.New)
	}
	for slots := 1; slots <= 2; slots++ {
		var times [2]float64
		for i, s := range []bisect.Strategy{bisect.New(&g, opt), costBlind{bisect.New(&g, opt)}} {
			for seed := range uint64(4) {
				rng := rand.New(rand.NewPCG(seed, 0))
				out, err := Machine{Slots: slots, Setup: 30, Check: func(t bisect.Target, serial int) bisect.Observation {
					return FlakyRow{FailsOnBad: 0.4}.run(rng, t.Commit > 100, serial)
				}}.Run(s)
				if err != nil {
					t.Fatal(err)
				}
				times[i] += out.Time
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
		got, err := FlakyRow{FailsOnGood: test.good, FailsOnBad: test.bad, Build: 30}.Measure(trials)
		wantTally(t, got, err, test.runs)
	}
}

func TestMeanRounds(t *testing.T) {
	// Each round cuts the commits into one more piece than there are slots.
	for slots, want := range map[int]float64{1: 8, 3: 4, 15: 2} {
		if got, err := MeanRounds(256, slots, 20); err != nil || math.Abs(got-want) > 0.2 {
			t.Errorf("%d slots: got %v, %v; want %v", slots, got, err, want)
		}
	}
	if _, err := MeanRounds(256, 1, 0); err == nil {
		t.Error("no trials gave a mean")
	}
}

func TestTablesAreReproducible(t *testing.T) {
	for _, measure := range []func(int) (Tally, error){FlakyRows()[0].Measure, MetricRows()[0].Measure} {
		first, err := measure(1)
		if again, _ := measure(1); err != nil || again != first || again.Right != 1 {
			t.Errorf("got %+v, %v and then %+v", first, err, again)
		}
	}
}
