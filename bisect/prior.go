package bisect

import (
	"math"
	"slices"
)

const (
	// maxWeight keeps a sum of weights from swallowing a commit that weighs 1.
	maxWeight = 1e9
	// Real culprits lie evenly on a log scale of their depth below the bad end, from a few
	// commits to a few hundred. With no old end, a commit's weight falls with its depth
	// from nearDepth on, and with the square of it from farDepth on.
	nearDepth = 4
	farDepth  = 512
)

// A Suspect is a commit that is likelier than others to be the culprit.
type Suspect struct {
	Commit Commit
	// Weight says how many times likelier it is than a commit that is no suspect.
	// Less than 1 counts as 1.
	Weight float64
}

// A prior is the weight of each commit before any probe. Apart from suspects, the commits of
// the range weigh 1 on average.
type prior struct {
	// extra is indexed by commit, and holds what a suspect weighs beyond the others. It is nil
	// if there are none.
	extra []float64
	// steered says that there are suspects, which a search goes out of its way for. top is
	// the one that outweighs each of the others, if any does.
	steered bool
	top     Commit
	// candidates counts the commits of the range, and totalExtra sums up their extras.
	candidates, totalExtra float64
	// tip is None unless weights fall with the depth below it. depthScale brings their mean to 1.
	tip        Commit
	depthScale float64
}

func newPrior(opt Options, inside commitSet) prior {
	var p prior
	var byDepth float64
	for c, in := range inside {
		if in {
			p.candidates++
			byDepth += chanceAt(opt.New - Commit(c))
		}
	}
	if len(opt.Old) == 0 && !opt.Trusted && !opt.Flaky && !opt.Metric {
		p.tip = opt.New
		p.depthScale = p.candidates / byDepth
	}
	for _, s := range opt.Suspects {
		p.raise(s, inside)
	}
	p.findTop()
	return p
}

func chanceAt(depth Commit) float64 { return 1 / (float64(depth+nearDepth) * float64(depth+farDepth)) }

func (p *prior) raise(s Suspect, inside commitSet) {
	c, extra := s.Commit, min(s.Weight, maxWeight)-1
	if c <= None || int(c) >= len(inside) || !inside[c] || math.IsNaN(extra) || extra <= 0 {
		return
	}
	if p.extra == nil {
		p.extra = make([]float64, len(inside))
	}
	p.totalExtra += max(0, extra-p.extra[c])
	p.extra[c] = max(extra, p.extra[c])
	p.steered = true
}

func (p *prior) findTop() {
	var most float64
	for c, extra := range p.extra {
		switch {
		case extra > most:
			most = extra
			p.top = Commit(c)
		case extra == most:
			p.top = None
		}
	}
}

// usual is the weight of a commit that is no suspect.
func (p prior) usual(c Commit) float64 {
	if p.tip == None {
		return 1
	}
	return p.depthScale * chanceAt(max(0, p.tip-c))
}

func (p prior) weight(c Commit) float64 {
	if p.extra == nil {
		return p.usual(c)
	}
	return p.usual(c) + p.extra[c]
}

// isHeavy reports that a commit weighs at least twice what it would if it were no suspect.
func (p prior) isHeavy(c Commit) bool { return p.weight(c) >= 2*p.usual(c) }

// sum is the weight of some commits together.
func (p prior) sum(commits []Commit) float64 {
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
	var extra float64
	for _, c := range commits {
		extra += p.weight(c) - p.usual(c)
	}
	return p.usual(commits[0]) + extra*float64(steps)/p.candidates
}

// confidenceFor is the belief that a statistical search must reach. Suspects take
// weight from all other commits, and the doubt that is allowed shrinks with it: a
// wrong guess is then blamed no more often than any commit in a search without one.
func (p prior) confidenceFor(asked float64) float64 {
	if !p.steered {
		return asked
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
