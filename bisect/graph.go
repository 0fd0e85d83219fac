package bisect

import "slices"

// A Commit is a place in a [Graph]. Commits count from 1, and a commit's number
// is higher than those of its parents.
type Commit int32

// None is the absence of a commit.
const None Commit = 0

// A Graph is a history, or the recent part of one. The zero value is empty.
type Graph struct {
	links    []Commit // every commit's parents, one commit after another
	ends     []int32  // ends[c-1] is where the parents of c stop in links
	boundary []Commit // ascending
}

// Add appends a commit. Its parents, first parent first, must be in the graph.
func (g *Graph) Add(parents ...Commit) Commit {
	g.links = append(g.links, parents...)
	g.ends = append(g.ends, int32(len(g.links)))
	return Commit(len(g.ends))
}

// AddBoundary appends a good end, or an ancestor of one, whose own parents are
// left out. A search that turns out to need them asks with [LoadHistory].
func (g *Graph) AddBoundary() Commit {
	c := g.Add()
	g.boundary = append(g.boundary, c)
	return c
}

// MergedBy lists the merges that brought c into tip, outermost first.
func (g *Graph) MergedBy(c, tip Commit) []Commit {
	contains := g.descendants(c)
	var merges []Commit
	for contains[tip] && tip != c {
		parents := g.Parents(tip)
		i := slices.IndexFunc(parents, func(p Commit) bool { return contains[p] })
		if i > 0 {
			merges = append(merges, tip)
		}
		tip = parents[i]
	}
	return merges
}

// Parents returns those of a commit, the first one first. The list is not to be changed.
func (g *Graph) Parents(c Commit) []Commit {
	if c == 1 {
		return g.links[:g.ends[0]]
	}
	return g.links[g.ends[c-2]:g.ends[c-1]]
}

func (g *Graph) firstParent(c Commit) Commit {
	if parents := g.Parents(c); len(parents) > 0 {
		return parents[0]
	}
	return None
}

// A commitSet is indexed by commit. It never holds None.
type commitSet []bool

func (g *Graph) setOf(commits ...Commit) commitSet {
	set := make(commitSet, len(g.ends)+1)
	for _, c := range commits {
		set[c] = c != None
	}
	return set
}

// ancestors includes the commits themselves.
func (g *Graph) ancestors(of ...Commit) commitSet {
	set := g.setOf(of...)
	for c := Commit(len(g.ends)); c > None; c-- {
		if set[c] {
			for _, p := range g.Parents(c) {
				set[p] = true
			}
		}
	}
	return set
}

// descendants includes the commits themselves.
func (g *Graph) descendants(of ...Commit) commitSet {
	set := g.setOf(of...)
	for c := Commit(1); int(c) < len(set); c++ {
		for _, p := range g.Parents(c) {
			set[c] = set[c] || set[p]
		}
	}
	return set
}

// between returns the ancestors of tip that are not ancestors of any of base.
func (g *Graph) between(tip Commit, base ...Commit) commitSet {
	set := g.ancestors(tip)
	for c, old := range g.ancestors(base...) {
		set[c] = set[c] && !old
	}
	return set
}

// FirstParents returns a commit and its first parents, newest first, as far back as the
// graph goes.
func (g *Graph) FirstParents(tip Commit) []Commit {
	var line []Commit
	for c := tip; c != None; c = g.firstParent(c) {
		line = append(line, c)
	}
	return line
}
