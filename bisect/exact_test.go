package bisect

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func from(culprit Commit) func(Probe) Observation {
	return func(p Probe) Observation { return badIf(p.Commit >= culprit) }
}

func wantCulprit(t tester, plan Plan, culprit Commit) {
	t.Helper()
	if c := plan.Conclusion; c == nil || c.Ending != Found || c.Culprit.Commit != culprit {
		t.Fatalf("want culprit %d, got remedy %d and conclusion %+v", culprit, plan.Remedy, c)
	}
}

func TestProbeCounts(t *testing.T) {
	for _, tc := range []struct {
		commits, worst int
		mean           float64
	}{{15, 5, 5}, {1024, 11, 10.5}} {
		g, opt := line(tc.commits)
		opt.Confirm = 1
		s, total, longer := New(g, opt), 0, 0
		for culprit := Commit(2); culprit <= opt.New; culprit++ {
			w := world{check: from(culprit), leftovers: true}
			wantCulprit(t, w.play(t, s), culprit)
			probes := len(w.seen) - w.count(Confirm)
			// Only the two culprits whose verdicts alternate take a third run to confirm.
			if longer += w.count(Confirm) - 2; probes > tc.worst || w.count(Confirm) < 2 || longer > 2 {
				t.Fatalf("culprit %d of %d took %d probes and %d to confirm", culprit, tc.commits, probes, w.count(Confirm))
			}
			total += probes
		}
		mean := float64(total) / float64(tc.commits)
		if t.Logf("%d commits: %.2f probes", tc.commits, mean); mean > tc.mean {
			t.Errorf("want at most %v on average", tc.mean)
		}
	}
}

func TestStretchOfSkips(t *testing.T) {
	g, opt := line(1000)
	s, random := New(g, opt), rand.New(rand.NewPCG(1, 1))
	total, worst, trials := 0, 0, 0
	for trials < 2000 {
		first, culprit := Commit(2+random.IntN(700)), Commit(2+random.IntN(1000))
		if culprit >= first && culprit <= first+300 {
			continue
		}
		w := world{check: func(p Probe) Observation {
			if p.Commit >= first && p.Commit < first+300 {
				return Observation{Verdict: Skip}
			}
			return badIf(p.Commit >= culprit)
		}}
		wantCulprit(t, w.play(t, s), culprit)
		total, worst, trials = total+len(w.seen), max(worst, len(w.seen)), trials+1
	}
	mean := float64(total) / float64(trials)
	if t.Logf("mean %.2f, worst %d", mean, worst); mean > 12 || worst > 25 {
		t.Error("want a mean of 12 and 25 at worst")
	}
}

func TestThoroughTriesEverySuspect(t *testing.T) {
	g, opt := line(400)
	w := world{check: func(p Probe) Observation {
		if p.Commit >= 100 && p.Commit < 300 && p.Commit != 210 && p.Commit != 211 {
			return Observation{Verdict: Skip}
		}
		return badIf(p.Commit >= 211)
	}}
	c := w.play(t, New(g, opt)).Conclusion
	if c.Ending != Ambiguous || !c.Untried || len(c.Suspects) != 201 || len(w.seen) > 30 {
		t.Fatalf("after %d probes: %+v", len(w.seen), c)
	}
	opt.Thorough = true
	wantCulprit(t, w.play(t, New(g, opt)), 211)
}

func TestBrokenCheckIsCaughtEarly(t *testing.T) {
	for name, tc := range map[string]struct {
		always Observation
		fix    bool
		want   Ending
	}{
		"fails":           {badIf(true), false, GoodIsBad},
		"passes":          {badIf(false), false, BadIsGood},
		"skips":           {Observation{Verdict: Skip}, false, Ambiguous},
		"is never fixed":  {badIf(true), true, GoodIsBad},
		"was never wrong": {badIf(false), true, BadIsGood},
	} {
		g, opt := line(1024)
		opt.Places, opt.FindFix = 1, tc.fix
		w := world{check: func(Probe) Observation { return tc.always }, leftovers: true}
		if c := w.play(t, New(g, opt)).Conclusion; c.Ending != tc.want || len(w.seen) > 6 {
			t.Errorf("a check that %s ends as %s after %d runs, want %s within 6", name, c.Ending, len(w.seen), tc.want)
		}
	}
}

func skipUnless(works func(Probe) bool) func(Probe) Observation {
	return func(p Probe) Observation {
		if !works(p) {
			return Observation{Verdict: Skip}
		}
		return badIf(p.Commit >= 42)
	}
}

func TestNoGoodCommitRulesOutTheWorktree(t *testing.T) {
	for want, fails := range map[Remedy]func(Probe) bool{
		RunClean:     func(p Probe) bool { return !p.Clean },
		RunElsewhere: func(p Probe) bool { return p.Place == 0 },
	} {
		g, opt := line(64)
		opt.Old, opt.Places = nil, 1
		// The oldest commits are too old for the check.
		w := world{leftovers: true, check: func(p Probe) Observation { return badIf(fails(p) || p.Commit >= 64 || p.Commit < 5) }}
		if plan := w.play(t, New(g, opt)); plan.Remedy != want {
			t.Errorf("got remedy %d and %+v, want remedy %d", plan.Remedy, plan.Conclusion, want)
		}
	}
}

func TestRemedies(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for name, tc := range map[string]struct {
		world
		want Remedy
	}{
		"stale files": {world{leftovers: true, check: func(p Probe) Observation { return badIf(p.Clean && p.Commit >= 42) }}, RunClean},
		"one port":    {world{jobs: 3, check: func(p Probe) Observation { return badIf(!p.Alone && p.Slot > 1 || p.Commit >= 42) }}, RunAlone},
		"stale skips": {world{leftovers: true, check: skipUnless(func(p Probe) bool { return p.Clean })}, RunClean},
		"busy skips":  {world{jobs: 3, leftovers: true, check: skipUnless(func(p Probe) bool { return p.Alone })}, RunAlone},
		"the place":   {world{check: func(p Probe) Observation { return badIf(p.Place == 0 || p.Commit >= 42) }}, RunElsewhere},
		"chance":      {world{check: func(Probe) Observation { return badIf(random.IntN(2) == 0) }}, RunFlaky},
	} {
		g, opt := line(64)
		opt.Places, opt.Confirm = 1, 5
		if plan := tc.play(t, New(g, opt)); plan.Remedy != tc.want {
			t.Errorf("%s: got remedy %d and %+v, want remedy %d", name, plan.Remedy, plan.Conclusion, tc.want)
		}
	}
}

func TestACheckThatAlternatesBlamesNobody(t *testing.T) {
	for _, commits := range []int{8, 15, 64, 1024} {
		for _, bad := range []bool{false, true} {
			g, opt := line(commits)
			opt.Confirm = 1
			w := world{check: func(Probe) Observation { bad = !bad; return badIf(bad) }}
			if plan := w.play(t, New(g, opt)); plan.Remedy != RunFlaky {
				t.Errorf("%d commits: got remedy %d and %+v", commits, plan.Remedy, plan.Conclusion)
			}
		}
	}
}

func TestFindsAnOldEnd(t *testing.T) {
	g, opt := line(1000)
	opt.Old = nil
	// Ten halvings would find any of them. A culprit this near takes fewer, and a deep one a few more.
	for culprit, limit := range map[Commit]int{1001: 6, 990: 8, 900: 11, 700: 13, 3: 17} {
		w := world{check: from(culprit)}
		if wantCulprit(t, w.play(t, New(g, opt)), culprit); len(w.seen) > limit {
			t.Errorf("%d takes %d probes", culprit, len(w.seen))
		}
	}
	w := world{check: from(1)}
	if c := w.play(t, New(g, opt)).Conclusion; c.Ending != NoGoodCommit {
		t.Errorf("a history that always failed ends as %s", c.Ending)
	}
}

func TestTheSearchForAnOldEndPrefersReleases(t *testing.T) {
	g, opt := line(1000)
	opt.Old = nil
	opt.Releases = []Commit{600, 850, 955}
	w := world{check: from(700)}
	wantCulprit(t, w.play(t, New(g, opt)), 700)
	for i, release := range []Commit{955, 850, 600} {
		if got := w.seen[i+1].Commit; got != release {
			t.Errorf("probe %d is of %d, not of the release %d", i+1, got, release)
		}
	}
}

func TestAShortWindowOfPassesIsNotLeaptOver(t *testing.T) {
	for _, old := range []Verdict{Bad, Skip} {
		g, opt := line(1000)
		opt.Old = nil
		w := world{check: func(p Probe) Observation {
			if p.Commit < 985 {
				return Observation{Verdict: old}
			}
			return badIf(p.Commit >= 995)
		}}
		wantCulprit(t, w.play(t, New(g, opt)), 995)
	}
}

func TestClashBeforeTheGoodEndAsksForHistory(t *testing.T) {
	for _, whole := range []bool{false, true} {
		g := &Graph{}
		add := func(parent ...Commit) Commit {
			if whole {
				return g.Add(parent...)
			}
			return g.AddBoundary()
		}
		fork := add()
		ours := add(fork)
		good := add(ours)
		theirs := g.Add(g.Add(fork))
		merge := g.Add(g.Add(good), g.Add(theirs))
		w := world{check: func(p Probe) Observation {
			return badIf(has(g, p.Target, theirs) && (has(g, p.Target, ours) || has(g, p.Target, good)))
		}}
		plan := w.play(t, New(g, Options{Old: []Commit{good}, New: merge}))
		if !whole {
			if plan.Remedy != LoadHistory {
				t.Errorf("got %+v, want a request for history", plan)
			}
			continue
		}
		wantCulprit(t, plan, merge)
		if got := plan.Conclusion.Clash; !slices.Equal(got, []Commit{ours, theirs}) {
			t.Errorf("clash %v, want %d and %d", got, ours, theirs)
		}
	}
}

func TestOldBreakageMergedIntoABranchIsNotBlamed(t *testing.T) {
	g := &Graph{}
	good := g.Add()
	broke := g.Add(good)
	fixed := g.Add(broke)
	culprit := g.Add(g.Add(g.Add(g.Add(good), broke)))
	merge := g.Add(fixed, culprit)
	w := world{check: func(p Probe) Observation {
		return badIf(has(g, p.Target, culprit) || has(g, p.Target, broke) && !has(g, p.Target, fixed))
	}}
	wantCulprit(t, w.play(t, New(g, Options{Old: []Commit{good}, New: merge})), culprit)
}

func TestTrustDoesNotCoverASkippedForkPoint(t *testing.T) {
	g := &Graph{}
	good := g.Add()
	culprit := g.Add(good)
	merge := g.Add(culprit, g.Add(culprit))
	w := (&world{check: from(culprit)}).skipping(culprit, culprit)
	c := w.play(t, New(g, Options{Old: []Commit{good}, New: merge, Trusted: true, Thorough: true})).Conclusion
	if c.Ending != Ambiguous || !slices.Contains(c.Suspects, culprit) {
		t.Errorf("got %+v", c)
	}
}

func TestByHandABranchThatForksFromASkipStaysSuspect(t *testing.T) {
	g := &Graph{}
	good := g.Add()
	fork := g.Add(good)
	culprit := g.Add(fork)
	octopus := g.Add(good, fork, culprit)
	w := (&world{check: from(culprit)}).skipping(fork, fork)
	c := w.play(t, New(g, Options{Old: []Commit{good}, New: octopus, Trusted: true})).Conclusion
	if c.Ending != Ambiguous || !slices.Contains(c.Suspects, culprit) {
		t.Errorf("got %+v", c)
	}
}
