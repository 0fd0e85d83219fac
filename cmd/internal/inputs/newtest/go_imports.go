package newtest

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
)

var moduleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

// goImports lists today's imports that the file may get. One with a dot has to be used,
// and nothing shows whether it is, so it only comes along if it is as new as the test or
// the whole file is.
func (g *graft) goImports(file *graftFile) []*outline.Decl {
	if file.today == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(file.today.Root.Children), func(d *outline.Decl) bool {
		return d.Kind != outline.Import || d.Title == "." && file.old != nil && !g.changed(file, d)
	})
}

// respell spells imports of the module's own packages as the old commit does.
// Today's path, such as that of a new major version, could fetch today's code.
func (t *target) respell(ctx context.Context, file *graftFile, imports []*outline.Decl) ([]*outline.Decl, error) {
	today, err := t.modulePath(ctx, t.tests.today, file.name)
	if err != nil {
		return nil, err
	}
	old, err := t.modulePath(ctx, t.original, file.place)
	if err != nil || old == "" || today == "" {
		return imports, err
	}
	for i, d := range imports {
		if strings.HasPrefix(d.Modules[0]+"/", today+"/") {
			respelled := *d
			respelled.Text = strings.Replace(d.Text, `"`+today, `"`+old, 1)
			imports[i] = &respelled
		}
	}
	return imports, nil
}

// modulePath returns that of the module which a file is in, or "".
func (t *target) modulePath(ctx context.Context, files *tree, name string) (string, error) {
	for name != "." {
		name = path.Dir(name)
		entry := files.entries[path.Join(name, "go.mod")]
		if !entry.IsFile() {
			continue
		}
		content, err := t.tests.library.repo.ReadBlob(ctx, entry.Hash)
		if line := moduleLine.FindSubmatch(content); line != nil {
			return string(line[1]), err
		}
		return "", err
	}
	return "", nil
}
