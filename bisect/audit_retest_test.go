package bisect

import (
	"math/rand/v2"
	"testing"
)

// tripping is a world whose check fails on commits from renamed on if an older one has
// left its files, and else in half of the runs from culprit on.
func tripping(seed uint64, renamed, culprit Commit) *world {
	rng, stale := rand.New(rand.NewPCG(seed, 0)), map[int]bool{}
	return &world{leftovers: true, jobs: 1 + int(seed%3), check: func(p Probe) Observation {
		stale[p.Slot] = stale[p.Slot] && !p.Clean || p.Commit < renamed
		return badIf(stale[p.Slot] && p.Commit >= renamed || p.Commit >= culprit && rng.IntN(2) == 0)
	}}
}

func TestLeftoversMakeNoFlakyCulprit(t *testing.T) {
	g, opt := line(32)
	opt.Flaky, opt.MaxRuns = true, 200
	var wrong [2]int
	remedies := 0
	for opt.Confirm = range 2 {
		for seed := range uint64(12) {
			plan := tripping(seed, 12, 25).play(t, New(g, opt))
			if c := plan.Conclusion; c != nil && c.Ending == Found && c.Culprit.Commit != 25 {
				wrong[opt.Confirm]++
			} else if plan.Remedy == RunClean {
				remedies++
			}
		}
	}
	if wrong[0] == 0 || wrong[1] > 0 || remedies == 0 {
		t.Errorf("%d wrong culprits without confirming, %d with it, and %d remedies", wrong[0], wrong[1], remedies)
	}
}

func TestHarmlessLeftoversKeepTheirCulprit(t *testing.T) {
	g, opt := line(32)
	opt.Flaky, opt.Confirm, opt.Confidence = true, 1, 0.9999
	for seed := range uint64(6) {
		tripping(seed, 0, 25).wantCulprit(t, New(g, opt), 25)
	}
}

// swelling is a world whose value rises by 20 at commit 25, and by stale from commit 12
// on if an older one has left its files. A clean run takes cold more.
func swelling(seed uint64, stale, cold float64) *world {
	rng, left := rand.New(rand.NewPCG(seed, 0)), map[int]bool{}
	return &world{leftovers: true, jobs: 1 + int(seed%3), check: func(p Probe) Observation {
		shifts := map[Commit]float64{25: 20}
		if left[p.Slot] = left[p.Slot] && !p.Clean || p.Commit < 12; left[p.Slot] {
			shifts[12] = stale
		}
		if p.Clean {
			shifts[0] = cold
		}
		return measured(stairs(100, shifts)(p.Commit) + 3*rng.NormFloat64())
	}}
}

func TestLeftoversMakeNoMetricCulprit(t *testing.T) {
	g, opt := line(32)
	opt.Metric = true
	for seed := range uint64(9) {
		opt.Confirm = 0
		swelling(seed, 60, 0).wantCulprit(t, New(g, opt), 12)
		opt.Confirm = 1
		if plan := swelling(seed, 60, 0).play(t, New(g, opt)); plan.Remedy != RunClean {
			t.Errorf("seed %d: the conclusion is %+v", seed, plan.Conclusion)
		}
	}
}

func TestSlowCleanRunsKeepAMetricCulprit(t *testing.T) {
	g, opt := line(32)
	opt.Metric, opt.Confirm = true, 1
	for seed := range uint64(9) {
		w := swelling(seed, 0, 500)
		w.wantCulprit(t, New(g, opt), 25)
		if n := w.count(Confirm); n < 6 || n > 20 {
			t.Errorf("seed %d: %d runs to rule out leftovers", seed, n)
		}
	}
}

func TestStatisticalSearchTriesCleanBeforeItMoves(t *testing.T) {
	g, opt := line(32)
	opt.Flaky, opt.Places = true, 1
	w := &world{leftovers: true, check: func(p Probe) Observation { return badIf(!p.Clean || p.Commit >= 3) }}
	if plan := w.play(t, New(g, opt)); plan.Remedy != RunClean {
		t.Errorf("the plan is %+v", plan)
	}
}

// Asking for clean runs when all are clean would go on for ever.
func TestASkipByHandIsNoLeftover(t *testing.T) {
	g, opt := line(16)
	opt.Metric = true
	opt.Confirm = 1
	opt.MaxRuns = 200
	w := &world{seen: []Observation{{Probe: Probe{Target: Target{Commit: 3}, Purpose: Manual, Slot: 1}, Verdict: Skip}}}
	w.check = func(p Probe) Observation {
		if p.Commit >= 10 && p.Purpose != Confirm {
			return measured(110)
		}
		return measured(100)
	}
	if plan := w.play(t, New(g, opt)); plan.Conclusion == nil {
		t.Errorf("got remedy %v, although every run was clean", plan.Remedy)
	}
}
