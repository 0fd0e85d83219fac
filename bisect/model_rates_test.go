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

// recorded returns the runs of a search, given as commit, passes and failures.
func recorded(batches ...[3]int) (seen []Observation) {
	for _, b := range batches {
		for i := range b[1] + b[2] {
			o := badIf(i >= b[1])
			o.Commit, o.Serial = Commit(b[0]), len(seen)
			seen = append(seen, o)
		}
	}
	return seen
}

func TestFlakyWantsABugThatLiesLowToShowAgain(t *testing.T) {
	g, opt := line(32)
	opt.Flaky = true
	failed, passed := recorded([3]int{22, 8, 8}, [3]int{21, 60, 0}), recorded([3]int{21, 60, 0}, [3]int{22, 8, 8})
	if p := New(g, opt).Plan(failed, []Slot{{ID: 1}}); len(p.Start) != 1 || p.Start[0].Commit != 22 {
		t.Errorf("with no failure since the passes, got %+v; want a run of 22", p)
	}
	if c := New(g, opt).Plan(passed, []Slot{{ID: 1}}).Conclusion; c == nil || c.Culprit.Commit != 22 {
		t.Errorf("with failures since the passes, got %+v; want the culprit 22", c)
	}
}

// The ordinary prior alone is satisfied by four passes here.
func TestFlakyDoubtsThatARateIsExactlyZeroOrOne(t *testing.T) {
	g, opt := line(256)
	opt.Flaky = true
	for passes, want := range map[int]bool{4: false, 12: true} {
		p := New(g, opt).Plan(recorded([3]int{20, passes, 0}, [3]int{21, 0, 12}), []Slot{{ID: 1}})
		if ended := p.Conclusion != nil; ended != want {
			t.Errorf("after %d passes got %+v, want an end: %v", passes, p, want)
		}
	}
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
