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
	// props holds the hunks of set without which it is a Skip.
	props hunkSet

	// halted says that waiting has no verdict, or, if refuted, that the whole
	// patch is not Bad.
	halted, refuted bool
	waiting         Subset
}

func (r *reduction) run() {
	for h := range r.file {
		r.set = append(r.set, h)
	}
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
	default:
		r.halted = true
		r.waiting = s.name()
		return Skip
	}
	return v
}

// guess is like test, but spends no run on the set itself or on part of a harmless
// one. That part could be Bad all the same, so no guess decides what is minimal.
func (r *reduction) guess(s hunkSet) Verdict {
	switch {
	case r.halted:
		return Skip
	case len(s) == len(r.set):
		return Bad
	case slices.ContainsFunc(r.harmless, s.within):
		return Good
	}
	return r.test(s)
}

// isolate finds the needed parts from last to first, each by halving for the
// shortest prefix that is Bad together with those found. That takes one run for
// each halving, where dropping halves takes up to two. It gives up at a Skip.
func (r *reduction) isolate(parts []hunkSet) {
	var needed hunkSet
	for len(parts) > 0 {
		lo, hi := 0, len(parts)
		for stuck := false; hi-lo > 1 && !stuck; {
			mid := lo + middle(parts[lo:hi])
			switch r.guess(union(needed, union(parts[:mid]...))) {
			case Bad:
				hi = mid
			case Good:
				lo = mid
			default:
				stuck = true
			}
		}
		needed = union(needed, union(parts[lo:hi]...))
		v := r.guess(needed)
		if v == Bad && hi-lo == 1 {
			return
		}
		// The whole patch was taken on trust, which is not worth a long search.
		if len(r.set) == len(r.file) && r.test(r.set) != Bad && !r.halted {
			r.halted = true
			r.refuted = true
		}
		if v != Good || hi-lo > 1 {
			return
		}
		parts = parts[:lo]
	}
}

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
// as there are any.
func (r *reduction) mend(s hunkSet) {
	for r.guess(s) == Skip && !r.halted {
		more := union(s, r.named(s.name()).among(r.set))
		if len(more) == len(s) {
			return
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
