package bisect

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// TestMain seeds the property tests. -rapid.seed and -rapid.checks override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A puzzle is a random history with nested and octopus merges, extra roots and
// branches from before the good end.
type puzzle struct {
	graph      *Graph
	opt        Options
	candidates []Commit
	world
}

func drawPuzzle(t *rapid.T) *puzzle {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "shape"), 0))
	g := &Graph{}
	tip := g.Add()
	for range rapid.IntRange(1, 60).Draw(t, "commits") {
		var parents []Commit
		for range []int{0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3}[random.IntN(13)] {
			if p := tip - Commit(random.IntN(min(int(tip), 5))); !slices.Contains(parents, p) {
				parents = append(parents, p)
			}
		}
		tip = g.Add(parents...)
	}
	tip = g.Add(tip)
	var older []Commit
	for c := Commit(1); c < tip; c++ {
		if has(g, Target{Commit: tip}, c) {
			older = append(older, c)
		}
	}
	good := older[random.IntN((len(older)+1)/2)]
	p := &puzzle{graph: g, opt: Options{Old: []Commit{good}, New: tip, Confirm: rapid.IntRange(0, 2).Draw(t, "confirm")}}
	p.candidates = slices.DeleteFunc(append(older, tip), func(c Commit) bool { return has(g, Target{Commit: good}, c) })
	p.world = world{jobs: rapid.IntRange(1, 5).Draw(t, "jobs"), order: random, leftovers: true}
	return p
}

func TestAnyCulpritIsFound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPuzzle(t)
		culprit := rapid.SampledFrom(p.candidates).Draw(t, "culprit")
		p.opt.FindFix, p.opt.Trusted = rapid.Bool().Draw(t, "fix"), rapid.Bool().Draw(t, "trusted")
		p.check = func(probe Probe) Observation { return badIf(has(p.graph, probe.Target, culprit) != p.opt.FindFix) }
		wantCulprit(t, p.play(t, New(p.graph, p.opt)), culprit)
	})
}

func TestCodeFromBeforeTheGoodEndMayFail(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPuzzle(t)
		culprit := rapid.SampledFrom(p.candidates).Draw(t, "culprit")
		p.check = func(probe Probe) Observation {
			return badIf(has(p.graph, probe.Target, culprit) || !has(p.graph, probe.Target, p.opt.Old[0]))
		}
		wantCulprit(t, p.play(t, New(p.graph, p.opt)), culprit)
	})
}

func TestSkipsNeverHideOrMisnameTheCulprit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPuzzle(t)
		culprit := rapid.SampledFrom(p.candidates).Draw(t, "culprit")
		skipped := rapid.SliceOf(rapid.Int32Range(1, int32(p.opt.New))).Draw(t, "skipped")
		p.opt.Thorough = rapid.Bool().Draw(t, "thorough")
		p.opt.Trusted = rapid.Bool().Draw(t, "trusted")
		p.check = func(probe Probe) Observation {
			if slices.Contains(skipped, int32(probe.Commit)) {
				return Observation{Verdict: Skip}
			}
			return badIf(has(p.graph, probe.Target, culprit))
		}
		plan := p.play(t, New(p.graph, p.opt))
		c := plan.Conclusion
		if c == nil || c.Ending != Ambiguous {
			wantCulprit(t, plan, culprit)
			e := gather(p.seen)
			if !p.opt.Trusted && (e.verdict(c.Culprit) != Bad || e.verdict(c.Parent) != Good) {
				t.Fatalf("no proof for %+v", c)
			}
		} else if !slices.Contains(c.Suspects, culprit) || !slices.IsSorted(c.Suspects) {
			t.Fatalf("suspects %v, want %d among them, in order", c.Suspects, culprit)
		}

		p.order.Shuffle(len(p.seen), func(i, j int) { p.seen[i], p.seen[j] = p.seen[j], p.seen[i] })
		if diff := cmp.Diff(c, New(p.graph, p.opt).Plan(p.seen, nil).Conclusion); diff != "" {
			t.Fatalf("the order of observations changes the conclusion:\n%s", diff)
		}
	})
}

func TestFirstParentNamesTheMainlineCommit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPuzzle(t)
		culprit := rapid.SampledFrom(p.candidates).Draw(t, "culprit")
		want := append(p.graph.MergedBy(culprit, p.opt.New), culprit)[0]
		if p.graph.firstParent(want) == None {
			t.Skip("a root has no parent to prove it with")
		}
		p.opt.FirstParent = true
		p.check = func(probe Probe) Observation { return badIf(has(p.graph, probe.Target, culprit)) }
		wantCulprit(t, p.play(t, New(p.graph, p.opt)), want)
	})
}

func TestAClashIsTwoCommitsThatFailTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPuzzle(t)
		a, b := rapid.SampledFrom(p.candidates).Draw(t, "a"), rapid.SampledFrom(p.candidates).Draw(t, "b")
		fails := func(at Target) bool { return has(p.graph, at, a) && has(p.graph, at, b) }
		p.check = func(probe Probe) Observation { return badIf(fails(probe.Target)) }
		c := p.play(t, New(p.graph, p.opt)).Conclusion
		if c.Ending != Found || !fails(c.Culprit) || fails(c.Parent) {
			t.Fatalf("no proof for %+v", c)
		}
		if c.Clash != nil && !slices.Equal(slices.Sorted(slices.Values(c.Clash)), []Commit{min(a, b), max(a, b)}) {
			t.Fatalf("clash %v, want %d and %d", c.Clash, a, b)
		}
	})
}
