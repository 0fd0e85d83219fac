package bisect

import (
	"math/rand/v2"
	"testing"
)

func TestFlakyCountsRunsOnBothSides(t *testing.T) {
	g, opt := line(64)
	for _, findFix := range []bool{false, true} {
		k := kind{noisy: failing(0, 0.3)}
		if opt.FindFix = findFix; findFix {
			k.noisy = failing(0.3, 0)
		}
		w := k.world(g, 42)
		c := w.wantCulprit(t, k.strategy(g, opt), 42)
		var want Rates
		for _, o := range w.seen {
			side := &want.Before
			if o.Commit >= 42 {
				side = &want.After
			}
			if side.Runs++; o.Verdict == Bad {
				side.Failures++
			}
		}
		if *c.Rates != want {
			t.Errorf("FindFix %v: got %+v, want %+v", findFix, *c.Rates, want)
		}
	}
}

func TestFlakyEndsWithNoChange(t *testing.T) {
	g, opt := line(64)
	opt.Flaky, opt.Confidence = true, 0.995
	for _, rates := range [][2]float64{{0, 0}, {1, 1}, {0.5, 0.5}, {0.05, 0.05}, {0.9, 0.1}} {
		w := kind{noisy: failing(rates[0], rates[1])}.world(g, 42)
		c := w.wantEnding(t, New(g, opt), NoChange)
		if c.Rates.Before.Runs != len(w.seen) || c.Rates.After != (Rate{}) || c.Confidence < 0.99 {
			t.Errorf("%v: got %+v, %+v after %d runs", rates, c, c.Rates, len(w.seen))
		}
	}
}

func TestFlakyIsNotFooledByAStreakOfFailures(t *testing.T) {
	g, opt := line(8)
	opt.Flaky = true
	w := kind{noisy: failing(0.6, 1)}.world(g, 5)
	w.except(badIf(true), func(Probe) bool { return len(w.seen) < 15 }).wantCulprit(t, New(g, opt), 5)
}

func TestFlakyGoesOnFromAnExactSearch(t *testing.T) {
	g, opt, _, young := forked()
	opt.Confirm = 3
	k, switched := kind{noisy: failing(0, 0.6)}, 0
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		w := &world{check: func(p Probe) Observation { return k.noisy(rng, has(g, p.Target, young[4])) }}
		if w.play(t, New(g, opt)).Remedy == RunFlaky {
			switched++
			w.wantCulprit(t, k.strategy(g, opt), young[4])
		}
	}
	if switched < 5 {
		t.Errorf("only %d searches noticed the flaky check", switched)
	}
}

func TestSmallestRateChangesAreInThePrior(t *testing.T) {
	if rates.rate[rateGap] > MinRate {
		t.Errorf("the lowest rate is %v", rates.rate[rateGap])
	}
	for i := range rateSteps - rateGap + 1 {
		if rise := rates.rate[i+rateGap] - rates.rate[i]; rise > MinRateChange || rates.change[i][i+rateGap] == 0 {
			t.Errorf("the least rise from %v is %v", rates.rate[i], rise)
		}
	}
}
