package bisect

import "slices"

// Options describe a search.
type Options struct {
	// Old holds the ends from before the change. If there are none, recent commits are
	// taken to be likelier than old ones.
	// Where an end is no ancestor of New, give
	// its merge bases too.
	Old []Commit
	// New is the end from after the change.
	New Commit
	// FindFix says that the old ends fail and the new one passes.
	FindFix bool
	// FirstParent keeps the search out of merged branches.
	FirstParent bool
	// Releases are the commits that were published. They are the likeliest to build, so a
	// search for an old end prefers them.
	Releases []Commit
	// Suspects are a prior: every other commit weighs 1. If they add three times as
	// much weight as there are commits, a wrong guess costs about two probes.
	Suspects []Suspect
	// CrossCheck spends runs on making sure that a failure which suspects led to was
	// not mended later, before the one of the new end began.
	CrossCheck bool

	// Confirm is how often an exact search repeats its proof. At 0, a statistical one
	// also does without controlled runs in its own.
	Confirm int
	// GrowProof gives the proof enough runs to catch a flaky check, and more while the costs
	// of the observations show those to be nearly free. An end that passes and should not
	// is repeated while that is nearly free.
	GrowProof bool
	// Trusted takes the ends, and all that is older than a good commit, at their
	// word. It suits a search by hand, and asks for no merged probes.
	Trusted bool
	// Thorough probes every suspect before the search ends as Ambiguous.
	Thorough bool
	// Places counts those that the search may move to, each further from the usual one.
	Places int
	// IsAtHome says that the usual place is the user's own. A new end that passes there is tried in no other.
	IsAtHome bool
	// CanPause lets the search doubt failures that no pass has followed, and ask for [Pause].
	// The observations then need their Serial.
	CanPause bool
	// ManyMachines says that slots may be on different machines, and allows [RunOnOneMachine].
	ManyMachines bool
	// InForce lists the remedies that were applied. A search that would ask for one of
	// them again ends as [Unstable].
	InForce []Remedy

	// Flaky and Metric choose a statistical search, which stops at Confidence or
	// after MaxRuns observations.
	Flaky, Metric bool
	Confidence    float64
	MaxRuns       int
}

func (opt Options) withDefaults() Options {
	if !(opt.Confidence > 0) {
		opt.Confidence = defaultConfidence
	}
	if opt.MaxRuns <= 0 {
		opt.MaxRuns = defaultMaxRuns
	}
	return opt
}

// seeksPass reports that the culprit is where passing starts.
func (opt Options) seeksPass() bool { return opt.FindFix && !opt.Metric }

// New returns the strategy that the options ask for.
func New(g *Graph, opt Options) Strategy {
	h := newHistory(g, opt)
	if opt.Flaky || opt.Metric {
		return search{opt: h.opt, plan: newBayes(h).plan}
	}
	return search{opt: h.opt, plan: h.planExactly}
}

// search does what all strategies need done, and has the audit review their plans.
type search struct {
	opt Options
	// plan takes every run at its word. Good always means old to it, and Bad new.
	plan func(seen runs, slots []Slot) (Plan, claim)
	// unproven leaves out the runs that only confirm a conclusion.
	unproven bool
	// repeatsToCome are made by the caller, after the proof.
	repeatsToCome int
}

// BeforeRepeat returns a strategy whose proof leaves room for one repeat that its caller makes.
func BeforeRepeat(s Strategy) Strategy {
	proving, isSearch := s.(search)
	if !isSearch {
		return s
	}
	proving.repeatsToCome = 1
	return proving
}

// Unproven returns a strategy that concludes as soon as s knows its answer, without the
// proof. It is for a step whose answer others build on: if two searches both wanted their
// runs in a certain order, each would undo the other's for ever.
func Unproven(s Strategy) Strategy {
	proving, isSearch := s.(search)
	if !isSearch {
		return s
	}
	proving.unproven = true
	return proving
}

func (s search) Plan(seen []Observation, slots []Slot) Plan {
	oriented := slices.Clone(seen)
	if s.opt.seeksPass() {
		for i, o := range seen {
			oriented[i].Verdict = o.Verdict.opposite()
		}
	}
	plan, claim := s.plan(oriented, slots)
	if s.opt.seeksPass() {
		plan.Conclusion.invert()
		claim.outOfRuns.invert()
	}
	a := newAudit(s.opt, claim, seen, slots)
	a.unproven = s.unproven
	a.repeatsToCome = s.repeatsToCome
	return a.review(plan)
}

func (v Verdict) opposite() Verdict {
	switch v {
	case Good:
		return Bad
	case Bad:
		return Good
	default:
		return v
	}
}

// invert turns a conclusion about old and new, if there is one, into one about a fix.
func (c *Conclusion) invert() {
	if c == nil {
		return
	}
	switch c.Ending {
	case GoodIsBad:
		c.Ending = BadIsGood
	case BadIsGood:
		c.Ending = GoodIsBad
	default:
	}
	if r := c.Rates; r != nil {
		r.Before.Failures = r.Before.Runs - r.Before.Failures
		r.After.Failures = r.After.Runs - r.After.Failures
	}
}

func endProbe(t Target) Probe { return Probe{Target: t, Purpose: Endpoint} }

func idleCount(slots []Slot) int {
	n := 0
	for _, s := range slots {
		if s.Running == nil {
			n++
		}
	}
	return n
}

// startable keeps the wanted probes that are not running yet and have a slot.
func startable(want []Probe, slots []Slot) []Probe {
	want = slices.DeleteFunc(slices.Clone(want), func(p Probe) bool {
		return slices.ContainsFunc(slots, func(s Slot) bool { return s.Running != nil && *s.Running == p })
	})
	return want[:min(len(want), idleCount(slots))]
}
