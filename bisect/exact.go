package bisect

import "slices"

const (
	// doubtAfter is how many verdicts must all point at an end before it is
	// probed. With a sound check three do so one time in four.
	doubtAfter = 3
	// doubtAfterSkips is the same for skips. It is one higher because a lone
	// skip's neighbour is no second opinion.
	doubtAfterSkips = 4
)

// A round is one plan of the exact search.
type round struct {
	*history
	evidence
	slots []Slot
}

// planExactly is the strategy for a check that gives the same verdict every time.
func (h *history) planExactly(seen runs, slots []Slot) (Plan, claim) {
	r := &round{history: h, evidence: gather(seen), slots: slots}
	main := r.mainline
	f := r.searchMainline()
	plan := Plan{Base: main.base.Commit, Candidates: len(main.members), Remaining: f.remaining}
	if good := r.steps(main)[Good]; plan.Base == None && len(good) > 0 && good[0] < main.last() {
		plan.Base = main.steps[good[0]]
		plan.Candidates = len(main.brought(good[0], main.last()))
	}
	return f.into(plan, slots), r.claim(f)
}

// claim says what a finding rests on.
func (r *round) claim(f finding) claim {
	main := r.mainline
	c := claim{old: main.base, new: main.tip}
	steps := r.steps(main)
	good, bad := steps[Good], steps[Bad]
	// A bad commit below a good one is possible, but from probes that ran together
	// it more likely shows that they share something.
	if len(good) > 0 && len(bad) > 0 && bad[0] < good[len(good)-1] {
		c.shaky = []Target{main.target(bad[0]), main.target(good[len(good)-1])}
	}
	switch {
	case f.is(Found):
		c.culprit = f.conclusion.Culprit
		c.parent = f.conclusion.Parent
		c.isTopSuspect = c.culprit.Commit == r.prior.top
	case f.is(GoodIsBad) || f.is(BadIsGood):
		c.wrongEnds = []Target{{Commit: f.conclusion.Witness}}
	case f.is(NoGoodCommit) && len(bad) > 0 && !r.opt.Trusted:
		// The oldest commits often fail for reasons of their own, so a newer one is tried too.
		c.wrongEnds = []Target{main.target(bad[len(bad)/2]), main.target(bad[0])}
	}
	return c
}

func (r *round) searchMainline() finding {
	main := r.mainline
	w := r.narrow(main)
	remaining := len(w.brought(w.lo, w.hi))
	f, ok := r.wrongEnd(w)
	switch {
	case ok:
	case r.lacksOldEnd(w):
		f = r.findOldEnd(w)
	default:
		f = r.walkMainline(w)
		if end, ok := r.doubtedEnd(); ok {
			f = wanting(slices.Concat([]Probe{endProbe(end)}, f.want)...).among(f.remaining)
		} else if r.untestable() {
			f = r.giveUp(w)
		}
	}
	if f.remaining == 0 {
		f.remaining = remaining
	}
	return f
}

// narrow finds the window after the newest good step. If the history broke more
// than once, that holds the breakage that the tip still has.
func (r *round) narrow(ch *chain) window {
	w := window{chain: ch, hi: ch.last()}
	steps := r.steps(ch)
	for _, i := range steps[Good] {
		if i < w.hi {
			w.lo = i
		}
	}
	if at := slices.IndexFunc(steps[Bad], func(i int) bool { return i > w.lo }); at >= 0 {
		w.hi = steps[Bad][at]
	}
	outside := func(i int) bool { return i <= w.lo || i >= w.hi }
	w.skips = slices.DeleteFunc(steps[Skip], outside)
	for _, s := range r.slots {
		if s.Running != nil && s.Running.Purpose == Search {
			if i, ok := ch.index(s.Running.Target); ok && !outside(i) {
				w.running = append(w.running, i)
			}
		}
	}
	slices.Sort(w.running)
	return w
}

// verdictAt is the verdict of a bound of w, with trust taken into account.
func (r *round) verdictAt(w window, i int) Verdict {
	switch {
	case r.opt.Trusted && i == w.lo && (w.chain == r.mainline || r.precedesGood(w.steps[i])):
		return Good
	case r.opt.Trusted && i != w.lo:
		return Bad
	case w.target(i).Commit == None:
		return Skip
	}
	return r.verdict(w.target(i))
}

// precedesGood reports that c is a good commit or older than one. A branch may also fork
// from a suspect, for which nobody has vouched.
func (r *round) precedesGood(c Commit) bool {
	good := append([]Commit{r.mainline.base.Commit}, r.opt.Old...)
	for _, o := range r.all().with(Good) {
		good = append(good, o.Commit)
	}
	return c == None || r.graph.ancestors(good...)[c]
}

// width is how many new probes to pick. It counts slots that are about to be
// cancelled, so that the picks are spaced for all that will run together.
func (r *round) width(w window) int { return max(1, len(r.slots)) - len(w.running) }

func (w window) probes(steps []int) []Probe {
	var probes []Probe
	for _, i := range slices.Concat(w.running, steps) {
		probes = append(probes, Probe{Target: w.target(i), Purpose: Search})
	}
	return probes
}

// walk searches one chain, and the merge that it may lead to.
func (r *round) walk(w window) finding {
	low, high := r.verdictAt(w, w.lo), r.verdictAt(w, w.hi)
	if low == Bad {
		return finding{kind: baseFails}
	}
	if low == "" && high == Bad && w.hi == 1 && w.chain != r.mainline {
		// A proof inside a nested merge does not rest on this branch's fork point.
		if f, ok := r.lookInside(w.chain, 1); ok {
			return f
		}
	}
	want := w.probes(w.pick(r.width(w), r.opt.Thorough))
	// The bounds come last, so they only take slots that would stand idle.
	if len(want) < max(1, len(r.slots)) {
		if low == "" {
			want = append(want, endProbe(w.target(w.lo)))
		}
		if high == "" {
			want = append(want, endProbe(w.target(w.hi)))
		}
	}
	switch {
	case len(want) > 0:
		return wanting(want...).among(len(w.brought(w.lo, w.hi)))
	case low != Good && w.chain != r.mainline && w.onto == None && !r.opt.Trusted:
		// The branch is then probed merged. By hand it cannot be, so it stays under suspicion.
		return finding{kind: baseFails}
	case low != Good || high != Bad || w.hi-w.lo > 1:
		return r.giveUp(w)
	case w.endsInMerge && w.hi == w.last():
		return finding{kind: branchPasses}
	}
	return r.enter(w)
}

// giveUp ends with the commits of w as suspects. A thorough search first looks
// for a proof inside the branches that those steps merge.
func (r *round) giveUp(w window) finding {
	suspects := slices.Sorted(slices.Values(w.brought(w.lo, w.hi)))
	for i := w.lo + 1; r.opt.Thorough && i <= w.hi; i++ {
		if f, ok := r.lookInside(w.chain, i); ok {
			return f
		}
	}
	untried := !r.opt.Thorough && slices.ContainsFunc(suspects, func(c Commit) bool {
		return r.verdict(Target{Commit: c, Onto: w.onto}) == "" && c != w.steps[w.hi]
	})
	return concluding(&Conclusion{Ending: Ambiguous, Suspects: suspects, Untried: untried}).among(len(suspects))
}
