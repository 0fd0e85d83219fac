package newtest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
)

// An edit replaces a stretch of the old file.
type edit struct {
	from, to int
	text     string
}

// write gives the old commit its new version of a file, if the graft changes it.
func (g *graft) write(ctx context.Context, file *graftFile) error {
	t := g.target
	if !file.beside && file.today != nil {
		t.grafted = append(t.grafted, file.name)
	}
	form := file.old
	mode := t.files.entries[file.place].Mode
	var original, source string
	switch {
	case file.old != nil:
		original = file.old.source
		source = applyEdits(original, g.edits(file))
	case file.today != nil && g.takesFrom(file):
		var err error
		if form, err = t.tests.library.read(ctx, t.tests.today, file.name, false); err != nil {
			return err
		}
		mode = t.tests.today.entries[file.name].Mode
		source = g.compose(file, file.today.Root)
	}
	if source == original {
		return nil
	}
	if outline.LanguageOf(file.name) == outline.Go {
		imports, err := t.respell(ctx, file, g.goImports(file))
		if err != nil {
			return err
		}
		tidy, err := outline.TidyImports(source, original, imports)
		if err != nil {
			return nil //nolint:nilerr // The test stays absent, which is no verdict.
		}
		source = tidy
	}
	return t.write(ctx, file.place, mode, form.encode(source))
}

// takesFrom reports that a file which the old commit lacks has to be made.
func (g *graft) takesFrom(file *graftFile) bool {
	return slices.ContainsFunc(file.today.Root.Children, func(d *outline.Decl) bool {
		_, isTaken := g.taken[d]
		return isTaken && (d.Kind != outline.Import || file.today.Language != outline.Go)
	})
}

// compose writes out what is taken of a declaration.
func (g *graft) compose(file *graftFile, d *outline.Decl) string {
	if d.Kind != outline.Group {
		return g.taken[d]
	}
	var body strings.Builder
	for _, child := range d.Children {
		if g.inserts(file, child) {
			body.WriteString(child.Gap + g.compose(file, child))
		}
	}
	if body.Len() == 0 && file.today.Language == outline.Python {
		body.WriteString(d.Indent + "pass\n")
	}
	return d.Head + body.String() + d.Tail
}

// inserts reports that a declaration is taken as text. Go's imports are added afterwards.
func (g *graft) inserts(file *graftFile, d *outline.Decl) bool {
	_, isTaken := g.taken[d]
	return isTaken && (d.Kind != outline.Import || file.today.Language != outline.Go)
}

func (g *graft) edits(file *graftFile) []edit {
	var edits []edit
	if file.today != nil {
		edits = g.editGroup(file, file.today.Root, file.old.outline.Root)
	}
	replaced := g.replaced()
	for _, d := range file.old.outline.Root.All() {
		rewritten := slices.ContainsFunc(edits, func(e edit) bool { return e.from == d.Start && e.to == d.End })
		if (replaced[d] || g.dropped[d]) && !rewritten {
			edits = append(edits, edit{from: d.Start, to: d.End})
		}
	}
	return edits
}

// editGroup puts what is taken of today's group into the old one. Each declaration goes
// after all that come before it today, since it may need them when it is run.
func (g *graft) editGroup(file *graftFile, today, old *outline.Decl) []edit {
	top := old.Start + len(old.Head)
	at := top
	for _, child := range old.Children {
		if child.First || child.Kind == outline.Import && file.today.Language == outline.Go {
			at = child.End
		}
	}
	if file.today.Language == outline.Go {
		at = old.End // Order means nothing in Go.
	}
	indent := today.Indent
	if len(old.Children) > 0 {
		indent = old.Indent
	}
	var edits []edit
	for _, child := range today.Children {
		counterpart := earlier(file.old.outline, child)
		source := ""
		if g.inserts(file, child) {
			source = outline.Reindent(file.today.Language, g.compose(file, child), today.Indent, indent)
		}
		switch {
		case counterpart == nil && source == "":
		case counterpart == nil && child.First:
			edits = append(edits, edit{from: top, to: top, text: source})
		case counterpart == nil:
			edits = append(edits, edit{from: at, to: at, text: child.Gap + source})
		case child.Kind == outline.Group:
			edits = append(edits, g.editGroup(file, child, counterpart)...)
		case source != "" && counterpart.Start < at && file.today.Language != outline.Go && child.Kind != outline.Helper:
			// It may use something new, so it moves behind that.
			edits = append(edits, edit{from: at, to: at, text: child.Gap + source})
		case source != "":
			edits = append(edits, edit{from: counterpart.Start, to: counterpart.End, text: source})
		}
		if counterpart != nil {
			at = max(at, counterpart.End)
		}
	}
	return edits
}

// applyEdits makes edits in the order of their places, and else in the given order.
func applyEdits(source string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var edited strings.Builder
	done := 0
	for _, e := range edits {
		edited.WriteString(source[done:max(done, e.from)])
		edited.WriteString(e.text)
		done = max(done, e.to)
	}
	return edited.String() + source[done:]
}
