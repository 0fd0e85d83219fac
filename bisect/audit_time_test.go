package bisect

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// drawWatched draws a puzzle whose search has all of the audit, and some broken commits.
func drawWatched(t *rapid.T) (p *puzzle, culprit Commit) {
	p = drawPuzzle(t)
	culprit = rapid.SampledFrom(p.candidates).Draw(t, "culprit")
	broken := rapid.SliceOf(rapid.Int32Range(1, int32(p.opt.New))).Draw(t, "broken")
	p.opt.Confirm = 1
	p.opt.CanPause = true
	for _, flag := range []*bool{&p.opt.FindFix, &p.opt.GrowProof, &p.opt.Thorough, &p.opt.ManyMachines} {
		*flag = rapid.Bool().Draw(t, "option")
	}
	p.check = func(probe Probe) Observation {
		if slices.Contains(broken, int32(probe.Commit)) {
			return skipped
		}
		return badIf(has(p.graph, probe.Target, culprit) != p.opt.FindFix)
	}
	return p, culprit
}

func TestASoundCheckNeedsNoRemedy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, culprit := drawWatched(t)
		plan := p.play(t, New(p.graph, p.opt))
		if c := plan.Conclusion; c == nil || c.Ending != Ambiguous || !slices.Contains(c.Suspects, culprit) {
			wantCulprit(t, plan, culprit)
		}
	})
}

func TestAnOutageAtAnyTimeBlamesNoInnocentCommit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, culprit := drawWatched(t)
		start := rapid.IntRange(0, 14).Draw(t, "start")
		trouble := rapid.SampledFrom([]Verdict{Bad, Skip}).Draw(t, "trouble")
		p.except(Observation{Verdict: trouble}, func(Probe) bool { return len(p.seen) >= start })
		plan := p.play(t, New(p.graph, p.opt))
		c := plan.Conclusion
		before, during := runs(p.seen[:min(start, len(p.seen))]), runs(p.seen[min(start, len(p.seen)):])
		changesAVerdict := during.any(func(o Observation) bool { return !before.of(o.Target).has(o.Verdict) })
		switch {
		case c != nil && c.Ending == Found:
			wantCulprit(t, plan, culprit)
		case changesAVerdict && before.has(Good) && plan.Remedy != Pause:
			t.Fatalf("got remedy %d and %+v, want a pause", plan.Remedy, c)
		}
	})
}

func TestAnOutagePausesWithinTwelveRuns(t *testing.T) {
	g, opt := line(20_000)
	opt.Confirm = 1
	opt.CanPause = true
	s := New(g, opt)
	for _, trouble := range []Verdict{Bad, Skip} {
		for start := 1; start < 16; start++ {
			for _, culprit := range []Commit{10_002, 15_555, 19_999} {
				w := &world{leftovers: true, check: from(culprit)}
				w.except(Observation{Verdict: trouble}, func(Probe) bool { return len(w.seen) >= start })
				plan := w.play(t, s)
				if plan.Remedy != Pause || len(w.seen) > start+12 || w.seen[plan.LastPass].Verdict != Good {
					t.Errorf("%s from run %d on: got %+v after %d runs", trouble, start, plan, len(w.seen))
				}
			}
		}
	}
}

func TestAGoodEndThatCannotBeTestedIsNoOutage(t *testing.T) {
	g, opt := line(64)
	opt.Confirm = 1
	opt.CanPause = true
	w := &world{check: from(40)}
	w.skipping(0, 8)
	// The parent has passed, and then gives no verdict just once.
	w.except(Observation{Verdict: Skip}, func(p Probe) bool { return p.Commit == 39 && len(runs(w.seen).of(p.Target)) == 1 })
	wantCulprit(t, w.play(t, New(g, opt)), 40)
}

func TestStalePassesAreNoOutage(t *testing.T) {
	g, opt := line(64)
	opt.Confirm = 1
	opt.CanPause = true
	// The bad end ran first, and every pass since was among leftovers.
	w := &world{leftovers: true, check: func(p Probe) Observation { return badIf(p.Clean && p.Commit >= 10) }}
	w.seen = []Observation{{Probe: Probe{Target: Target{Commit: opt.New}, Slot: 1, Clean: true, Alone: true}, Verdict: Bad}}
	if plan := w.play(t, New(g, opt)); plan.Remedy != RunClean {
		t.Errorf("got %+v", plan)
	}
}
