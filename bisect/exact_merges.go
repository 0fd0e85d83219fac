package bisect

import "slices"

// enter goes on from a window of one step, which is proven to be where the chain
// turns bad. If that is a merge, the answer may lie in one of its branches.
func (r *round) enter(w window) finding {
	proven := concluding(&Conclusion{Ending: Found, Culprit: w.target(w.hi), Parent: w.target(w.lo)}).among(1)
	var passing []*chain
	var suspects *Conclusion
	someBaseFails := false
	for _, branch := range r.branches(w.chain, w.hi) {
		f := r.walkBranch(w, branch)
		switch {
		case f.waiting() || f.is(Found):
			return f
		case f.kind == branchPasses:
			passing = append(passing, branch)
		case f.kind == concluded:
			suspects = joinSuspects(suspects, f.conclusion)
		case f.kind == baseFails:
			someBaseFails = true
		}
	}
	switch {
	case suspects != nil:
		return concluding(suspects).among(len(suspects.Suspects))
	case someBaseFails && w.chain != r.mainline:
		// This merge only brought an old failure into a branch. Whether the branch
		// has a fault of its own shows once it is merged.
		return finding{kind: baseFails}
	case w.onto == None && w.steps[w.lo] != None && !r.opt.Trusted:
		return r.findClash(proven, passing)
	}
	return proven
}

// lookInside searches the branches that step i merges, as they are. It reports
// whether that is under way or has found a proof.
func (r *round) lookInside(ch *chain, i int) (finding, bool) {
	if ch.endsInMerge && i == ch.last() {
		return finding{}, false
	}
	for _, branch := range r.branches(ch, i) {
		if f := r.walk(r.narrow(branch)); f.waiting() || f.is(Found) {
			return f, true
		}
	}
	return finding{}, false
}

// walkBranch searches a branch of the merge in w as it is and, if that proves
// nothing, merged onto the merge's good parent.
func (r *round) walkBranch(w window, branch *chain) finding {
	asIs := r.walk(r.narrow(branch))
	if asIs.settles() || w.onto != None || r.opt.Trusted {
		return asIs
	}
	merged := r.walk(r.narrow(r.merged(branch, w.steps[w.lo])))
	if asIs.is(Ambiguous) && !merged.settles() {
		return asIs
	}
	return merged
}

// settles reports that a branch needs no other way of probing it, at least for now.
func (f finding) settles() bool { return f.waiting() || f.is(Found) || f.kind == branchPasses }

func joinSuspects(a, b *Conclusion) *Conclusion {
	if a == nil {
		return b
	}
	all := slices.Concat(a.Suspects, b.Suspects)
	slices.Sort(all)
	return &Conclusion{Ending: Ambiguous, Suspects: slices.Compact(all), Untried: a.Untried || b.Untried}
}

// findClash looks for the two commits behind a bad merge of good parents. The
// merge stays the culprit whether or not they are found.
func (r *round) findClash(proven finding, branches []*chain) finding {
	parent := proven.conclusion.Parent.Commit
	for _, branch := range branches {
		tip := branch.steps[branch.last()-1]
		// Unless the plain merge of the two fails, the fault is in the resolution.
		plain := Target{Commit: tip, Onto: parent}
		if v := r.verdict(plain); v == "" {
			return wanting(Probe{Target: plain, Purpose: Search}).among(1)
		} else if v != Bad {
			continue
		}
		theirs := r.firstToFail(plain)
		ours := theirs
		if theirs.is(Found) {
			ours = r.firstToFail(Target{Commit: parent, Onto: theirs.conclusion.Culprit.Commit})
		}
		if ours.waiting() {
			return ours.among(1)
		}
		if ours.is(Found) {
			proven.conclusion.Clash = []Commit{ours.conclusion.Culprit.Commit, theirs.conclusion.Culprit.Commit}
			break
		}
	}
	return proven
}

// firstToFail searches for the oldest ancestor of t.Commit that fails when it is
// merged onto t.Onto.
func (r *round) firstToFail(t Target) finding {
	ch := r.against(t)
	switch {
	case ch == nil:
		return remedied(LoadHistory)
	case ch.last() == 0 || r.verdict(ch.tip) == Good:
		return finding{kind: branchPasses}
	}
	return r.walk(r.narrow(ch))
}
