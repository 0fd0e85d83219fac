package bisect

import "slices"

// A reduction is delta debugging written as if it ran each test itself. It is
// played again for every plan, up to the first test that has no verdict yet.
// Bad means that a subset behaves like the culprit, and Good like its parent.
type reduction struct {
	// file holds the file of each hunk.
	file    []int
	ties    []hunkSet
	verdict func(Subset) Verdict
	// named returns the hunks that the errors of a Skip point to.
	named func(Subset) hunkSet

	// byFile says that parts are still whole files.
	byFile bool
	// set is the smallest that is known to be Bad, and harmless holds the Good ones.
	set      hunkSet
	harmless []hunkSet
	// unbuilt holds the Skips whose errors point to hunks on both sides of them.
	unbuilt []unbuilt
	// props holds the hunks of set without which it is a Skip.
	props hunkSet

	// halted says that waiting has no verdict, or, if refuted, that the whole
	// patch is not Bad.
	halted, refuted bool
	waiting         Subset
}

// An unbuilt subset has some of the hunks that its errors name, and lacks the others.
type unbuilt struct{ has, named hunkSet }

// repeatedBy reports that a subset has just the same of those, and so would get the same errors.
func (u unbuilt) repeatedBy(s hunkSet) bool { return slices.Equal(u.named.among(s), u.has) }

// lacks returns the hunks to add. If one comes before all that the subset has, it likely declares
// the name, and the others only use it.
func (u unbuilt) lacks() hunkSet {
	if missing := u.named.without(u.has); missing[0] > u.has[0] {
		return missing
	}
	return u.named[:1]
}

// splits reports that a subset has some of a group of hunks, and lacks others.
func splits(s, group hunkSet) bool {
	has := len(group.among(s))
	return has > 0 && has < len(group)
}

func (r *reduction) run() {
	for _, byFile := range []bool{true, false} {
		r.byFile = byFile
		r.isolate(r.parts())
		r.carve()
	}
	for r.dropEach() || r.untie() {
	}
}

// parts cuts the set into files or hunks.
func (r *reduction) parts() []hunkSet {
	var parts []hunkSet
	for i, h := range r.set {
		if i == 0 || !r.byFile || r.file[h] != r.file[r.set[i-1]] {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], h)
	}
	return parts
}

// test returns a subset's verdict, and goes on with the subset if that is Bad.
func (r *reduction) test(s hunkSet) Verdict {
	switch {
	case r.halted:
		return Skip
	case len(s) == 0:
		return Good
	}
	v := r.verdict(s.name())
	switch v {
	case Bad:
		r.set = s
	case Good:
		r.harmless = append(r.harmless, s)
	case Skip:
		if named := r.named(s.name()); splits(s, named) {
			r.unbuilt = append(r.unbuilt, unbuilt{has: named.among(s), named: named})
		}
	default:
		r.halted = true
		r.waiting = s.name()
		return Skip
	}
	return v
}

// guess is like test, but spends no run on the set itself, on part of a harmless one, or
// on errors that were seen already. It may be wrong, so no guess decides what is minimal.
func (r *reduction) guess(s hunkSet) Verdict {
	switch {
	case r.halted:
		return Skip
	case len(s) == len(r.set):
		return Bad
	case slices.ContainsFunc(r.harmless, s.within):
		return Good
	case slices.ContainsFunc(r.unbuilt, func(u unbuilt) bool { return u.repeatedBy(s) }):
		return Skip
	}
	return r.test(s)
}

// isolate finds the needed parts from last to first, each by halving for the shortest
// prefix that is Bad together with those found. That takes one run for each halving, where
// dropping halves takes up to two. A prefix also tends to build, as code is declared before
// it is used.
func (r *reduction) isolate(parts []hunkSet) {
	var needed hunkSet
	for len(parts) > 0 && !r.halted {
		lo, hi := r.halve(parts, needed)
		needed = union(needed, union(parts[lo:hi]...))
		if r.mend(needed) == Bad {
			return
		}
		// The whole patch was taken on trust, which is not worth a long search.
		if len(r.set) == len(r.file) && r.test(r.set) != Bad && !r.halted {
			r.halted = true
			r.refuted = true
		}
		parts = parts[:lo]
	}
}

// maxStuck is how many Skips one halving may meet. Then its parts are taken as they are.
const maxStuck = 3

// halve returns the parts at which a prefix turns Bad. They are several if no cut between
// them gives a verdict.
func (r *reduction) halve(parts []hunkSet, needed hunkSet) (lo, hi int) {
	prefix := func(cut int) hunkSet { return union(needed, union(parts[:cut]...)) }
	var stuck []int
	for hi = len(parts); hi-lo > 1 && len(stuck) < maxStuck && !r.halted; {
		cut := lo + middle(parts[lo:hi])
		if len(stuck) > 0 {
			if cut = r.cleanestCut(prefix, lo, hi, cut, stuck); cut == 0 {
				break
			}
		}
		switch r.guess(prefix(cut)) {
		case Bad:
			hi = cut
		case Good:
			lo = cut
		default:
			stuck = append(stuck, cut)
		}
	}
	return lo, hi
}

// cutsWeighed is how many cuts on either side of the middle are looked at.
const cutsWeighed = 64

// cleanestCut returns the cut between lo and hi that is likeliest to build, or 0 for none. It
// keeps together what errors have named, parts the fewest ties, and is near the middle.
func (r *reduction) cleanestCut(prefix func(int) hunkSet, lo, hi, mid int, stuck []int) int {
	best, bestCost := 0, 0
	for cut := max(lo+1, mid-cutsWeighed); cut < min(hi, mid+cutsWeighed); cut++ {
		s := prefix(cut)
		partsNamed := func(u unbuilt) bool { return splits(s, u.named.among(r.set)) }
		if slices.Contains(stuck, cut) || slices.ContainsFunc(r.unbuilt, partsNamed) {
			continue
		}
		cost := max(cut-mid, mid-cut)
		for _, tie := range r.ties[:min(len(r.ties), tiesWeighed)] {
			if splits(s, tie) {
				cost++
			}
		}
		if best == 0 || cost < bestCost {
			best, bestCost = cut, cost
		}
	}
	return best
}

// tiesWeighed is how many of the likeliest ties count against a cut.
const tiesWeighed = 200

// middle returns where to cut two or more parts so that both sides have about as
// many hunks.
func middle(parts []hunkSet) int {
	var total int
	for _, p := range parts {
		total += len(p)
	}
	cut, left := 1, len(parts[0])
	for ; cut < len(parts)-1 && 2*left+len(parts[cut]) < total; cut++ {
		left += len(parts[cut])
	}
	return cut
}

// carve tries to drop ever shorter stretches of parts, and to keep each one alone.
// Later hunks go first, as they tend to use what earlier ones declare.
func (r *reduction) carve() {
	for width := len(r.set); width > 1 && !r.halted; {
		parts := r.parts()
		width = (min(width, len(parts)) + 1) / 2
		var stretches []hunkSet
		for chunk := range slices.Chunk(parts, max(width, 1)) {
			stretches = append(stretches, union(chunk...))
		}
		slices.Reverse(stretches)
		r.dropOrKeep(stretches, nil)
	}
}

// dropOrKeep tries the set without each group, and then each group with only core.
// Mending takes several runs, which only files and groups with a guilty hunk are worth.
func (r *reduction) dropOrKeep(groups []hunkSet, core hunkSet) {
	guilty := make([]bool, len(groups))
	for i, g := range groups {
		guilty[i] = !r.halted && r.guess(r.set.without(g)) == Good
	}
	for i, g := range groups {
		if r.halted {
			return
		}
		if kept := union(g, core).among(r.set); r.byFile || guilty[i] {
			r.mend(kept)
		} else {
			r.guess(kept)
		}
	}
}

// mend tries some hunks alone, adding those that their errors point to for as long
// as there are any. It returns the last verdict.
func (r *reduction) mend(s hunkSet) Verdict {
	for {
		v := r.guess(s)
		more := s
		for _, u := range r.unbuilt {
			if u.repeatedBy(s) {
				more = union(more, u.lacks().among(r.set))
			}
		}
		if v != Skip || r.halted || len(more) == len(s) {
			return v
		}
		s = more
	}
}

// dropEach reports whether any one hunk could be dropped. If not, the set is minimal.
func (r *reduction) dropEach() bool {
	before := r.set
	r.props = nil
	for _, h := range slices.Backward(before) {
		if r.halted {
			return false
		}
		if r.test(r.set.without(hunkSet{h})) == Skip {
			r.props = append(r.props, h)
		}
	}
	slices.Reverse(r.props)
	return len(r.set) < len(before)
}

// untie reports whether it got rid of hunks that only build together, such as an
// import and its use. A minimal set can be full of those.
func (r *reduction) untie() bool {
	if r.halted || len(r.props) < 2 {
		return false
	}
	before, core := len(r.set), r.set.without(r.props)
	if r.mend(core); len(r.set) < before {
		return true
	}
	// Each tie that links two clusters is tried, and so is the cluster it makes.
	// That is at most two groups for each hunk.
	groups := []hunkSet{r.props}
	cluster := map[int]hunkSet{}
	for _, tie := range r.ties {
		tie = tie.among(r.props)
		if len(tie) < 2 || tie.within(cluster[tie[0]]) {
			continue
		}
		joined := tie
		for _, h := range tie {
			joined = union(joined, cluster[h])
		}
		for _, h := range joined {
			cluster[h] = joined
		}
		groups = append(groups, tie, joined)
	}
	r.dropOrKeep(groups, core)
	return len(r.set) < before
}
