package bisect

import (
	"cmp"
	"maps"
	"slices"
)

// suspects returns the fewest commits that hold the given belief if anything
// changed, and the belief that they do hold. Equals are never parted.
func (h *history) suspects(s *posterior, need float64) (commits []Commit, mass float64) {
	type group struct {
		commits []Commit
		each    float64
	}
	var groups []group
	var total float64
	for _, c := range s.cells {
		w := s.window(c)
		inCell := w.brought(w.lo, w.hi)
		if len(inCell) == 0 {
			continue
		}
		perWeight := c.mass / h.prior.sum(inCell)
		equals := h.prior.byWeight(inCell)
		for _, weight := range slices.Sorted(maps.Keys(equals)) {
			groups = append(groups, group{equals[weight], weight * perWeight})
		}
		total += c.mass
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.each, a.each) })
	for _, g := range groups {
		commits = append(commits, g.commits...)
		mass += g.each * float64(len(g.commits))
		if mass >= need*total {
			break
		}
	}
	return commits, mass
}

// byWeight groups commits that weigh the same.
func (p prior) byWeight(commits []Commit) map[float64][]Commit {
	if p.extra == nil {
		return map[float64][]Commit{1: commits}
	}
	equals := map[float64][]Commit{}
	for _, c := range commits {
		equals[p.weight(c)] = append(equals[p.weight(c)], c)
	}
	return equals
}
