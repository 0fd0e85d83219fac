package bisect

// FirstParents returns a commit and its first parents, newest first, as far back as the
// graph goes.
func (g *Graph) FirstParents(tip Commit) []Commit {
	var line []Commit
	for c := tip; c != None; c = g.firstParent(c) {
		line = append(line, c)
	}
	return line
}
