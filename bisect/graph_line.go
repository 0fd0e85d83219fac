package bisect

import "slices"

// Parents returns those of a commit, the first one first.
func (g *Graph) Parents(c Commit) []Commit { return slices.Clone(g.parents(c)) }

// FirstParents returns a commit and its first parents, newest first, as far back as the
// graph goes.
func (g *Graph) FirstParents(tip Commit) []Commit {
	var line []Commit
	for c := tip; c != None; c = g.firstParent(c) {
		line = append(line, c)
	}
	return line
}
