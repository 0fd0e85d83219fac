package bisect

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// In the matrix, commit 25 of 33 is the culprit, or hunk 12 of 16, counted from 0.
const matrixCulprit, matrixDecoy = 25, 12

// A subject is a strategy, with a sound check for it.
type subject struct {
	strategy func(Options) Strategy
	// changed says whether a target has the true change, and pastDecoy whether it has
	// an innocent one from before that.
	changed, pastDecoy func(Target) bool
	run                noisyCheck
	// disturbed is a run that looks changed whatever the code, and broken one that does not pass.
	disturbed, broken Observation
	isRight           func(*Conclusion) bool
}

func searchSubject(kind Options, run noisyCheck, disturbed, broken Observation) subject {
	return subject{
		strategy: func(opt Options) Strategy {
			g, ends := line(32)
			opt.Old = ends.Old
			opt.New = ends.New
			opt.Flaky = opt.Flaky || kind.Flaky
			opt.Metric = kind.Metric
			return New(g, opt)
		},
		changed:   func(t Target) bool { return t.Commit >= matrixCulprit },
		pastDecoy: func(t Target) bool { return t.Commit >= matrixDecoy },
		run:       run, disturbed: disturbed, broken: broken,
		isRight: func(c *Conclusion) bool { return c.Ending == Found && c.Culprit.Commit == matrixCulprit },
	}
}

func explainSubject() subject {
	p := patch{files: []int{8, 8}, guilty: []int{12}}
	hasHunk := func(h int) func(Target) bool {
		return func(t Target) bool {
			set, _ := t.Hunks.Indexes(p.size())
			return slices.Contains(set, h)
		}
	}
	return subject{
		strategy: func(opt Options) Strategy {
			x := p.options()
			opt.New = x.New
			x.Options = opt
			return NewExplanation(x)
		},
		changed: hasHunk(12), pastDecoy: hasHunk(3),
		run: failing(0, 1), disturbed: badIf(true), broken: badIf(true),
		isRight: func(c *Conclusion) bool { return c.Ending == Found && slices.Equal(c.Explanation.Hunks, p.guilty) },
	}
}

var subjects = map[string]subject{
	"exact":   searchSubject(Options{}, failing(0, 1), badIf(true), badIf(true)),
	"flaky":   searchSubject(Options{Flaky: true}, failing(0, 0.6), badIf(true), badIf(true)),
	"metric":  searchSubject(Options{Metric: true}, measuring(100, 120, 2), measured(200), Observation{Verdict: Skip}),
	"explain": explainSubject(),
}

// A troubled world has a factor at work, and a caller that applies the remedies.
type troubled struct {
	world
	opt     Options
	applied []Remedy
	// made counts the runs, those that were dropped too.
	made int
	// only is the machine that is left after a remedy, if any.
	only int
	// foreign holds the slots with files from another target than the one in built.
	foreign map[int]bool
	built   map[int]Target
}

func (w *troubled) useOnly(slot int) {
	w.jobs = 1
	w.opt.ManyMachines = false
	w.only = slot
}

func (w *troubled) has(r Remedy) bool { return slices.Contains(w.applied, r) }

// follow plays a search to its conclusion.
func (w *troubled) follow(t *testing.T, s subject) *Conclusion {
	t.Helper()
	for range 6 {
		plan := w.play(t, s.strategy(w.opt))
		if plan.Conclusion != nil {
			return plan.Conclusion
		}
		w.applied = append(w.applied, plan.Remedy)
		if plan.Remedy != Pause {
			w.opt.InForce = append(w.opt.InForce, plan.Remedy)
		}
		keep := func(Observation) bool { return true }
		switch plan.Remedy {
		case RunClean:
			w.leftovers = false
			keep = func(o Observation) bool { return o.Clean }
		case RunAlone:
			w.useOnly(plan.SoundSlot)
			keep = func(o Observation) bool { return o.Alone }
		case RunOnOneMachine:
			w.useOnly(plan.SoundSlot)
			keep = func(o Observation) bool { return o.Slot == plan.SoundSlot }
		case RunElsewhere:
			w.opt.Places = 0
			keep = func(Observation) bool { return false }
		case RunFlaky:
			w.opt.Flaky = true
		case Pause:
			keep = func(o Observation) bool { return o.Serial <= plan.LastPass }
		default:
		}
		w.seen = runs(w.seen).where(keep)
		for i := range w.seen {
			w.seen[i].Serial = i
		}
	}
	t.Fatalf("no end after the remedies %v", w.applied)
	return nil
}

// A hazard is a factor that spoils some runs of a subject.
type hazard struct {
	jobs      int
	leftovers bool
	machines  bool
	remedy    Remedy
	// spoils returns what a probe gives instead, or nil.
	spoils func(w *troubled, s subject, p Probe) *Observation
}

func when(condition bool, o Observation) *Observation {
	if !condition {
		return nil
	}
	return &o
}

var skipped = Observation{Verdict: Skip}

var hazards = map[string]hazard{
	"leftovers mimic the change": {leftovers: true, remedy: RunClean, spoils: func(w *troubled, s subject, p Probe) *Observation {
		return when(w.foreign[p.Slot] && s.pastDecoy(p.Target), s.disturbed)
	}},
	"leftovers break the build": {leftovers: true, remedy: RunClean, spoils: func(_ *troubled, _ subject, p Probe) *Observation {
		return when(!p.Clean, skipped)
	}},
	"neighbours mimic the change": {jobs: 3, remedy: RunAlone, spoils: func(_ *troubled, s subject, p Probe) *Observation {
		return when(!p.Alone && s.pastDecoy(p.Target), s.disturbed)
	}},
	"neighbours break the build": {jobs: 3, remedy: RunAlone, spoils: func(_ *troubled, _ subject, p Probe) *Observation {
		return when(!p.Alone, skipped)
	}},
	"the place fails the check": {remedy: RunElsewhere, spoils: func(w *troubled, s subject, p Probe) *Observation {
		return when(p.Place == 0 && !w.has(RunElsewhere), s.broken)
	}},
	"the place breaks the build": {remedy: RunElsewhere, spoils: func(w *troubled, _ subject, p Probe) *Observation {
		return when(p.Place == 0 && !w.has(RunElsewhere), skipped)
	}},
	"one machine mimics the change": {jobs: 2, machines: true, spoils: func(w *troubled, s subject, p Probe) *Observation {
		// For a metric it is slower, but still shows the change.
		o := s.disturbed
		if s.changed(p.Target) {
			o.Value *= 1.2
		}
		return when(cmp.Or(w.only, p.Slot) == 2, o)
	}},
	"an outage fails the check": {remedy: Pause, spoils: func(w *troubled, s subject, _ Probe) *Observation {
		return when(w.made > 4 && !w.has(Pause), s.broken)
	}},
	"an outage breaks the build": {remedy: Pause, spoils: func(w *troubled, _ subject, _ Probe) *Observation {
		return when(w.made > 4 && !w.has(Pause), skipped)
	}},
}

func (h hazard) world(s subject, seed uint64) *troubled {
	rng := rand.New(rand.NewPCG(seed, 0))
	w := &troubled{opt: Options{Confirm: 1, Places: 1, CanPause: true, ManyMachines: h.machines, Confidence: 0.9999}}
	w.opt.MaxRuns = 300
	w.foreign = map[int]bool{}
	w.built = map[int]Target{}
	w.world = world{jobs: h.jobs, leftovers: h.leftovers, order: rng, check: func(p Probe) Observation {
		w.made++
		w.foreign[p.Slot] = !p.Clean && (w.foreign[p.Slot] || w.built[p.Slot] != p.Target)
		w.built[p.Slot] = p.Target
		if o := h.spoils(w, s, p); o != nil {
			return *o
		}
		return s.run(rng, s.changed(p.Target))
	}}
	return w
}

func TestEveryFactorWithEveryStrategy(t *testing.T) {
	for strategy, s := range subjects {
		for name, h := range hazards {
			t.Run(strategy+"/"+name, func(t *testing.T) {
				for seed := range uint64(4) {
					w := h.world(s, seed)
					c := w.follow(t, s)
					got := fmt.Sprintf("seed %d: %+v after %d runs and the remedies %v", seed, c, w.made, w.applied)
					switch {
					case strategy == "explain" && h.remedy == RunElsewhere:
						// The search has chosen the place, so an explanation only declines.
						if c.Ending != Unstable {
							t.Error(got)
						}
					case !s.isRight(c):
						t.Error(got)
					case h.remedy != 0 && (strategy != "explain" || h.remedy == Pause) && !slices.Equal(w.applied, []Remedy{h.remedy}):
						t.Error(got)
					}
				}
			})
		}
	}
}

func TestNoRemedyWithoutCause(t *testing.T) {
	harmless := hazard{jobs: 3, leftovers: true, machines: true, spoils: func(*troubled, subject, Probe) *Observation { return nil }}
	for strategy, s := range subjects {
		for seed := range uint64(6) {
			w := harmless.world(s, seed)
			if c := w.follow(t, s); !s.isRight(c) || len(w.applied) > 0 {
				t.Errorf("%s, seed %d: %+v after the remedies %v", strategy, seed, c, w.applied)
			}
		}
	}
}

func TestNewRemediesAreOnlyGivenOnRequest(t *testing.T) {
	for _, name := range []string{"an outage fails the check", "one machine mimics the change"} {
		for strategy, s := range subjects {
			w := hazards[name].world(s, 1)
			if plan := w.play(t, s.strategy(Options{Confirm: 1, MaxRuns: 100})); plan.Remedy > LoadHistory {
				t.Errorf("%s, %s: got remedy %d", strategy, name, plan.Remedy)
			}
		}
	}
}

func TestARemedyInForceEndsTheSearch(t *testing.T) {
	s := subjects["exact"]
	w := hazards["leftovers mimic the change"].world(s, 1)
	w.opt.InForce = []Remedy{RunClean}
	if c := w.follow(t, s); c.Ending != Unstable || len(w.applied) > 0 {
		t.Errorf("got %+v after the remedies %v", c, w.applied)
	}
}

func TestOneFailedBuildHidesNothing(t *testing.T) {
	g, opt := line(64)
	opt.Confirm = 1
	for _, leftovers := range []bool{false, true} {
		for _, unlucky := range []Commit{41, 42} {
			// Each of the commit's runs may be the one: that of the search, or of the proof.
			for failsAt := range 2 {
				w := &world{leftovers: leftovers, check: from(42)}
				w.except(skipped, func(p Probe) bool {
					return p.Commit == unlucky && len(runs(w.seen).of(p.Target)) == failsAt
				})
				wantCulprit(t, w.play(t, New(g, opt)), 42)
			}
		}
	}
}
