package bisect

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A noisyCheck makes up one run of code that has the change, or lacks it.
type noisyCheck func(rng *rand.Rand, changed bool) Observation

func failing(before, after float64) noisyCheck {
	return func(rng *rand.Rand, changed bool) Observation {
		if changed {
			return badIf(rng.Float64() < after)
		}
		return badIf(rng.Float64() < before)
	}
}

func measuring(before, after, noise float64) noisyCheck {
	return func(rng *rand.Rand, changed bool) Observation {
		if changed {
			return measured(after + noise*rng.NormFloat64())
		}
		return measured(before + noise*rng.NormFloat64())
	}
}

func measured(v float64) Observation { return Observation{Verdict: Good, Value: v} }

// A kind is one of the statistical searches, with a check for it.
type kind struct {
	metric bool
	noisy  noisyCheck
	// broken is a run of code that is off for reasons of its own.
	broken Observation
}

// bothKinds runs a test for each search. The confidence is so high that a wrong
// answer is a bug and not bad luck.
func bothKinds(t *testing.T, test func(*testing.T, kind)) {
	t.Run("flaky", func(t *testing.T) { test(t, kind{false, failing(0, 0.7), badIf(true)}) })
	t.Run("metric", func(t *testing.T) { test(t, kind{true, measuring(100, 120, 2), measured(40)}) })
}

func (k kind) strategy(g *Graph, opt Options) Strategy {
	opt.Flaky, opt.Metric, opt.Confidence = true, k.metric, 0.9999
	return New(g, opt)
}

// world returns one in which culprit makes the change.
func (k kind) world(g *Graph, culprit Commit) *world {
	rng := rand.New(rand.NewPCG(uint64(culprit), 0))
	return &world{check: func(p Probe) Observation { return k.noisy(rng, has(g, p.Target, culprit)) }}
}

// except gives some probes a fixed result.
func (w *world) except(o Observation, when func(Probe) bool) *world {
	check := w.check
	w.check = func(p Probe) Observation {
		if when(p) {
			return o
		}
		return check(p)
	}
	return w
}

func (w *world) skipping(from, to Commit) *world {
	return w.except(Observation{Verdict: Skip}, func(p Probe) bool { return from <= p.Commit && p.Commit <= to })
}

// wantEnding plays the search and checks what every conclusion must meet.
func (w *world) wantEnding(t tester, s Strategy, want Ending) *Conclusion {
	t.Helper()
	c := w.play(t, s).Conclusion
	if c == nil || c.Ending != want || !(c.Confidence >= 0 && c.Confidence < 1) {
		t.Fatalf("got %+v after %d runs, want %s", c, len(w.seen), want)
	}
	if s := c.Shift; s != nil && (math.IsNaN(s.Before+s.After+s.Start+s.End) || !(s.Low <= s.High)) {
		t.Fatalf("got the shift %+v", s)
	}
	return c
}

func (w *world) wantCulprit(t tester, s Strategy, want Commit) *Conclusion {
	t.Helper()
	c := w.wantEnding(t, s, Found)
	if c.Culprit.Commit != want || c.Confidence < 0.99 {
		t.Fatalf("got %+v after %d runs, want commit %d", c, len(w.seen), want)
	}
	if seen := gather(w.seen).here; !seen[c.Parent].has(Good) && !seen[c.Parent].has(Bad) || len(seen[c.Culprit]) == 0 {
		t.Fatalf("%+v has no proof", c)
	}
	return c
}

func (w *world) wantAtMost(t tester, runs int) {
	t.Helper()
	if len(w.seen) > runs {
		t.Fatalf("took %d runs, want at most %d", len(w.seen), runs)
	}
}

func commitRange(from, to Commit) (commits []Commit) {
	for c := from; c <= to; c++ {
		commits = append(commits, c)
	}
	return commits
}

func TestStatisticalFindsEveryPlace(t *testing.T) {
	bothKinds(t, func(t *testing.T, k kind) {
		for _, n := range []int{1, 2, 5} {
			g, opt := line(n)
			for culprit := Commit(2); culprit <= opt.New; culprit++ {
				c := k.world(g, culprit).wantCulprit(t, k.strategy(g, opt), culprit)
				if c.Parent.Commit != culprit-1 {
					t.Errorf("the parent of %d is %+v", culprit, c.Parent)
				}
			}
		}
		// A change next to an end of a long history looks most like none.
		g, opt := line(5000)
		for _, culprit := range []Commit{2, opt.New} {
			rng := rand.New(rand.NewPCG(1, 0))
			w := &world{check: func(p Probe) Observation { return k.noisy(rng, p.Commit >= culprit) }}
			w.wantCulprit(t, k.strategy(g, opt), culprit)
		}
	})
}

func TestStatisticalSkips(t *testing.T) {
	g, opt := line(200)
	bothKinds(t, func(t *testing.T, k kind) {
		for _, skipped := range [][2]Commit{{1, 1}, {201, 201}, {101, 101}, {60, 139}, {1, 130}, {143, 201}} {
			w := k.world(g, 141).skipping(skipped[0], skipped[1])
			w.wantCulprit(t, k.strategy(g, opt), 141)
			w.wantAtMost(t, 120)
		}
		for _, test := range []struct{ from, to, first, last Commit }{
			{141, 141, 141, 142}, {140, 140, 140, 141}, {100, 170, 100, 171}, {1, 150, 2, 151}, {120, 201, 120, 201}, {2, 200, 2, 201},
		} {
			w := k.world(g, 141).skipping(test.from, test.to)
			c := w.wantEnding(t, New(g, Options{Old: opt.Old, New: opt.New, Flaky: true, Metric: k.metric}), Ambiguous)
			if !slices.Equal(c.Suspects, commitRange(test.first, test.last)) {
				t.Errorf("%+v: got the suspects %v", test, c.Suspects)
			}
			w.wantAtMost(t, 500)
		}

		w := k.world(g, 141).skipping(1, 201)
		if c := w.wantEnding(t, k.strategy(g, opt), Ambiguous); len(c.Suspects) != 200 || !c.Untried {
			t.Errorf("got %+v when all is skipped", c)
		}
		w.wantAtMost(t, hopelessSkips)

		rng := rand.New(rand.NewPCG(1, 0))
		for culprit := Commit(20); culprit < 200; culprit += 40 {
			w := k.world(g, culprit).except(Observation{Verdict: Skip}, func(Probe) bool { return rng.IntN(5) == 0 })
			w.wantCulprit(t, k.strategy(g, opt), culprit)
		}
	})
}

func TestThoroughStatisticalSearchFindsAnIsland(t *testing.T) {
	g, opt := line(100)
	opt.Thorough = true
	bothKinds(t, func(t *testing.T, k kind) {
		k.world(g, 42).skipping(10, 40).skipping(43, 95).wantCulprit(t, k.strategy(g, opt), 42)
	})
}

// forked returns a history in which two branches of ten commits are merged. The
// old one forked before the good end.
func forked() (g *Graph, opt Options, old, young []Commit) {
	g = &Graph{}
	grow := func(tip Commit, n int) (commits []Commit) {
		for range n {
			tip = g.Add(tip)
			commits = append(commits, tip)
		}
		return commits
	}
	root := g.Add()
	good := g.Add(root)
	main := grow(good, 5)
	old, young = grow(root, 10), grow(main[1], 10)
	tip := grow(g.Add(grow(g.Add(main[4], old[9]), 3)[2], young[9]), 3)[2]
	return g, Options{Old: []Commit{good}, New: tip}, old, young
}

func TestStatisticalMerges(t *testing.T) {
	g, opt, old, young := forked()
	lacksGood := func(p Probe) bool { return !has(g, p.Target, opt.Old[0]) }
	bothKinds(t, func(t *testing.T, k kind) {
		for culprit := opt.Old[0] + 1; culprit <= opt.New; culprit++ {
			k.world(g, culprit).except(k.broken, lacksGood).wantCulprit(t, k.strategy(g, opt), culprit)
		}

		conflict := func(p Probe) bool { return p.Onto != None }
		k.world(g, old[4]).except(Observation{Verdict: Skip}, conflict).wantCulprit(t, k.strategy(g, opt), old[4])

		brokenFork := func(p Probe) bool { return p.Onto == None && (p.Commit == 4 || slices.Contains(young, p.Commit)) }
		rng := rand.New(rand.NewPCG(1, 0))
		w := &world{check: func(p Probe) Observation {
			return k.noisy(rng, p.Commit != 4 && brokenFork(p) || has(g, p.Target, young[6]))
		}}
		if c := w.play(t, k.strategy(g, opt)).Conclusion; c.Ending != Found || !slices.Contains(young, c.Culprit.Commit) {
			t.Errorf("got %+v, want a commit of the branch", c)
		}

		firstParent := opt
		firstParent.FirstParent = true
		k.world(g, young[4]).wantCulprit(t, k.strategy(g, firstParent), g.MergedBy(young[4], opt.New)[0])
	})
}

func TestFlakyBlamesNoBranchThatAlwaysFailed(t *testing.T) {
	g, opt, old, _ := forked()
	k := kind{noisy: failing(0, 0.5)}
	w := k.world(g, old[4]).
		except(badIf(true), func(p Probe) bool { return !has(g, p.Target, opt.Old[0]) }).
		except(Observation{Verdict: Skip}, func(p Probe) bool { return p.Onto != None })
	if c := w.wantEnding(t, k.strategy(g, opt), Ambiguous); !slices.Contains(c.Suspects, old[4]) {
		t.Errorf("got the suspects %v", c.Suspects)
	}
}

// drawRange draws a history with two ends, and lists the commits between them.
func drawRange(t *rapid.T) (g *Graph, good, tip Commit, candidates []Commit) {
	g = &Graph{}
	tip = g.Add()
	for range rapid.IntRange(2, 12).Draw(t, "commits") {
		parents := rapid.SliceOfNDistinct(rapid.Int32Range(1, int32(tip)), 1, min(3, int(tip)), rapid.ID).Draw(t, "parents")
		var links []Commit
		for _, p := range parents {
			links = append(links, tip+1-Commit(p))
		}
		tip = g.Add(links...)
	}
	ancestors := slices.DeleteFunc(commitRange(1, tip), func(c Commit) bool { return !has(g, Target{Commit: tip}, c) })
	good = rapid.SampledFrom(ancestors[:len(ancestors)-1]).Draw(t, "good")
	candidates = slices.DeleteFunc(ancestors, func(c Commit) bool { return has(g, Target{Commit: good}, c) })
	return g, good, tip, candidates
}

func TestStatisticalOnRandomHistories(t *testing.T) {
	bothKinds(t, func(t *testing.T, k kind) {
		// Without noise no draw is unlucky, so every wrong answer is a bug.
		if k.noisy = failing(0, 1); k.metric {
			k.noisy = measuring(5, 3, 0)
		}
		rapid.Check(t, func(t *rapid.T) {
			g, good, tip, candidates := drawRange(t)
			culprit := rapid.SampledFrom(candidates).Draw(t, "culprit")

			w := k.world(g, culprit).except(k.broken, func(p Probe) bool { return !has(g, p.Target, good) })
			w.jobs, w.order = rapid.IntRange(1, 4).Draw(t, "jobs"), rand.New(rand.NewPCG(uint64(tip), 0))
			w.wantCulprit(t, New(g, Options{Old: []Commit{good}, New: tip, Flaky: true, Metric: k.metric}), culprit)
		})
	})
}

func TestStatisticalEndsSoundlyWhateverTheCheckDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, good, tip, candidates := drawRange(t)
		opt := Options{New: tip, Flaky: true, MaxRuns: 30, Confidence: rapid.SampledFrom([]float64{0.3, 0.9, 1}).Draw(t, "confidence")}
		for _, flag := range []*bool{&opt.Metric, &opt.FindFix, &opt.FirstParent, &opt.Trusted, &opt.Thorough} {
			*flag = rapid.Bool().Draw(t, "option")
		}
		if rapid.Bool().Draw(t, "old end") {
			opt.Old = []Commit{good}
		} else {
			candidates = commitRange(2, tip)
		}
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		levels := map[Target]int{}
		w := &world{jobs: 1 + rng.IntN(3), order: rng, check: func(p Probe) Observation {
			if _, ok := levels[p.Target]; !ok || rng.IntN(10) == 0 {
				levels[p.Target] = rng.IntN(5)
			}
			switch level := levels[p.Target]; {
			case level == 0:
				return Observation{Verdict: Skip}
			case opt.Metric:
				return measured(math.Pow(-10, float64(level)))
			default:
				return badIf(level > 2)
			}
		}}
		ending := w.play(t, New(g, opt)).Conclusion.Ending
		c := w.wantEnding(t, New(g, opt), ending)
		w.wantAtMost(t, opt.MaxRuns)

		named, seen := c.Suspects, gather(w.seen).here
		if ending == Found {
			named = []Commit{c.Culprit.Commit}
			onCulprit, onParent := Bad, Good
			if opt.Metric {
				onCulprit = Good
			} else if opt.FindFix {
				onCulprit, onParent = Good, Bad
			}
			if !seen[c.Culprit].has(onCulprit) || !seen[c.Parent].has(onParent) || c.Confidence < min(opt.Confidence, 0.999) {
				t.Fatalf("%+v has no proof", c)
			}
		}
		if ending == Ambiguous && len(named) == 0 || slices.ContainsFunc(named, func(c Commit) bool { return !slices.Contains(candidates, c) }) {
			t.Fatalf("%+v does not name some of %v", c, candidates)
		}
	})
}

func TestStatisticalWithoutOldEnd(t *testing.T) {
	g, opt := line(100)
	opt.Old = nil
	bothKinds(t, func(t *testing.T, k kind) {
		for _, culprit := range []Commit{2, 95} {
			k.world(g, culprit).wantCulprit(t, k.strategy(g, opt), culprit)
		}
		// What the check does in ancient history does not matter.
		k.world(g, 60).except(k.broken, func(p Probe) bool { return p.Commit < 30 }).wantCulprit(t, k.strategy(g, opt), 60)
		k.world(g, 1).wantEnding(t, New(g, Options{New: opt.New, Flaky: true, Metric: k.metric}), NoChange)
		k.world(g, 1).wantEnding(t, k.strategy(g, Options{New: 1}), NoGoodCommit)
	})
}

func TestStatisticalHints(t *testing.T) {
	g, opt := line(4000)
	hinted := opt
	hinted.Suspects = []Suspect{{700, 6000}, {2900, 6000}}
	bothKinds(t, func(t *testing.T, k kind) {
		plain, helped := k.world(g, 2900), k.world(g, 2900)
		plain.wantCulprit(t, k.strategy(g, opt), 2900)
		helped.wantCulprit(t, k.strategy(g, hinted), 2900)
		helped.wantAtMost(t, len(plain.seen)-1)
		k.world(g, 1234).wantCulprit(t, k.strategy(g, hinted), 1234)
	})
}

func TestStatisticalStopsAtMaxRuns(t *testing.T) {
	g, opt := line(1000)
	opt.MaxRuns = 12
	bothKinds(t, func(t *testing.T, k kind) {
		w := k.world(g, 400)
		w.jobs = 5
		c := w.wantEnding(t, k.strategy(g, opt), Ambiguous)
		if len(w.seen) != 12 || !slices.IsSorted(c.Suspects) || !slices.Contains(c.Suspects, 400) {
			t.Errorf("got the suspects %v after %d runs", c.Suspects, len(w.seen))
		}
	})
}

func TestStatisticalPlanDependsOnObservationsAlone(t *testing.T) {
	g, opt, old, _ := forked()
	bothKinds(t, func(t *testing.T, k kind) {
		w, used := k.world(g, old[3]), k.strategy(g, opt)
		w.wantCulprit(t, used, old[3])
		rng := rand.New(rand.NewPCG(1, 0))
		for n := range len(w.seen) + 1 {
			seen := slices.Clone(w.seen[:n])
			want := used.Plan(seen, []Slot{{ID: 1}, {ID: 2}})
			seen = append(seen, Observation{Probe: Probe{Target: Target{Commit: opt.Old[0]}, Place: 1}, Verdict: Bad})
			rng.Shuffle(len(seen), func(i, j int) { seen[i], seen[j] = seen[j], seen[i] })
			if got := k.strategy(g, opt).Plan(seen, []Slot{{ID: 1}, {ID: 2}}); !reflect.DeepEqual(got, want) {
				t.Fatalf("after %d runs got %+v, want %+v", n, got, want)
			}
			if report := used.Plan(seen, nil); len(report.Start) > 0 || report.Remaining != want.Remaining || report.Candidates != 33 {
				t.Fatalf("after %d runs the report is %+v", n, report)
			}
		}
	})
}

func BenchmarkStatisticalPlan(b *testing.B) {
	g, opt := line(100_000)
	for name, k := range map[string]kind{"flaky": {noisy: failing(0.2, 0.45)}, "metric": {metric: true, noisy: measuring(100, 103, 5)}} {
		rng := rand.New(rand.NewPCG(1, 0))
		s := k.strategy(g, opt)
		w := &world{check: func(p Probe) Observation { return k.noisy(rng, p.Commit >= 61_803) }}
		w.play(b, s)
		seen := w.seen[:len(w.seen)-1]
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Plan(seen, []Slot{{ID: 1}, {ID: 2}, {ID: 3}, {ID: 4}})
			}
			b.ReportMetric(float64(len(seen)), "observations")
		})
	}
}
