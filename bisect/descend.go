package bisect

import "slices"

// walk searches one chain, and the merge that it may lead to. more says that
// other branches of the same merge are still to come.
func (x *statistical) walk(l lead, seen []Observation, more bool) lead {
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
		l.unfounded = true
		return l
	case top.hi-top.lo > 1 || top.lo < l.from || len(top.samples) == 0:
		return l.hide(top)
	}

	var branches []*chain
	if l.cleared = l.endsInMerge && top.hi == l.last(); !l.cleared {
		branches = x.branches(l.chain, top.hi)
	}
	l.must = l.unproven(best)
	if goesOn := len(branches) > 0 || l.cleared && more; len(l.must) > 0 || goesOn && top.mass < halfway(l.need) {
		l.cleared = false
		return l
	}
	l.ending = Found
	return x.enter(l, branches, seen)
}

// enter goes on from a proven step into the branches that it merges, if any. The
// belief in a commit there is the product of the beliefs on the way to it.
func (x *statistical) enter(l lead, branches []*chain, seen []Observation) lead {
	top := l.cells[l.likeliest()]
	belief, unfounded := top.mass, false
	var hidden lead
	for i, branch := range branches {
		var inner lead
		for _, way := range x.ways(branch, l.steps[top.lo]) {
			s := &survey{chain: way}
			if way.onto == None {
				s.stray = strayShare * way.weight(0, way.last())
			}
			s.collect(seen, l.around(top.hi, way))
			s.weigh(x.model, 0)
			next := x.walk(lead{survey: s, outer: l.outer * belief, need: l.need / belief}, seen, i+1 < len(branches))
			if inner.ending != Ambiguous || !next.unfounded {
				inner = next
			}
			if !inner.unfounded && inner.ending != Ambiguous {
				break
			}
		}
		switch {
		case inner.unfounded:
			unfounded = true
		case inner.cleared:
			belief *= inner.cells[inner.likeliest()].mass
		case inner.ending == Ambiguous:
			inner.hidden = slices.Concat(inner.hidden, hidden.hidden)
			hidden = inner
		default:
			return inner
		}
	}
	switch {
	case hidden.ending != "":
		return hidden
	case unfounded && l.chain != x.mainline && l.onto == None:
		// This merge only brought an old failure into a branch.
		l.ending, l.unfounded = "", true
	case unfounded:
		l.hidden, l.mass, l.ending = l.brought(top.lo, top.hi), top.mass, Ambiguous
	default:
		l.outer *= belief / top.mass
	}
	return l
}

// ways lists how a branch can be probed, the better first. One that forked before
// the old end may differ from both sides of the change for reasons of its own, so
// it is probed as it is only if it cannot be merged onto the merge's old parent.
func (x *statistical) ways(branch *chain, parent Commit) []*chain {
	switch {
	case branch.onto != None || x.opt.Trusted:
		return []*chain{branch}
	case x.inRange[branch.steps[0]]:
		return []*chain{branch, x.merged(branch, parent)}
	}
	return []*chain{x.merged(branch, parent), branch}
}
