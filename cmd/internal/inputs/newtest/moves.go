package newtest

import (
	"cmp"
	"maps"
	"path"
)

// followMoves is for tests in a file or a folder that has moved since the commit. It gives the
// commit's files today's names, and returns the former ones by those.
func (x *target) followMoves(commit string) map[string]string {
	formerly := map[string]string{}
	for name := range x.seeds {
		folder := path.Dir(name)
		if hasFolder(x.old, folder) && (!x.followsRenames || x.old[name].Hash != "") {
			continue
		}
		changes, err := x.repo.Changes(x.ctx, commit, x.base)
		x.err = cmp.Or(x.err, err)
		for _, c := range changes {
			switch {
			case c.From == "":
			case x.followsRenames && c.Path == name:
				formerly[name] = c.From
			// Tests that lie beside their code go where that was.
			case !x.followsRenames && path.Dir(c.Path) == folder && !testPath.MatchString(c.Path):
				formerly[folder] = cmp.Or(formerly[folder], path.Dir(c.From))
			}
		}
	}
	for today, former := range formerly {
		move(x.old, former, today)
	}
	return formerly
}

// move renames a file, or the folder of some.
func move(entries tree, from, to string) {
	for name, entry := range maps.Clone(entries) {
		switch from {
		case name:
			delete(entries, name)
			entries[to] = entry
		case path.Dir(name):
			delete(entries, name)
			entries[path.Join(to, path.Base(name))] = entry
		}
	}
}
