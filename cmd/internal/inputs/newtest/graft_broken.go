package newtest

import (
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
)

// lostNames lists the names that old code cannot use as it did, once today's version of
// a declaration has replaced the old one.
func lostNames(old, today *outline.Decl) []string {
	lostField := slices.ContainsFunc(old.Offers, func(name string) bool { return !slices.Contains(today.Offers, name) })
	if lostField || old.Signature != today.Signature {
		return old.Defines
	}
	return slices.DeleteFunc(slices.Clone(old.Defines), func(name string) bool {
		return slices.Contains(today.Defines, name)
	})
}

// dropBroken drops the old code that uses a helper which has gone or is called otherwise.
func (g *graft) dropBroken() {
	replaced := g.replaced()
	for _, file := range g.files {
		if file.old == nil {
			continue
		}
		for _, d := range file.old.outline.Root.All() {
			if !isFixed(d) && !replaced[d] && g.broken.hasAny(d.Uses) {
				g.dropped[d] = true
				g.broken.add(d.Defines)
			}
		}
	}
}

// replaced returns the old declarations that taken ones stand for.
func (g *graft) replaced() map[*outline.Decl]bool {
	replaced := map[*outline.Decl]bool{}
	for _, file := range g.files {
		if file.today == nil {
			continue
		}
		for _, d := range file.today.Root.All() {
			if _, isTaken := g.taken[d]; isTaken {
				for _, old := range g.counterparts(file, d) {
					replaced[old] = true
				}
			}
		}
	}
	return replaced
}
