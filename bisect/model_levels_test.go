package bisect

import (
	"math"
	"math/rand/v2"
	"testing"
)

func metricLine(n int) Strategy {
	g, opt := line(n)
	opt.Metric = true
	return New(g, opt)
}

// gauge returns a world that measures the level of each commit, plus noise.
func gauge(noise float64, level func(Commit) float64) *world {
	rng := rand.New(rand.NewPCG(1, 0))
	return &world{check: func(p Probe) Observation { return measured(level(p.Commit) + noise*rng.NormFloat64()) }}
}

// stairs starts at first, and moves by the given amount at some commits.
func stairs(first float64, shifts map[Commit]float64) func(Commit) float64 {
	return func(c Commit) float64 {
		level := first
		for at, by := range shifts {
			if c >= at {
				level += by
			}
		}
		return level
	}
}

func TestMetricExactNumbers(t *testing.T) {
	for _, v := range [][2]float64{{5e6, 5e6 + 1}, {0, 1}, {3, 0}, {-2, -7}, {-1, 1}, {1e-300, 2e-300}, {-1e307, 1e307}} {
		w := gauge(0, stairs(v[0], map[Commit]float64{42: v[1] - v[0]}))
		s := w.wantCulprit(t, metricLine(256), 42).Shift
		w.wantAtMost(t, 20)
		got, want := []float64{s.Start, s.Before, s.After, s.End, s.Low, s.High}, []float64{v[0], v[0], v[1], v[1], v[1] - v[0], v[1] - v[0]}
		for i := range got {
			if math.Abs(got[i]-want[i]) > 1e-9*math.Abs(v[1]-v[0]) {
				t.Errorf("%v: got %+v", v, s)
			}
		}
	}
}

func TestMetricEndsWithNoChange(t *testing.T) {
	for _, test := range []struct {
		level, noise float64
		runs         int
	}{{0, 0, 10}, {1234, 0, 10}, {-50, 3, 400}} {
		w := gauge(test.noise, stairs(test.level, nil))
		s := w.wantEnding(t, metricLine(64), NoChange).Shift
		w.wantAtMost(t, test.runs)
		if math.Abs(s.Before-test.level) > test.noise || math.Abs(s.After-test.level) > test.noise || s.Low > 0 || s.High < 0 {
			t.Errorf("%+v: got %+v", test, s)
		}
	}
}

func TestMetricNamesTheLargestShift(t *testing.T) {
	for _, noise := range []float64{0, 1} {
		for _, shifts := range []map[Commit]float64{
			{42: 30, 200: 20},
			{42: 30, 10: 20},
			{42: 30, 43: 15},
			{42: 30, 41: 15},
			{42: -30, 130: -18},
			{42: 30, 150: -15},
			{42: 30, 100: 20, 160: 20, 220: 20},
		} {
			level := stairs(100, shifts)
			s := gauge(noise, level).wantCulprit(t, metricLine(256), 42).Shift
			for _, pair := range [][2]float64{{s.Start, 100}, {s.Before, level(41)}, {s.After, level(42)}, {s.End, level(257)}} {
				if math.Abs(pair[0]-pair[1]) > 2*noise+1e-6 {
					t.Errorf("%v with noise %v: got %+v", shifts, noise, s)
				}
			}
		}
	}
}

func TestMetricSizeThatEveryCommitChanges(t *testing.T) {
	for seed := range uint64(5) {
		rng := rand.New(rand.NewPCG(seed, 0))
		shifts := map[Commit]float64{}
		for c := range Commit(257) {
			shifts[c] = float64(rng.IntN(300) - 100)
		}
		culprit := Commit(2 + rng.IntN(256))
		shifts[culprit] = 8000
		w := gauge(0, stairs(5e6, shifts))
		if s := w.wantCulprit(t, metricLine(256), culprit).Shift; s.Low > 8000 || s.High < 8000 {
			t.Errorf("got %+v", s)
		}
		w.wantAtMost(t, 80)
	}
}

func TestMetricBlamesNobodyForAGradualChange(t *testing.T) {
	g, opt := line(256)
	opt.Metric, opt.MaxRuns = true, 120
	gauge(5, func(c Commit) float64 { return 100 + float64(c)/8 }).wantEnding(t, New(g, opt), Ambiguous)
}

func TestMetricSurvivesOneWildValueAtAnyTime(t *testing.T) {
	for when := range 18 {
		w := gauge(2, stairs(100, map[Commit]float64{42: 20}))
		w.except(measured(1e9), func(Probe) bool { return len(w.seen) == when })
		if s := w.wantCulprit(t, metricLine(256), 42).Shift; math.Abs(s.After-s.Before-20) > 4 || math.Abs(s.End-s.Start-20) > 6 {
			t.Errorf("with run %d wild, got %+v", when, s)
		}
		w.wantAtMost(t, 40)
	}
}
