// Package newtest carries a new test back to commits that lack it.
//
// Say that a change adds TestMul to math_test.go, along with a helper and a fix in
// math.go. Copying math_test.go to an old commit would bring today's other tests, which
// may not build there. So the test is grafted: the old commit's own math_test.go gets
// TestMul, and whichever helpers and imports TestMul needs and that commit lacks. A helper
// that the old commit has stays as it is, since it fits the old code. The fix in math.go
// is product code, and is never carried.
//
// That takes a language that package outline reads. In any other, the change to a test
// file is merged into the old file as text.
package newtest

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Tests are what a change did to tests. One goroutine uses them at a time.
type Tests struct {
	library *library
	// The change leads from the commit base, with the files before, to the files today.
	base          string
	before, today *tree
	// seeds holds the declarations to carry, by the path of their file.
	seeds map[string][]*outline.Decl
	// plain lists the changed files that are carried whole: fixtures, scripts, and
	// tests in other languages.
	plain []string
	// added lists the other new files, any of which may be a fixture.
	added []string
}

// Between finds what changed in tests from one commit to another. If failing names any
// tests, as their runner prints them, then other tests are left out.
func Between(ctx context.Context, repo *git.Repo, from, to string, failing []string) (*Tests, error) {
	t := &Tests{library: &library{repo: repo, texts: map[textKey]*text{}}, base: from, seeds: map[string][]*outline.Decl{}}
	// Listing the trees of a large project takes long, so that waits for a sign of tests.
	changes, err := repo.Changes(ctx, from, to)
	if !slices.ContainsFunc(changes, func(c git.Change) bool { return mayHoldTests(c.Path) }) {
		return t, err
	}
	if t.before, err = t.library.tree(ctx, from); err != nil {
		return nil, err
	}
	if t.today, err = t.library.tree(ctx, to); err != nil {
		return nil, err
	}
	var candidates []candidate
	for _, name := range t.today.paths() {
		if t.today.entries[name] == t.before.entries[name] || t.today.entries[name].IsSubmodule() {
			continue
		}
		found, err := t.sort(ctx, name)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, found...)
	}
	for _, c := range choose(candidates, failing) {
		t.seeds[c.path] = append(t.seeds[c.path], c.decl)
	}
	return t, nil
}

// A candidate is a declaration for tests, in a file that changed.
type candidate struct {
	path string
	decl *outline.Decl
	// isNew declarations are changed ones too.
	changed, isNew bool
}

// sort decides how a changed file is carried. If that is in pieces, it returns them.
func (t *Tests) sort(ctx context.Context, name string) ([]candidate, error) {
	if !t.today.isTest(name) && !t.isMixed(name) {
		if !t.before.has(name) {
			t.added = append(t.added, name)
		}
		return nil, nil
	}
	today, err := t.library.outlined(ctx, t.today, name, t.isMixed(name))
	if err != nil {
		return nil, err
	}
	if !t.comesInPieces(name, today) {
		if !t.isMixed(name) {
			t.plain = append(t.plain, name)
		}
		return nil, nil
	}
	before, err := t.library.outlined(ctx, t.before, name, t.isMixed(name))
	if err != nil {
		return nil, err
	}
	var found []candidate
	for _, d := range today.Root.All() {
		if !d.Product && d.Kind != outline.Group && d.Kind != outline.Import {
			was := earlier(before, d)
			found = append(found, candidate{path: name, decl: d, changed: differs(was, d), isNew: was == nil})
		}
	}
	return found, nil
}

// isMixed reports that a file is product code, in a language that keeps tests beside it.
func (t *Tests) isMixed(name string) bool {
	return outline.LanguageOf(name) == outline.Rust && !t.today.isTest(name)
}

// comesInPieces tells a file of tests from a script, a helper module or a fixture.
func (t *Tests) comesInPieces(name string, file *outline.File) bool {
	if file == nil || slices.Contains(strings.Split(name, "/"), "testdata") {
		return false
	}
	hasTests := slices.ContainsFunc(file.Root.All(), func(d *outline.Decl) bool { return d.Kind == outline.Test })
	return hasTests || t.isMixed(name) || strings.HasSuffix(name, "_test.go") || path.Base(name) == "conftest.py"
}

// earlier returns a declaration as another version of its file has it, or nil.
func earlier(file *outline.File, d *outline.Decl) *outline.Decl {
	if file == nil {
		return nil
	}
	if found := file.Find(d); len(found) > 0 {
		return found[0]
	}
	return nil
}

func differs(was, d *outline.Decl) bool { return was == nil || was.Text != d.Text }

// choose picks what to carry for the sake of the failing tests.
func choose(candidates []candidate, failing []string) []candidate {
	pick := func(fits func(candidate) bool) []candidate {
		return slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !fits(c) })
	}
	isTest := func(c candidate) bool { return c.decl.Kind == outline.Test }
	if len(failing) == 0 {
		return pick(func(c candidate) bool { return c.changed })
	}
	// Tests in different groups may share a title, so the groups count if they are named.
	if named := pick(func(c candidate) bool { return isTest(c) && isNamed(c.decl, failing, true) }); len(named) > 0 {
		return named
	}
	if named := pick(func(c candidate) bool { return isTest(c) && isNamed(c.decl, failing, false) }); len(named) > 0 {
		return named
	}
	// The test gets its name while it runs, or is elsewhere and uses a helper that changed.
	return pick(func(c candidate) bool {
		if isTest(c) {
			return c.changed && c.decl.Title == ""
		}
		return c.changed && (!c.isNew || len(c.decl.Defines) == 0)
	})
}

// isNamed reports whether one of the names is that of a test.
func isNamed(test *outline.Decl, names []string, withGroups bool) bool {
	return test.Title != "" && slices.ContainsFunc(names, func(name string) bool {
		for group := test.Parent; withGroups && group != nil; group = group.Parent {
			if !mentions(name, group.Title) {
				return false
			}
		}
		return mentions(name, test.Title)
	})
}

// mentions reports whether a text has a phrase, and not as part of a longer word.
func mentions(text, phrase string) bool {
	inWord := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; phrase != ""; {
		at := strings.Index(text[from:], phrase)
		if at < 0 {
			return false
		}
		at += from
		if !inWord(utf8.DecodeLastRuneInString(text[:at])) && !inWord(utf8.DecodeRuneInString(text[at+len(phrase):])) {
			return true
		}
		from = at + 1
	}
	return true
}

// Paths lists the changed files that there is something to carry from.
func (t *Tests) Paths() []string {
	paths := slices.AppendSeq(slices.Clone(t.plain), maps.Keys(t.seeds))
	slices.Sort(paths)
	return paths
}

// Patch returns what gives a commit the tests. If onto is set, it is for the merge of
// the commit onto that one. It is empty if the commit has the tests, or no place for them.
func (t *Tests) Patch(ctx context.Context, commit, onto string) ([]byte, error) {
	if len(t.seeds)+len(t.plain) == 0 {
		return nil, nil
	}
	target, err := t.newTarget(ctx, commit, onto)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(t.seeds)) {
		if err := target.graft(ctx, name, t.seeds[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range t.plain {
		if err := target.mergePlain(ctx, name); err != nil {
			return nil, err
		}
	}
	target.supplyFixtures()
	return target.patch(ctx)
}
