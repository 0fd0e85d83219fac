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

// New returns the strategy that the options ask for.
func New(g *Graph, opt Options) Strategy {
	h := newHistory(g, opt)
	if opt.Flaky || opt.Metric {
		return &search{history: h, inner: newBayes(h)}
	}
	return &search{history: h, inner: &exact{h}}
}

// A planner is a strategy that takes every run at its word. It sees no unrunnable
// observations, and Good always means old to it and Bad new.
type planner interface {
	plan(seen runs, slots []Slot) (Plan, claim)
}

// search does what all strategies need done, and has the audit review their plans.
type search struct {
	*history
	inner planner
	// unproven leaves out the runs that only confirm a conclusion.
	unproven bool
}

// Unproven returns a strategy that concludes as soon as s knows its answer, without the
// proof. It is for a step whose answer others build on: if two searches both wanted their
// runs in a certain order, each would undo the other's for ever.
func Unproven(s Strategy) Strategy {
	proving, isSearch := s.(*search)
	if !isSearch {
		return s
	}
	return &search{history: proving.history, inner: proving.inner, unproven: true}
}

func (s *search) Plan(seen []Observation, slots []Slot) Plan {
	if x, ok := s.inner.(*bayes); ok && s.mainline.last() <= x.oldest() {
		return Plan{Base: s.mainline.base.Commit, Conclusion: &Conclusion{Ending: NoGoodCommit, Witness: s.opt.New}}
	}
	unrunnableIsBad, ask := s.settleUnrunnable(seen)
	seen = slices.Clone(seen)
	for i, o := range seen {
		switch {
		case o.Unrunnable && unrunnableIsBad:
			seen[i].Verdict = Bad
		case s.opt.Metric && !measures(o), s.opt.Flaky && o.Verdict == "":
			seen[i].Verdict = Skip
		}
	}

	oriented := slices.Clone(seen)
	for i, o := range seen {
		oriented[i].Verdict = s.oriented(o.Verdict)
	}
	plan, claim := s.inner.plan(oriented, slots)
	if s.opt.FindFix && !s.opt.Metric {
		plan.Conclusion.invert()
		claim.outOfRuns.invert()
	}
	if ask == None {
		a := newAudit(s.opt, claim, seen, slots)
		a.unproven = s.unproven
		plan = a.review(plan)
	} else {
		plan = wanting(endProbe(Target{Commit: ask})).into(plan, slots)
		plan.Cancel = nil
	}
	plan.UnrunnableIsBad = unrunnableIsBad
	return plan
}

// settleUnrunnable decides what it means that the check could not be started:
// that is the symptom if the failing end shows it too, and else says nothing. If
// an end must be probed to know, it is returned.
func (s *search) settleUnrunnable(seen []Observation) (isBad bool, ask Commit) {
	some := func(c Commit, test func(Observation) bool) bool {
		return slices.ContainsFunc(seen, func(o Observation) bool {
			return o.Target == Target{Commit: c} && o.Place == 0 && test(o)
		})
	}
	ran := func(Observation) bool { return true }
	unrunnable := func(o Observation) bool { return o.Unrunnable }
	if s.opt.Metric || !slices.ContainsFunc(seen, unrunnable) {
		return false, None
	}

	passing, failing := s.mainline.base.Commit, s.opt.New
	if s.opt.FindFix {
		passing, failing = failing, passing
	}
	switch {
	case failing != None && !some(failing, ran):
		return false, failing
	case failing != None && !some(failing, unrunnable):
		return false, None
	case passing == None:
		return true, None
	case !some(passing, ran):
		return false, passing
	}
	// If the passing end cannot run it either, Bad lets that end be found wrong.
	return some(passing, func(o Observation) bool { return o.Unrunnable || o.Verdict != Skip }), None
}

func (s *search) oriented(v Verdict) Verdict {
	if s.opt.FindFix && !s.opt.Metric {
		return v.opposite()
	}
	return v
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
