package inputs

import (
	"cmp"
	"path/filepath"
	"slices"
)

// Sources returns the paths that saving would read from the checkout. Any may be a link.
func (c *Captured) Sources() (paths []string) {
	for _, name := range slices.Concat(c.session.Settings.Copy, c.Named) {
		paths = append(paths, filepath.Join(cmp.Or(c.from[name], c.root), name))
	}
	for name, file := range c.scripts {
		if file == nil {
			paths = append(paths, filepath.Join(c.root, name))
		}
	}
	return paths
}
