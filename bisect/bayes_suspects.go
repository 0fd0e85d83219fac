package bisect

import (
	"cmp"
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
		plain, hinted := w.brought(w.lo, w.hi), []Commit(nil)
		if h.hintWeight > 1 {
			hinted = slices.DeleteFunc(slices.Clone(plain), func(c Commit) bool { return !h.hinted[c] })
			plain = slices.DeleteFunc(slices.Clone(plain), func(c Commit) bool { return h.hinted[c] })
		}
		if weight := float64(len(plain)) + h.hintWeight*float64(len(hinted)); weight > 0 {
			groups = append(groups, group{plain, c.mass / weight}, group{hinted, h.hintWeight * c.mass / weight})
			total += c.mass
		}
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.each, a.each) })
	for _, g := range groups {
		commits = append(commits, g.commits...)
		if mass += g.each * float64(len(g.commits)); mass >= need*total && len(commits) > 0 {
			break
		}
	}
	return commits, mass
}
