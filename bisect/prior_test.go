package bisect

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// suspecting gives three quarters of all weight to some commits of a range.
func suspecting(opt Options, commits ...Commit) Options {
	for _, c := range commits {
		opt.Suspects = append(opt.Suspects, Suspect{Commit: c, Weight: 1 + 3*float64(opt.New)/float64(len(commits))})
	}
	return opt
}

// afterBadEnd is a world in which the new end has been run.
func afterBadEnd(opt Options, check func(Probe) Observation) *world {
	end := Probe{Target: Target{Commit: opt.New}, Purpose: Endpoint, Slot: 1, Clean: true, Alone: true}
	first := check(end)
	first.Probe = end
	return &world{check: check, seen: []Observation{first}}
}

// topics is a mainline of merges, each of three commits that forked a merge earlier.
// It also returns the first commit of each branch.
func topics(merges int) (*Graph, Options, []Commit) {
	g := &Graph{}
	fork := g.Add()
	tip := fork
	var firsts []Commit
	for range merges {
		first := g.Add(fork)
		firsts = append(firsts, first)
		fork = tip
		tip = g.Add(tip, g.Add(g.Add(first)))
	}
	return g, Options{Old: []Commit{1}, New: tip}, firsts
}

func containing(g *Graph, culprit Commit) func(Probe) Observation {
	return func(p Probe) Observation { return badIf(has(g, p.Target, culprit)) }
}

func TestARightSuspectTakesFiveRuns(t *testing.T) {
	straight, onLine := line(1024)
	merged, inMerges, firsts := topics(250)
	endless := onLine
	endless.Old = nil
	for name, tc := range map[string]struct {
		graph   *Graph
		opt     Options
		culprit Commit
	}{
		"early":         {straight, onLine, 10},
		"late":          {straight, onLine, 1000},
		"on a branch":   {merged, inMerges, firsts[90] + 1},
		"no good end":   {straight, endless, 400},
		"after the end": {straight, onLine, 2},
	} {
		opt := suspecting(tc.opt, tc.culprit)
		opt.Confirm = 1
		w := afterBadEnd(opt, containing(tc.graph, tc.culprit))
		wantCulprit(t, w.play(t, New(tc.graph, opt)), tc.culprit)
		if len(w.seen) > 5 {
			t.Errorf("%s: %d runs: %+v", name, len(w.seen), w.seen)
		}
	}
}

func TestAWrongSuspectCostsTwoRuns(t *testing.T) {
	g, plain, _ := topics(250)
	random := rand.New(rand.NewPCG(1, 1))
	pick := func() Commit { return Commit(2 + random.IntN(int(plain.New)-1)) }
	const trials = 100
	extra := 0
	for range trials {
		culprit := pick()
		without := afterBadEnd(plain, containing(g, culprit))
		wantCulprit(t, without.play(t, New(g, plain)), culprit)
		with := afterBadEnd(plain, containing(g, culprit))
		wantCulprit(t, with.play(t, New(g, suspecting(plain, pick()))), culprit)
		extra += len(with.seen) - len(without.seen)
	}
	if extra > 2*trials {
		t.Errorf("%.2f more runs on average", float64(extra)/trials)
	}
}

func TestWeightsThatSayNothingChangeNothing(t *testing.T) {
	g, plain, firsts := topics(50)
	idle := plain
	idle.Suspects = []Suspect{{5, 1}, {6, 0}, {7, math.NaN()}, {1, 50}, {plain.New + 1, 50}, {None, 50}}
	var probed [2][]Target
	for i, opt := range []Options{plain, idle} {
		w := world{check: containing(g, firsts[17])}
		w.play(t, New(g, opt))
		for _, o := range w.seen {
			probed[i] = append(probed[i], o.Target)
		}
	}
	if !slices.Equal(probed[0], probed[1]) {
		t.Errorf("probed %v, want %v", probed[1], probed[0])
	}
}

func TestASuspectThatWasMendedIsNotBlamed(t *testing.T) {
	t.Run("on its own branch", func(t *testing.T) {
		g, opt, firsts := topics(100)
		mended := firsts[30]
		opt = suspecting(opt, mended, mended+2)
		w := afterBadEnd(opt, func(p Probe) Observation {
			return badIf(p.Commit == mended || has(g, p.Target, firsts[70]))
		})
		wantCulprit(t, w.play(t, New(g, opt)), firsts[70])
	})
	for _, tc := range []struct {
		name    string
		seconds float64
		culprit Commit
	}{{"later, with slow runs", 60, 900}, {"later, with quick runs", 0, 200}} {
		t.Run(tc.name, func(t *testing.T) {
			g, opt := line(1024)
			opt = suspecting(opt, 100)
			opt.CrossCheck = true
			w := afterBadEnd(opt, func(p Probe) Observation {
				o := badIf(p.Commit >= 100 && p.Commit < 110 || p.Commit >= tc.culprit)
				o.CheckCost = tc.seconds
				return o
			})
			wantCulprit(t, w.play(t, New(g, opt)), tc.culprit)
		})
	}
}

func TestASuspectFromBeforeTheFeatureDoesNotHideTheGoodCommits(t *testing.T) {
	g, opt := line(1024)
	opt.Old = nil
	opt = suspecting(opt, 300)
	w := afterBadEnd(opt, func(p Probe) Observation { return badIf(p.Commit < 500 || p.Commit >= 1000) })
	wantCulprit(t, w.play(t, New(g, opt)), 1000)
}

func TestAnyCulpritIsFoundWhateverIsSuspected(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPuzzle(t)
		culprit := rapid.SampledFrom(p.candidates).Draw(t, "culprit")
		for _, c := range rapid.SliceOf(rapid.SampledFrom(p.candidates)).Draw(t, "suspects") {
			p.opt.Suspects = append(p.opt.Suspects, Suspect{c, math.Exp(rapid.Float64Range(0, 25).Draw(t, "weight"))})
		}
		p.opt.FindFix = rapid.Bool().Draw(t, "fix")
		p.opt.Trusted = rapid.Bool().Draw(t, "trusted")
		p.opt.CrossCheck = rapid.Bool().Draw(t, "cross-check")
		oldCodeFails := !p.opt.Trusted && rapid.Bool().Draw(t, "old code fails")
		var skipped []Commit
		if !p.opt.Trusted && !oldCodeFails {
			skipped = rapid.SliceOfN(rapid.SampledFrom(p.candidates), 0, 2).Draw(t, "skipped")
		}
		p.check = func(probe Probe) Observation {
			if slices.Contains(skipped, probe.Commit) {
				return Observation{Verdict: Skip}
			}
			isNew := has(p.graph, probe.Target, culprit) || oldCodeFails && !has(p.graph, probe.Target, p.opt.Old[0])
			return badIf(isNew != p.opt.FindFix)
		}
		plan := p.play(t, New(p.graph, p.opt))
		if c := plan.Conclusion; len(skipped) == 0 || c == nil || c.Ending != Ambiguous {
			wantCulprit(t, plan, culprit)
		}
	})
}

func TestSuspectsSteerTheStatisticalSearches(t *testing.T) {
	g, plain := line(1024)
	for name, kind := range map[string]Options{"flaky": {Flaky: true}, "metric": {Metric: true}} {
		kind.Old = plain.Old
		kind.New = plain.New
		runsFor := func(opt Options) (total int) {
			for seed := range uint64(5) {
				random := rand.New(rand.NewPCG(seed, 1))
				w := world{check: func(p Probe) Observation {
					if kind.Flaky {
						return badIf(p.Commit >= 700 && random.IntN(4) > 0)
					}
					value := 100 + random.NormFloat64()
					if p.Commit >= 700 {
						value += 10
					}
					return Observation{Verdict: Good, Value: value}
				}}
				wantCulprit(t, w.play(t, New(g, opt)), 700)
				total += len(w.seen)
			}
			return total
		}
		if right, none := runsFor(suspecting(kind, 700)), runsFor(kind); right >= none {
			t.Errorf("%s: %d runs with a right suspect, %d without", name, right, none)
		}
		runsFor(suspecting(kind, 701))
	}
}
