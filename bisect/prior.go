package bisect

import (
	"math"
	"slices"
)

const (
	// hintShare is the part of all weight that hinted commits get. A wrong hint then
	// costs at most log2(1/(1-hintShare)), or 3.3, probes more than no hint.
	hintShare = 0.9
	// maxWeight keeps a sum of weights from swallowing a commit that weighs 1.
	maxWeight = 1e9
)

// A Suspect is a commit that is likelier than others to be the culprit.
type Suspect struct {
	Commit Commit
	// Weight says how many times likelier it is than a commit that is no suspect.
	// Less than 1 counts as 1.
	Weight float64
}

// A prior is the weight of each commit before any probe.
type prior struct {
	// extra is indexed by commit, and holds what it weighs beyond 1. It is nil if all
	// commits weigh the same.
	extra []float64
	// steered says that there are suspects, which a search goes out of its way for.
	// Hinted commits only move its cuts.
	steered bool
	// candidates counts the commits of the range, and totalExtra sums up their extras.
	candidates, totalExtra float64
}

func newPrior(opt Options, inside commitSet) prior {
	var p prior
	for _, in := range inside {
		if in {
			p.candidates++
		}
	}
	raise := func(c Commit, weight float64) bool {
		if c <= None || int(c) >= len(inside) || !inside[c] || math.IsNaN(weight) || weight <= p.weight(c) {
			return false
		}
		if p.extra == nil {
			p.extra = make([]float64, len(inside))
		}
		p.totalExtra += min(weight, maxWeight) - p.weight(c)
		p.extra[c] = min(weight, maxWeight) - 1
		return true
	}

	hinted := map[Commit]bool{}
	for _, c := range opt.Hinted {
		if inside[c] {
			hinted[c] = true
		}
	}
	count := float64(len(hinted))
	for _, c := range opt.Hinted {
		raise(c, hintShare/(1-hintShare)*(p.candidates-count)/count)
	}
	for _, s := range opt.Suspects {
		if raise(s.Commit, s.Weight) {
			p.steered = true
		}
	}
	return p
}

func (p prior) weight(c Commit) float64 {
	if p.extra == nil {
		return 1
	}
	return 1 + p.extra[c]
}

// sum is the weight of some commits together.
func (p prior) sum(commits []Commit) float64 {
	if p.extra == nil {
		return float64(len(commits))
	}
	var sum float64
	for _, c := range commits {
		sum += p.weight(c)
	}
	return sum
}

// asOneStep is the weight of a mainline step in a search that stays out of branches.
// The step counts as one commit, whatever it brings in, so the suspects' weight shrinks
// by as much as the number of candidates does.
func (p prior) asOneStep(commits []Commit, steps int) float64 {
	if p.steered {
		return 1 + (p.sum(commits)-float64(len(commits)))*float64(steps)/p.candidates
	}
	heaviest := 1.0
	for _, c := range commits {
		heaviest = max(heaviest, p.weight(c))
	}
	return heaviest
}

// confidenceFor is the belief that a statistical search must reach. Suspects take
// weight from all other commits, and the doubt that is allowed shrinks with it: a
// wrong guess is then blamed no more often than any commit in a search without one.
func (p prior) confidenceFor(asked float64) float64 {
	if !p.steered {
		return asked
	}
	if !(asked > 0) {
		asked = defaultConfidence
	}
	return 1 - (1-asked)*p.candidates/(p.candidates+p.totalExtra)
}

// Candidates lists the commits that a search with these options looks at, ascending.
func Candidates(g *Graph, opt Options) []Commit {
	var commits []Commit
	for c, in := range g.between(opt.New, slices.Concat(opt.Old, g.boundary)...) {
		if in {
			commits = append(commits, Commit(c))
		}
	}
	return commits
}
