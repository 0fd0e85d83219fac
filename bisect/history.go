package bisect

import "slices"

// history is what a search knows before any probe: the graph cut into chains.
type history struct {
	graph    *Graph
	opt      Options
	mainline *chain

	prior   prior
	derived map[derivation][]*chain
}

// A derivation names chains that were made on demand.
type derivation struct {
	from    *chain // with step: the branches of a merge
	step    int
	against Target // or else: one side of a clash
}

func newHistory(g *Graph, opt Options) *history {
	opt = opt.withDefaults()
	inside := g.between(opt.New, slices.Concat(opt.Old, g.boundary)...)
	h := &history{graph: g, opt: opt, prior: newPrior(opt, inside), derived: map[derivation][]*chain{}}
	h.opt.Confidence = min(h.prior.confidenceFor(opt.Confidence), maxConfidence)

	next := g.firstParent
	if leadsToOld := g.descendants(opt.Old...); leadsToOld[opt.New] && !opt.FirstParent {
		// A good end on a merged branch is reached through that branch. The first
		// parents below the merge never had what the good end has, and may all fail.
		next = func(c Commit) Commit {
			parents := g.Parents(c)
			return parents[slices.IndexFunc(parents, func(p Commit) bool { return leadsToOld[p] })]
		}
	}
	h.mainline = h.newChain(opt.New, inside, next)
	return h
}

// newChain follows next from tip for as long as it stays inside, and takes out
// of inside every commit that the chain brings in.
func (h *history) newChain(tip Commit, inside commitSet, next func(Commit) Commit) *chain {
	ch := &chain{ends: []int32{0}, weights: []float64{0}, steered: h.prior.steered}
	c := tip
	for ; inside[c]; c = next(c) {
		ch.steps = append(ch.steps, c)
	}
	ch.steps = append(ch.steps, c)
	slices.Reverse(ch.steps)
	ch.base = Target{Commit: c}
	ch.tip = Target{Commit: tip}

	take := func(c Commit) {
		ch.members = append(ch.members, c)
		inside[c] = false
	}
	for _, step := range ch.steps[1:] {
		from := len(ch.members)
		take(step)
		for i := from; i < len(ch.members); i++ {
			for _, p := range h.graph.Parents(ch.members[i]) {
				if inside[p] {
					take(p)
				}
			}
		}
		weight := h.prior.sum(ch.members[from:])
		if h.opt.FirstParent {
			weight = h.prior.asOneStep(ch.members[from:], ch.last())
			ch.members = ch.members[:from+1]
		}
		ch.close(weight)
	}
	return ch
}

// branches returns a chain for each parent of the merge at step i but the one
// that ch goes through. Each has the merge itself as its last step, so that a
// branch is only blamed for being bad, and is never assumed to be.
func (h *history) branches(ch *chain, i int) []*chain {
	merge := ch.steps[i]
	parents := h.graph.Parents(merge)
	if len(parents) < 2 || h.opt.FirstParent {
		return nil
	}
	key := derivation{from: ch, step: i}
	if h.derived[key] == nil {
		inside := h.graph.setOf(ch.brought(i-1, i)...)
		for _, p := range parents {
			if p == ch.steps[i-1] {
				continue
			}
			branch := h.newChain(p, inside, h.graph.firstParent)
			branch.steps = append(branch.steps, merge)
			branch.members = append(branch.members, merge)
			branch.close(h.prior.weight(merge))
			branch.tip = ch.target(i)
			branch.endsInMerge = true
			if ch.onto != None {
				branch.mergeOnto(ch.onto)
			}
			h.derived[key] = append(h.derived[key], branch)
		}
	}
	return h.derived[key]
}

// merged returns a branch with every commit merged onto another.
func (h *history) merged(branch *chain, onto Commit) *chain {
	key := derivation{from: branch, against: Target{Onto: onto}}
	if h.derived[key] == nil {
		ch := *branch
		ch.mergeOnto(onto)
		h.derived[key] = []*chain{&ch}
	}
	return h.derived[key][0]
}

// against returns the chain of what t.Commit has and t.Onto lacks, merged onto
// t.Onto. It is nil if the graph does not reach back far enough to tell.
func (h *history) against(t Target) *chain {
	key := derivation{against: t}
	if h.derived[key] == nil {
		inside := h.graph.between(t.Commit, t.Onto)
		if slices.ContainsFunc(h.graph.boundary, func(c Commit) bool { return inside[c] }) {
			return nil
		}
		ch := h.newChain(t.Commit, inside, h.graph.firstParent)
		ch.onto = t.Onto
		ch.base = Target{Commit: t.Onto}
		ch.tip = t
		h.derived[key] = []*chain{ch}
	}
	return h.derived[key][0]
}
