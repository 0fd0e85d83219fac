package newtest

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A graft works out what one file's new tests need on an old commit.
//
// It starts from the tests, and follows the names that they use to today's declarations.
// Each of those is either kept, if the old commit has a version that will do, or taken
// from today. What is taken uses more names, and so on until nothing changes.
type graft struct {
	target *target
	seeds  []*outline.Decl
	// files holds the test file, and those around it that may declare what it needs.
	files []*graftFile
	// wanted holds today's declarations that matter, and taken the text of those that
	// go into the old commit.
	wanted map[*outline.Decl]bool
	taken  map[*outline.Decl]string
	// needed holds the names that taken code uses, and reached those that kept code does.
	needed, reached set
	// In a compiled language, replacing a helper may break the old code that calls it.
	// broken holds the names of such helpers, and dropped the old code that has to go.
	broken  set
	dropped map[*outline.Decl]bool
}

type set map[string]bool

func (s set) add(names []string) {
	for _, name := range names {
		s[name] = true
	}
}

func (s set) hasAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s[name] })
}

// graft gives the old commit some declarations of one of today's files.
func (t *target) graft(ctx context.Context, name string, seeds []*outline.Decl) error {
	g := &graft{
		target: t, seeds: seeds, wanted: map[*outline.Decl]bool{}, taken: map[*outline.Decl]string{},
		needed: set{}, reached: set{}, broken: set{}, dropped: map[*outline.Decl]bool{},
	}
	if err := g.open(ctx, name, false); err != nil || len(g.files) == 0 {
		return err
	}
	around, knownAs := outline.Surroundings(name)
	g.needed.add(knownAs)
	if err := g.openAll(ctx, around, outline.LanguageOf(name) != outline.Python); err != nil {
		return err
	}
	for before := -1; before != g.progress(); {
		before = g.progress()
		if err := g.step(ctx); err != nil {
			return err
		}
	}
	for _, file := range g.files {
		if err := g.write(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// progress grows with every decision.
func (g *graft) progress() int { return len(g.files) + len(g.wanted) + len(g.taken) + len(g.dropped) }

// step looks at every declaration once.
func (g *graft) step(ctx context.Context) error {
	for _, file := range slices.Clone(g.files) {
		if file.today == nil {
			continue
		}
		for _, d := range file.today.Root.All() {
			if _, isTaken := g.taken[d]; isTaken || d.Product || !g.matters(file, d) {
				continue
			}
			if err := g.want(ctx, file, d); err != nil {
				return err
			}
		}
	}
	g.dropBroken()
	return nil
}

// matters reports whether the tests depend on one of today's declarations.
func (g *graft) matters(file *graftFile, d *outline.Decl) bool {
	if slices.Contains(g.seeds, d) {
		return true
	}
	if d.Kind == outline.Group && slices.ContainsFunc(d.All(), func(inner *outline.Decl) bool { return g.wanted[inner] }) {
		return true
	}
	inScope := d.Parent.Parent == nil || g.wanted[d.Parent] || d.Parent.Product
	switch {
	case !inScope:
		return false
	case d.Kind == outline.Setup && file.beside:
		return g.changed(file, d) || g.needed.hasAny(d.Offers)
	case d.Kind == outline.Setup:
		return true
	case d.Owner != "" && d.Kind != outline.Test && g.takesType(d.Owner):
		return true // The method may be there for an interface.
	case d.Owner != "" && !g.needed[d.Owner] && !g.reached[d.Owner]:
		return false
	case d.Kind == outline.Import && file.beside && slices.Contains(d.Defines, outline.Anything):
		return false
	}
	return g.needed.hasAny(d.Defines) || g.reached.hasAny(d.Defines)
}

func (g *graft) takesType(name string) bool {
	for d := range g.taken {
		if d.Owner == "" && slices.Contains(d.Defines, name) {
			return true
		}
	}
	return false
}

func (g *graft) changed(file *graftFile, d *outline.Decl) bool {
	return differs(earlier(file.before, d), d)
}

// want keeps or takes a declaration that matters.
func (g *graft) want(ctx context.Context, file *graftFile, d *outline.Decl) error {
	g.wanted[d] = true
	old := g.counterparts(file, d)
	if g.willDo(file, d, old) {
		for _, kept := range old {
			g.reached.add(kept.Uses)
		}
	} else if err := g.take(ctx, file, d, old); err != nil {
		return err
	}
	for _, module := range d.Modules {
		if err := g.openAll(ctx, outline.ModuleFiles(file.name, module), false); err != nil {
			return err
		}
	}
	return nil
}

// counterparts returns the old commit's versions of a declaration. In Go, they may be in
// any file of the package.
func (g *graft) counterparts(file *graftFile, d *outline.Decl) []*outline.Decl {
	if file.old != nil {
		if found := file.old.outline.Find(d); len(found) > 0 {
			return found
		}
	}
	if file.today.Language != outline.Go || d.Kind == outline.Import || d.Title == "init" {
		return nil
	}
	var found []*outline.Decl
	for _, other := range g.files {
		sameFolder := path.Dir(other.place) == path.Dir(file.place)
		if sameFolder && other.old != nil && other.old.outline.Package == file.today.Package {
			found = append(found, other.old.outline.Find(d)...)
		}
	}
	return found
}

// willDo reports that the old commit can stay as it is, as far as a declaration goes.
func (g *graft) willDo(file *graftFile, d *outline.Decl, old []*outline.Decl) bool {
	implied := d.Kind == outline.Setup || d.Kind == outline.Group
	direct := implied || slices.Contains(g.seeds, d) || g.needed.hasAny(d.Defines)
	if len(old) == 0 {
		// What only today's version of a kept helper uses is not needed.
		return !direct && (d.Owner == "" || !g.takesType(d.Owner))
	}
	if isFixed(old[0]) || old[0].Text == d.Text && !g.dropped[old[0]] {
		return true
	}
	provided := set{}
	for _, version := range old {
		provided.add(slices.Concat(version.Defines, version.Offers))
	}
	lacksSomething := slices.ContainsFunc(slices.Concat(d.Defines, d.Offers), func(name string) bool {
		return g.needed[name] && !provided[name]
	})
	calledOtherwise := direct && d.Kind != outline.Setup && old[0].Signature != d.Signature
	return !g.changed(file, d) && !lacksSomething && !calledOtherwise && !g.dropped[old[0]]
}

// isFixed reports that an old declaration is never replaced or dropped as a whole.
func isFixed(d *outline.Decl) bool {
	return d.Product || d.Shared || d.Kind == outline.Group || d.Kind == outline.Import
}

// take puts today's version of a declaration in the place of the old ones.
func (g *graft) take(ctx context.Context, file *graftFile, d *outline.Decl, old []*outline.Decl) error {
	language := file.today.Language
	source := d.Text
	uses := d.Uses
	was := earlier(file.before, d)
	if was != nil && len(old) == 1 && !g.dropped[old[0]] && canMerge(language, was, old[0], d) {
		merged, err := g.target.tests.library.repo.MergeText(ctx, []byte(was.Text), []byte(old[0].Text), []byte(d.Text))
		if err == nil {
			source = string(merged)
			uses = slices.DeleteFunc(slices.Clone(uses), func(name string) bool {
				return name != outline.Anything && !mentions(source, strings.TrimPrefix(name, "."))
			})
			g.reached.add(old[0].Uses)
		} else if !errors.Is(err, git.ErrConflict) {
			return err
		}
	}
	g.taken[d] = source
	g.needed.add(uses)
	if d.Kind != outline.Group {
		g.target.quoted = append(g.target.quoted, outline.Strings(language, source)...)
	}
	if language == outline.Go || language == outline.Rust {
		for _, version := range old {
			g.broken.add(lostNames(version, d))
		}
	}
	return nil
}

// canMerge reports that the change from was to today can be made in an old version by
// itself. That keeps a new row in a table apart from rows that old code would fail. The
// changed lines must not build on anything that the old version lacks.
func canMerge(language outline.Language, was, old, today *outline.Decl) bool {
	if was.Text == today.Text || was.Text == old.Text || old.Signature != today.Signature {
		return false
	}
	known := strings.SplitAfter(was.Text, "\n")
	isKnown := func(line string) bool { return slices.Contains(known, line) }
	added := slices.DeleteFunc(strings.SplitAfter(today.Text, "\n"), isKnown)
	wasWords := outline.Words(language, was.Text)
	oldWords := outline.Words(language, old.Text)
	return !slices.ContainsFunc(outline.Words(language, strings.Join(added, "")), func(word string) bool {
		return slices.Contains(wasWords, word) && !slices.Contains(oldWords, word)
	})
}
