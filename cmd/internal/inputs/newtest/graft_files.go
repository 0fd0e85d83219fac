package newtest

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
)

// A graftFile is one file in its three versions, any of which may be nil.
type graftFile struct {
	// name is today's path, and place the old commit's.
	name, place   string
	today, before *outline.File
	old           *text
	// beside says that the file is only near the test, which does not depend on its setup.
	beside bool
}

// openAll opens the files for tests among paths, as [outline.ModuleFiles] lists them.
func (g *graft) openAll(ctx context.Context, paths []string, beside bool) error {
	for _, name := range paths {
		names := []string{name}
		if dir, isPackage := strings.CutSuffix(name, "/"); isPackage {
			var err error
			if names, err = g.goFiles(ctx, dir, beside); err != nil {
				return err
			}
		}
		for _, name := range names {
			if err := g.open(ctx, name, beside); err != nil {
				return err
			}
		}
	}
	return nil
}

// goFiles lists a package's test files, or else those that an import of it reads. Some
// may be only in the old commit.
func (g *graft) goFiles(ctx context.Context, dir string, tests bool) ([]string, error) {
	names := g.target.tests.today.folder(dir)
	if tests {
		place, err := g.target.place(ctx, g.files[0].name)
		if err != nil {
			return nil, err
		}
		names = append(names, g.target.files.folder(path.Dir(place))...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") != tests
	}), nil
}

// open adds a file to those in which names are looked up, unless it is product code.
func (g *graft) open(ctx context.Context, name string, beside bool) error {
	t := g.target
	tests := t.tests
	mixed := tests.isMixed(name)
	exists := tests.today.has(name) || t.files.has(name)
	if !exists || !mixed && !tests.today.isTest(name) {
		return nil
	}
	place, err := t.place(ctx, name)
	if err != nil || slices.ContainsFunc(g.files, func(f *graftFile) bool { return f.name == name || f.place == place }) {
		return err
	}
	file := &graftFile{name: name, place: place, beside: beside}
	var errToday, errBefore, errOld error
	file.today, errToday = tests.library.outlined(ctx, tests.today, name, mixed)
	file.before, errBefore = tests.library.outlined(ctx, tests.before, name, mixed)
	file.old, errOld = tests.library.read(ctx, t.files, place, mixed)
	if err := errors.Join(errToday, errBefore, errOld); err != nil {
		return err
	}
	if file.old != nil && file.old.outline == nil {
		if mixed || beside {
			return nil
		}
		file.old = nil // It is replaced.
	}
	declaresNothing := file.today == nil || len(file.today.Root.Children) == 0
	switch {
	case mixed && file.old == nil: // Making the file would take product code.
	case tests.today.has(name) && declaresNothing && file.old == nil:
		if !beside {
			t.supply(name)
		}
	default:
		g.files = append(g.files, file)
	}
	return nil
}
