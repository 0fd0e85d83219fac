package bisect

import "slices"

const (
	// branchShare is the part of the remaining weight that a merge must bring in for
	// its branch to be probed before the mainline has led there.
	branchShare = 0.3
	// ruledOut scales the weight of a commit that a probe on a branch speaks against.
	// It is not 0, because a branch can pass or fail for reasons of its own.
	ruledOut = 1e-6
)

// walkMainline searches the mainline, by way of the suspects if there are any.
//
// To reach a commit on a merged branch, the plain search proves that the merge fails
// and that its first parent passes. Those two probes can be saved: if most of the
// suspicion is on one branch, its tip is probed at once. A good tip clears the branch,
// and a bad one leads to a search inside it.
func (r *round) walkMainline(w window) finding {
	if !r.prior.steered || r.opt.Trusted {
		return r.walk(w)
	}
	reweighed, left := r.reweigh(w)
	w.reweighed = reweighed
	f := r.walk(w)
	if inside, ok := r.shortcut(w); ok {
		if inside.waiting() {
			// The mainline keeps the probes that run, and gets the slots that are left.
			spare := max(len(w.running), len(r.slots)-len(inside.want))
			inside = wanting(withoutRepeats(inside.want, f.want[:min(spare, len(f.want))])...)
		}
		f = inside
	}
	if f.waiting() && left > 0 && (f.remaining == 0 || left < f.remaining) {
		f = f.among(left)
	}
	if f.is(Found) {
		return r.crossCheck(w, f)
	}
	return f
}

// badsBeforeDoubt is how many bad verdicts in a row get the good end probed. Among
// suspects it takes more, as a search that is aimed at them sees more failures.
func (r *round) badsBeforeDoubt() int {
	if r.prior.steered {
		return doubtAfter + 3
	}
	return doubtAfter
}

// withoutRepeats joins two lists of probes, of which the second may repeat targets.
func withoutRepeats(first, second []Probe) []Probe {
	for _, p := range second {
		if !slices.ContainsFunc(first, func(q Probe) bool { return q.Target == p.Target }) {
			first = append(first, p)
		}
	}
	return first
}

// shortcut searches the branch that holds most of the weight, and reports whether that
// is under way or has found a proof.
func (r *round) shortcut(w window) (finding, bool) {
	step := w.reweighed.heaviest(w.lo, w.hi)
	total := w.reweighed.weight(w.lo, w.hi)
	mergeIsProven := r.verdict(w.target(step)) == Bad && r.verdict(w.target(step-1)) == Good
	if mergeIsProven || w.reweighed.weight(step-1, step) < branchShare*total {
		return finding{}, false
	}
	for _, branch := range r.branches(w.chain, step) {
		inside := r.narrow(branch)
		tip := branch.target(branch.last() - 1)
		switch verdict := r.verdict(tip); {
		case branch.last() < 2 || verdict == Good || verdict == Skip || len(inside.skips) > 0:
			continue
		case verdict == "" && !r.mayLeaveOutTip(branch):
			// A commit can break what the next one mends. The tip shows that the branch
			// still had the failure when it was merged.
			return wanting(Probe{Target: tip, Purpose: Search}), true
		}
		if f := r.walk(inside); f.waiting() || f.is(Found) {
			return f, true
		}
	}
	return finding{}, false
}

// mayLeaveOutTip reports that one commit of a branch outweighs all other commits
// together, as one that the user names does, and that no cross-check is asked for.
func (r *round) mayLeaveOutTip(branch *chain) bool {
	half := (r.prior.candidates + r.prior.totalExtra) / 2
	return !r.opt.CrossCheck && slices.ContainsFunc(branch.steps[1:], func(c Commit) bool {
		return r.prior.weight(c) > half && r.verdict(Target{Commit: c}) != Good
	})
}

// reweigh returns the mainline with the weights that are left after the probes on
// branches. The culprit is no ancestor of a good one, and an ancestor of every bad one.
// It also counts the commits that fit this, if there were such probes.
func (r *round) reweigh(w window) (*chain, int) {
	var good, bad []Commit
	for _, t := range r.targets {
		_, onMainline := w.index(t)
		switch verdict := r.verdict(t); {
		case onMainline || t.Onto != None:
		case verdict == Good:
			good = append(good, t.Commit)
		case verdict == Bad:
			bad = append(bad, t.Commit)
		}
	}
	if len(good)+len(bad) == 0 {
		return w.chain, 0
	}

	cleared := r.graph.ancestors(good...)
	left := slices.DeleteFunc(slices.Clone(w.brought(w.lo, w.hi)), func(c Commit) bool { return cleared[c] })
	common := slices.Clone(left)
	for _, failing := range bad {
		below := r.graph.ancestors(failing)
		common = slices.DeleteFunc(common, func(c Commit) bool { return !below[c] })
	}
	// If no commit explains the bad probes, they failed for a reason outside the range.
	if len(common) > 0 {
		left = common
	}

	isLeft := r.graph.setOf(left...)
	ch := *w.chain
	ch.weights = make([]float64, len(w.weights))
	for i := w.lo + 1; i <= w.hi; i++ {
		ch.weights[i] = ch.weights[i-1] + ruledOut*w.weight(i-1, i)
		for _, c := range w.brought(i-1, i) {
			if isLeft[c] {
				ch.weights[i] += r.prior.weight(c)
			}
		}
	}
	return &ch, len(left)
}
