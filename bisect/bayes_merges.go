package bisect

import "slices"

// walk searches one chain, and the merge that it may lead to. more says that
// other branches of the same merge are still to come.
func (x *bayes) walk(l searchState, seen []Observation, more bool) searchState {
	best := l.likeliest()
	top := l.cells[best]
	untried := l.untried(top, x.opt.Thorough)
	if top.mass > 0.5 && (len(l.window(top).skips) > 0 || top.mass >= l.need) {
		// One run tells whether a commit is skipped, which is cheap next to making
		// sure of bounds that it may move.
		l.must = untried
	}
	if top.mass < l.need || len(untried) > 0 {
		return l
	}
	switch {
	case top.hi == l.from:
		l.kind = baseChanged
		return l
	case top.hi-top.lo > 1 || top.lo < l.from || len(top.samples) == 0:
		return l.hide(top)
	}

	atOwnMerge := l.endsInMerge && top.hi == l.last()
	var branches []*chain
	if !atOwnMerge {
		branches = x.branches(l.chain, top.hi)
	}
	l.must = l.unproven(best)
	goesOn := len(branches) > 0 || atOwnMerge && more
	switch {
	case len(l.must) > 0 || goesOn && top.mass < halfway(l.need):
		return l
	case atOwnMerge:
		l.kind = branchUnchanged
		return l
	}
	l.kind = changeFound
	return x.enter(l, branches, seen)
}

// enter goes on from a proven step into the branches that it merges, if any. The
// belief in a commit there is the product of the beliefs on the way to it.
func (x *bayes) enter(l searchState, branches []*chain, seen []Observation) searchState {
	top := l.cells[l.likeliest()]
	belief := top.mass
	someBaseChanged := false
	var hidden searchState
	for i, branch := range branches {
		inner := x.walkBranch(l, branch, belief, seen, i+1 < len(branches))
		switch inner.kind {
		case baseChanged:
			someBaseChanged = true
		case branchUnchanged:
			belief *= inner.cells[inner.likeliest()].mass
		case changeHidden:
			inner.hidden = slices.Concat(inner.hidden, hidden.hidden)
			hidden = inner
		default:
			return inner
		}
	}
	switch {
	case hidden.kind == changeHidden:
		return hidden
	case someBaseChanged && l.chain != x.mainline && l.onto == None:
		// This merge only brought an old failure into a branch.
		l.kind = baseChanged
	case someBaseChanged:
		l.kind = changeHidden
		l.hidden = l.brought(top.lo, top.hi)
		l.mass = top.mass
	default:
		l.outer *= belief / top.mass
	}
	return l
}

// walkBranch searches a branch of the merge that l has found, in the first way that
// can give a proof. belief is that in the change being in this branch or a later one.
func (x *bayes) walkBranch(l searchState, branch *chain, belief float64, seen []Observation, more bool) searchState {
	top := l.cells[l.likeliest()]
	var inner searchState
	for _, way := range x.ways(branch, l.steps[top.lo]) {
		p := &posterior{chain: way}
		if way.onto == None {
			p.stray = strayShare * way.weight(0, way.last())
		}
		p.collect(seen, l.around(top.hi, way))
		p.weigh(x.model, 0)
		next := x.walk(searchState{posterior: p, outer: l.outer * belief, need: l.need / belief}, seen, more)
		// Suspects say more than a way that proves nothing.
		if inner.kind != changeHidden || next.kind != baseChanged {
			inner = next
		}
		if inner.kind != baseChanged && inner.kind != changeHidden {
			break
		}
	}
	return inner
}

// ways lists how a branch can be probed, the better first. One that forked before
// the old end may differ from both sides of the change for reasons of its own, so
// it is probed as it is only if it cannot be merged onto the merge's old parent.
func (x *bayes) ways(branch *chain, parent Commit) []*chain {
	switch {
	case branch.onto != None || x.opt.Trusted:
		return []*chain{branch}
	case x.inRange[branch.steps[0]]:
		return []*chain{branch, x.merged(branch, parent)}
	}
	return []*chain{x.merged(branch, parent), branch}
}
