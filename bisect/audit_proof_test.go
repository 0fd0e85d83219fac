package bisect

import "testing"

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
	}{
		{1, true, 0.01, 4},
		{1, true, 0.8, 3},
		{1, true, 1.2, 2},
		{1, true, 2, 1},
		{1, true, 600, 1},
		{1, false, 0.01, 1},
		{3, false, 600, 3},
		{6, false, 0.01, 6},
		{0, false, 0.01, 0},
	} {
		g, opt := line(64)
		opt.Confirm = test.confirm
		opt.GrowProof = test.grow
		w := timed(from(42), test.seconds, 0)
		plan := w.play(t, New(g, opt))
		wantCulprit(t, plan, 42)
		if plan.Conclusion.Repeats != test.want || w.count(Confirm) != 2*test.want {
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

func TestAFailureLikeTheBadEndsSparesASlowCleanBuild(t *testing.T) {
	for _, test := range []struct {
		like, grow bool
		build      float64
		want       int
	}{{true, true, 20, 0}, {false, true, 20, 1}, {true, false, 20, 1}, {true, true, 1, 1}} {
		g, opt := line(64)
		opt.Confirm = 1
		opt.GrowProof = test.grow
		w := timed(func(p Probe) Observation {
			o := badIf(p.Commit >= 42)
			o.LikeBadEnd = test.like && o.Verdict == Bad
			return o
		}, 1, test.build)
		wantCulprit(t, w.play(t, New(g, opt)), 42)
		if got := len(runs(w.seen).where(func(o Observation) bool { return confirms(o) && o.Clean })); got != test.want {
			t.Errorf("%+v: %d clean runs in the proof", test, got)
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
