package bisect

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// A patch is commit 2 of 3, whose hunks may need each other to build.
type patch struct {
	files  []int
	guilty []int
	needs  [][2]int
	// second is a cause of failure that stays after the revert.
	second bool
	// names says that errors point to the hunks that are missing.
	names bool
}

func (p patch) size() (n int) {
	for _, hunks := range p.files {
		n += hunks
	}
	return n
}

func (p patch) options() ExplainOptions {
	opt := ExplainOptions{
		Options: Options{New: 3, Confirm: 1}, Found: Conclusion{Culprit: Target{Commit: 2}},
		Base: Target{Commit: 1}, Files: p.files,
	}
	for _, need := range p.needs {
		opt.Ties = append(opt.Ties, need[:])
	}
	return opt
}

func (p patch) verdictOf(set []int) Verdict {
	switch {
	case slices.ContainsFunc(p.needs, func(n [2]int) bool { return slices.Contains(set, n[0]) && !slices.Contains(set, n[1]) }):
		return Skip
	case slices.ContainsFunc(p.guilty, func(h int) bool { return !slices.Contains(set, h) }):
		return Good
	}
	return Bad
}

func (p patch) check(probe Probe) Observation {
	if probe.Commit == 3 {
		return badIf(probe.Revert != 2 || p.second)
	}
	set, err := probe.Hunks.Indexes(p.size())
	if err != nil {
		panic(err)
	}
	var named []int
	for _, need := range p.needs {
		if p.names && slices.Contains(set, need[0]) && !slices.Contains(set, need[1]) {
			named = append(named, need[:]...)
		}
	}
	return Observation{Verdict: p.verdictOf(set), Named: SubsetOf(named)}
}

func wantHunks(t tester, plan Plan, ending Ending, hunks ...int) {
	t.Helper()
	if c := plan.Conclusion; c.Ending != ending || !slices.Equal(c.Explanation.Hunks, hunks) {
		t.Fatalf("got %s with %v, want %s with %v", c.Ending, c.Explanation.Hunks, ending, hunks)
	}
}

func TestOneHunkOfFortyTakesAtMostFourteenRuns(t *testing.T) {
	groupings := [][]int{
		{40},
		slices.Repeat([]int{1}, 40), slices.Repeat([]int{8}, 5), slices.Repeat([]int{5}, 8),
		{13, 14, 13},
		{39, 1},
		{1, 1, 1, 33, 1, 1, 1, 1},
		{1, 2, 4, 8, 25},
		{17, 9, 5, 3, 3, 2, 1},
		{1, 17, 1, 1, 1, 1, 17, 1},
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		var files []int
		for left := 40; left > 0; left -= files[len(files)-1] {
			files = append(files, 1+rng.IntN(1+rng.IntN(left)))
		}
		groupings = append(groupings, files)
	}
	var most, total int
	for _, files := range groupings {
		for guilty := range 40 {
			p := patch{files: files, guilty: []int{guilty}, second: guilty%2 == 0}
			w := &world{check: p.check, leftovers: true}
			plan := w.play(t, NewExplanation(p.options()))
			wantHunks(t, plan, Found, guilty)
			if len(w.seen) > 14 || plan.Conclusion.Explanation.Revert != badIf(p.second).Verdict {
				t.Fatalf("%+v: %d runs, revert %q", p, len(w.seen), plan.Conclusion.Explanation.Revert)
			}
			most, total = max(most, len(w.seen)), total+len(w.seen)
		}
	}
	t.Logf("%.1f runs on average, %d at most", float64(total)/float64(40*len(groupings)), most)
}

func drawPatch(t *rapid.T) patch {
	p := patch{files: rapid.SliceOfN(rapid.IntRange(1, 6), 1, 6).Draw(t, "files"), second: rapid.Bool().Draw(t, "second")}
	p.names = rapid.Bool().Draw(t, "names")
	hunk := rapid.IntRange(0, p.size()-1)
	p.guilty = union(rapid.SliceOfN(hunk, 1, 3).Draw(t, "guilty"))
	for range rapid.IntRange(0, 6).Draw(t, "needs") {
		p.needs = append(p.needs, [2]int{hunk.Draw(t, "user"), hunk.Draw(t, "used")})
	}
	return p
}

func TestExplanationIsMinimal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPatch(t)
		opt := p.options()
		opt.FindFix = rapid.Bool().Draw(t, "fix")
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "order"), 0))
		w := &world{jobs: rapid.IntRange(1, 4).Draw(t, "jobs"), order: rng, leftovers: true, check: func(probe Probe) Observation {
			o := p.check(probe)
			if opt.FindFix {
				o.Verdict = o.Verdict.opposite()
			}
			return o
		}}
		plan := w.play(t, NewExplanation(opt))
		x := plan.Conclusion.Explanation
		if plan.Conclusion.Ending != Found || p.verdictOf(x.Hunks) != Bad || x.Revert != badIf(p.second).Verdict {
			t.Fatalf("got %s, %+v", plan.Conclusion.Ending, x)
		}
		for i, h := range x.Hunks {
			v := p.verdictOf(slices.Delete(slices.Clone(x.Hunks), i, i+1))
			if v == Bad || (v == Skip) != slices.Contains(x.Props, h) {
				t.Fatalf("%+v is %s without %d", x, v, h)
			}
		}
		rng.Shuffle(len(w.seen), func(i, j int) { w.seen[i], w.seen[j] = w.seen[j], w.seen[i] })
		if diff := cmp.Diff(plan.Conclusion, NewExplanation(opt).Plan(w.seen, nil).Conclusion); diff != "" {
			t.Fatalf("another order changes the conclusion:\n%s", diff)
		}
	})
}

func TestExplanationDropsHunksThatOnlyBuildTogether(t *testing.T) {
	for guilty := range 12 {
		// Each of the first twelve hunks is an import that one of the last twelve uses.
		p := patch{files: []int{24}, guilty: []int{12 + guilty}}
		for h := range 12 {
			p.needs = append(p.needs, [2]int{h, h + 12}, [2]int{h + 12, h})
		}
		wantHunks(t, (&world{check: p.check}).play(t, NewExplanation(p.options())), Found, guilty, 12+guilty)
	}
}

func TestExplanationFollowsBuildErrorsPastARefactoring(t *testing.T) {
	// The odd hunks all need each other, and the guilty one needs two even ones.
	p := patch{files: []int{20}, guilty: []int{10}, needs: [][2]int{{10, 2}, {2, 18}}, names: true}
	for h := 1; h < 20; h += 2 {
		p.needs = append(p.needs, [2]int{h, (h + 2) % 20})
	}
	opt := p.options()
	opt.Ties = nil
	wantHunks(t, (&world{check: p.check}).play(t, NewExplanation(opt)), Found, 2, 10, 18)
}

func TestExplanationCutsBetweenRewrites(t *testing.T) {
	// A helper, and two functions that use it. The hunks of each only build together.
	for _, c := range []struct{ guilty, want []int }{{[]int{2}, []int{0, 1, 2, 3}}, {[]int{7}, []int{0, 4, 5, 6, 7, 8, 9}}} {
		rewrites := [][]int{{1, 2, 3}, {4, 5, 6, 7, 8, 9}}
		p := patch{files: []int{10}, guilty: c.guilty, needs: [][2]int{{2, 0}, {7, 0}, {9, 0}}}
		w := &world{check: func(probe Probe) Observation {
			set, _ := probe.Hunks.Indexes(p.size())
			o := p.check(probe)
			if o.Verdict == Skip {
				o.Named = "1,3,8,10"
			}
			for _, rewrite := range rewrites {
				if splits(set, rewrite) {
					o = Observation{Verdict: Skip, Named: SubsetOf(rewrite)}
				}
			}
			return o
		}}
		wantHunks(t, w.play(t, NewExplanation(p.options())), Found, c.want...)
		if t.Logf("%d runs", len(w.seen)); len(w.seen) > 25 {
			t.Errorf("hunk %d took %d runs", c.guilty[0], len(w.seen))
		}
	}
}

func TestExplanationGivesItsBestAtMaxRuns(t *testing.T) {
	p := patch{files: []int{20, 20}, guilty: []int{3}}
	for _, jobs := range []int{1, 3} {
		opt := p.options()
		opt.MaxRuns = 4
		w := &world{check: p.check, jobs: jobs}
		c := w.play(t, NewExplanation(opt)).Conclusion
		if x := c.Explanation; c.Ending != Ambiguous || len(w.seen) != 4 || len(x.Hunks) > 20 || p.verdictOf(x.Hunks) != Bad || x.Revert != Good {
			t.Errorf("%d jobs: got %s, %+v after %d runs", jobs, c.Ending, x, len(w.seen))
		}
		wantHunks(t, w.play(t, NewExplanation(p.options())), Found, 3)
	}
}

func TestExplanationRunsAheadAndCancels(t *testing.T) {
	p := patch{files: []int{40}, guilty: []int{0}}
	s := NewExplanation(p.options())
	slots := []Slot{{ID: 1}, {ID: 2}, {ID: 3}, {ID: 4}}
	start := s.Plan(nil, slots).Start
	var names []Subset
	for i := range start {
		slots[i].Running, names = &start[i], append(names, start[i].Hunks)
	}
	if want := []Subset{"", "1-20", "1-30", "1-10"}; !slices.Equal(names, want) {
		t.Fatalf("started %q, want %q", names, want)
	}
	slots[1].Running = nil
	if got := s.Plan([]Observation{{Probe: start[1], Verdict: Bad}}, slots).Cancel; !slices.Equal(got, []int{3}) {
		t.Errorf("cancelled %v, want the slot with 1-30", got)
	}
}

func TestExplanationSeesThroughStaleFiles(t *testing.T) {
	p := patch{files: []int{8, 8}, guilty: []int{11}}
	for _, stale := range []Verdict{Good, Bad} {
		w := &world{leftovers: true, check: func(probe Probe) Observation {
			if !probe.Clean {
				return Observation{Verdict: stale}
			}
			return p.check(probe)
		}}
		wantHunks(t, w.play(t, NewExplanation(p.options())), Found, 11)
	}
}

func TestRevertIsNotJudgedByLeftovers(t *testing.T) {
	for _, found := range []Conclusion{{}, {Rates: &Rates{Rate{0, 60}, Rate{12, 40}}}, {Shift: &Shift{Before: 1, After: 2}}} {
		opt := patch{files: []int{4}}.options()
		opt.Found.Rates, opt.Found.Shift = found.Rates, found.Shift
		// The search has left its worktree warm.
		if first := NewExplanation(opt).Plan(nil, []Slot{{ID: 1, At: Target{Commit: 2}}}).Start[0]; first.Commit != 3 || !first.Clean {
			t.Errorf("the first probe is %+v, want a clean one on the new end", first)
		}
	}
}

func TestOneStrayFailureMisleadsNoExplanation(t *testing.T) {
	for guilty := range 8 {
		for stray := range 12 {
			p := patch{files: []int{4, 4}, guilty: []int{guilty}}
			w := &world{}
			w.check = func(probe Probe) Observation {
				if len(w.seen) == stray {
					return badIf(true)
				}
				return p.check(probe)
			}
			c := w.play(t, NewExplanation(p.options())).Conclusion
			if x := c.Explanation; c.Ending != Unstable && (!slices.Equal(x.Hunks, p.guilty) || x.Revert != Good) {
				t.Errorf("with hunk %d guilty and run %d stray: %+v", guilty, stray, x)
			}
		}
	}
}

func TestExplanationSeesThroughProbesThatCollide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPatch(t)
		p.needs = nil
		collision, fix := rapid.SampledFrom([]Verdict{Bad, Skip}).Draw(t, "collision"), rapid.Bool().Draw(t, "fix")
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "order"), 0))
		w := &world{jobs: 3, order: rng, leftovers: true, check: func(probe Probe) Observation {
			if !probe.Alone && rng.IntN(2) == 0 {
				return Observation{Verdict: collision}
			}
			return badIf((p.check(probe).Verdict == Bad) != fix)
		}}
		opt := p.options()
		opt.FindFix = fix
		plan := w.play(t, NewExplanation(opt))
		wantHunks(t, plan, Found, p.guilty...)
		if got := plan.Conclusion.Explanation.Revert; got != badIf(p.second).Verdict {
			t.Fatalf("the revert is %q", got)
		}
	})
}

func TestExplanationBlamesNoHunkIfTheCheckIgnoresThem(t *testing.T) {
	p := patch{files: []int{2, 2}}
	for _, always := range []Verdict{Good, Bad, Skip} {
		w := &world{leftovers: true, check: func(Probe) Observation { return Observation{Verdict: always} }}
		wantHunks(t, w.play(t, NewExplanation(p.options())), Unstable, 0, 1, 2, 3)
	}
}

func TestExplanationOfAnEmptyCommit(t *testing.T) {
	p := patch{}
	wantHunks(t, (&world{check: p.check}).play(t, NewExplanation(p.options())), Found)
}

func TestExplanationRepeatsNoisyChecks(t *testing.T) {
	for name, c := range map[string]struct {
		check noisyCheck
		found Conclusion
		fix   bool
	}{
		"flaky":        {check: failing(0, 0.3), found: Conclusion{Rates: &Rates{Rate{0, 60}, Rate{12, 40}}}},
		"short search": {check: failing(0, 0.4), found: Conclusion{Rates: &Rates{Rate{0, 16}, Rate{8, 11}}}},
		"always some":  {check: failing(0.1, 0.6), found: Conclusion{Rates: &Rates{Rate{4, 40}, Rate{24, 40}}}},
		"flaky fix":    {check: failing(0.3, 0), found: Conclusion{Rates: &Rates{Rate{12, 40}, Rate{0, 60}}}, fix: true},
		"slower":       {check: measuring(100, 120, 5), found: Conclusion{Shift: &Shift{Before: 100, After: 120}}},
		// The machine is not as fast as it was during the search.
		"busy machine": {check: measuring(150, 130, 5), found: Conclusion{Shift: &Shift{Before: 100, After: 80}}},
		"exact size":   {check: measuring(7, 8, 0), found: Conclusion{Shift: &Shift{Before: 7, After: 8}}},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range 6 {
				p := patch{files: []int{10, 10, 20}, guilty: []int{7 * seed}, second: seed%2 == 0}
				opt := p.options()
				opt.Found.Rates, opt.Found.Shift, opt.FindFix = c.found.Rates, c.found.Shift, c.fix
				rng := rand.New(rand.NewPCG(uint64(seed), 1))
				w := &world{jobs: 1 + seed%3, order: rng, check: func(probe Probe) Observation {
					return c.check(rng, p.check(probe).Verdict == Bad)
				}}
				plan := w.play(t, NewExplanation(opt))
				wantHunks(t, plan, Found, p.guilty...)
				if got := plan.Conclusion.Explanation.Revert; got != badIf(p.second).Verdict {
					t.Errorf("seed %d: the revert is %q", seed, got)
				}
			}
		})
	}
}

func TestSubsetNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := union(rapid.SliceOf(rapid.IntRange(0, 19)).Draw(t, "set"))
		if got, err := set.name().Indexes(20); err != nil || !slices.Equal(got, set) {
			t.Fatalf("%v is named %q, which reads as %v, %v", set, set.name(), got, err)
		}
	})
	for _, s := range []Subset{"0", "21", "3-2", "2,1", "1-3,3", "x", "1-", "-1"} {
		if got, err := s.Indexes(20); err == nil {
			t.Errorf("%q reads as %v", s, got)
		}
	}
}
