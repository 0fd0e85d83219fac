package bisect

import (
	"slices"
	"testing"
)

// timed returns a world in which each run takes some seconds, and a clean one more.
func timed(check func(Probe) Observation, seconds, cleanBuild float64) *world {
	return &world{leftovers: true, check: func(p Probe) Observation {
		o := check(p)
		o.CheckCost = seconds
		if p.Clean {
			o.SetupCost = cleanBuild
		}
		return o
	}}
}

func TestProofGrowsWhileNearlyFree(t *testing.T) {
	for _, test := range []struct {
		confirm int
		grow    bool
		seconds float64
		want    int
		runs    int
	}{
		{1, true, 0.01, 4, 8},
		{1, true, 0.8, 3, 6},
		{1, true, 2, 2, 5},
		{1, true, 600, 2, 5},
		{1, false, 0.01, 1, 2},
		{3, false, 600, 3, 6},
		{6, false, 0.01, 6, 12},
		{0, false, 0.01, 0, 0},
	} {
		g, opt := line(64)
		opt.Confirm = test.confirm
		opt.GrowProof = test.grow
		w := timed(from(42), test.seconds, 0)
		plan := w.play(t, New(g, opt))
		wantCulprit(t, plan, 42)
		if plan.Conclusion.Repeats != test.want || w.count(Confirm) != test.runs {
			t.Errorf("%+v: %d repeats in %d runs", test, plan.Conclusion.Repeats, w.count(Confirm))
		}
	}
}

func TestProofMayTakeATenthOfTheSearch(t *testing.T) {
	g, opt := line(64)
	opt.Confirm = 1
	opt.GrowProof = true
	w := timed(from(42), 2, 200)
	if c := w.play(t, New(g, opt)).Conclusion; c.Repeats != maxRepeats {
		t.Errorf("got %+v", c)
	}
}

func TestABadEndThatPassesIsRepeatedLikeAProof(t *testing.T) {
	for seconds, want := range map[float64]int{0.01: 5, 2: 3, 60: 2} {
		g, opt := line(64)
		opt.Confirm = 1
		opt.GrowProof = true
		w := timed(from(100), seconds, 0)
		c := w.play(t, New(g, opt)).Conclusion
		if got := len(runs(w.seen).of(Target{Commit: opt.New})); c.Ending != BadIsGood || got != want {
			t.Errorf("at %v s a run: %s after %d runs of the end, want %d", seconds, c.Ending, got, want)
		}
	}
}

func TestASlowProofHasOneCleanBuildAndBuildsEachSideOnce(t *testing.T) {
	for culprit := Commit(3); culprit < 64; culprit++ {
		g, opt := line(64)
		opt.Confirm = 1
		opt.GrowProof = true
		w := timed(from(culprit), 60, 0)
		wantCulprit(t, w.play(t, New(g, opt)), culprit)
		proof := runs(w.seen).where(confirms)
		switches := len(slices.CompactFunc(slices.Clone(proof), func(a, b Observation) bool { return a.Target == b.Target })) - 1
		clean := runs(w.seen).of(Target{Commit: culprit}).where(func(o Observation) bool { return o.Clean })
		if len(clean) != 1 || switches != 1 || len(proof) != leastRuns {
			t.Errorf("for %d: %d clean runs, and %d switches in %d runs", culprit, len(clean), switches, len(proof))
		}
	}
}

func TestTheTopSuspectsProofIsShorter(t *testing.T) {
	for suspect, want := range map[Commit]int{42: leastRuns - 1, 20: leastRuns} {
		g, opt := line(64)
		opt.Confirm = 1
		opt.GrowProof = true
		opt.Suspects = []Suspect{{Commit: suspect, Weight: 100}, {Commit: 30, Weight: 50}}
		w := timed(from(42), 60, 0)
		if wantCulprit(t, w.play(t, New(g, opt)), 42); w.count(Confirm) != want {
			t.Errorf("with the suspect %d, the proof has %d runs", suspect, w.count(Confirm))
		}
	}
}

func TestProofNeedsAPassAfterTheFirstFailure(t *testing.T) {
	g, opt := line(2)
	opt.Confirm = 1
	run := func(serial int, c Commit, v Verdict) Observation {
		probe := Probe{Target: Target{Commit: c}, Purpose: Confirm, Slot: 1, Clean: true, Alone: true}
		return Observation{Probe: probe, Verdict: v, Serial: serial}
	}
	seen := []Observation{run(0, 2, Good), run(1, 2, Good), run(2, 3, Bad), run(3, 3, Bad)}
	if plan := New(g, opt).Plan(seen, []Slot{{ID: 1, Last: Bad}}); len(plan.Start) != 1 || plan.Start[0].Commit != 2 {
		t.Errorf("got %+v, want a run of the parent", plan)
	}
}
