// Package newtest carries what a change did to a failing test back to older commits.
//
// Say that a change adds a test of multiplication to a file of tests, along with a helper and
// a fix. Copying that file to an old commit would bring today's other tests, which may not build
// there. So the hunk that names the test is put into the old commit's own file, with the helpers,
// imports and fixtures that it names and that commit lacks. The fix stays behind.
//
// All this is a guess from words and indentation. The search tries it, and widens its [state.Reach] if
// the test is still not there.
package newtest

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// maxSearched is how many files a change may have for all to be searched for the test's name.
const maxSearched = 30

var (
	testPath = regexp.MustCompile(`(?i:(^|[^a-z])((conf|unit)?test(s|data|suite|utils?|helpers?)?|specs?|fixtures?|` +
		`golden|snap(shots?)?|expected|e2e|bats)([^a-z]|$))|Tests?[./]|(^|/)(t/|test\w+\.\w+$)`)
	placeholder = regexp.MustCompile(` *([$#]\{.*?\}|%\w|\\.) *`)
	dataPath    = regexp.MustCompile(`(?i)(^|/)testdata/|` +
		`\.(jsonl?|txt|[ct]sv|xml|ya?ml|gold(en)?|snap|dat|bin|in|out|ok|(std)?err|stdout|exp(ected)?|png|zip|gz)$`)
)

// IsForTests reports that a file is named like a test, or like what only tests use.
func IsForTests(name string) bool { return testPath.MatchString(name) }

// IsData reports that a file is named like one that no program runs.
func IsData(name string) bool { return dataPath.MatchString(name) && !project.IsOfBuild(name) }

// Tests are what a change did to tests. One goroutine uses them at a time.
type Tests struct {
	repo *git.Repo
	// The change leads from the commit base, with the files before, to the files today.
	base          string
	before, today tree
	// named is that of the [Request].
	named []string
	// seeds holds the blocks to carry by their file, and whole the files whose every hunk is.
	seeds map[string][]*block
	whole []string
	// replaces says that those take the place of an old commit's, and followsRenames that a file
	// which has been renamed since is changed under its old name.
	replaces, followsRenames bool
	// hasRows says that a failing test is a part of another.
	hasRows bool
	// IsUnnamed says that no block has the title of one, so any change to a file that is named like a test counts.
	IsUnnamed bool
	// files holds those that have been read, by their hash.
	files map[string]*file
}

// A Request says which change is to be carried.
type Request struct {
	From, To string
	// Failing may hold tests with no runner, which are only lines that the failure printed. With no
	// others, all changes to tests count.
	Failing []state.Test
	Reach   state.Reach
	// Named holds the paths that the check is given. What is in a new folder among them is its input, and so data.
	Named []string
}

// Between finds what the change from one commit to another did to some failing tests.
func Between(ctx context.Context, repo *git.Repo, r Request) (*Tests, error) {
	from, to, failing, reach := r.From, r.To, r.Failing, r.Reach
	t := &Tests{repo: repo, base: from, named: r.Named, seeds: map[string][]*block{}, files: map[string]*file{}}
	t.replaces = reach == state.WholeFiles
	if reach == state.FormerFiles {
		t.followsRenames, reach = true, state.TestHunks
	}
	t.hasRows = slices.ContainsFunc(failing, failure.IsSubtest)
	changes, err := repo.Changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, c := range changes {
		mayNameTest := len(failing) > 0 && len(changes) <= maxSearched || isFileOf(failing, c.Path)
		if reach != state.TestHunks || testPath.MatchString(c.Path) || mayNameTest {
			names = append(names, c.Path)
		}
	}
	if len(names) == 0 {
		return t, nil // Listing the trees of a large project takes long.
	}
	if t.before, err = repo.Entries(ctx, from); err != nil {
		return nil, err
	}
	if t.today, err = repo.Entries(ctx, to); err != nil {
		return nil, err
	}
	return t, t.choose(ctx, slices.DeleteFunc(names, func(name string) bool { return t.today[name].Hash == "" }), failing, reach)
}

// Titles returns those of the tests that are carried by themselves, and not with their whole file.
func (t *Tests) Titles() (titles []string) {
	for _, name := range slices.Sorted(maps.Keys(t.seeds)) {
		for _, b := range t.seeds[name] {
			if b.isTest() && !slices.Contains(titles, b.title) {
				titles = append(titles, b.title)
			}
		}
	}
	return titles
}

// choose sorts the changed files into those that are carried whole, in part, and not at all.
func (t *Tests) choose(ctx context.Context, names []string, failing []state.Test, reach state.Reach) error {
	hasNames := slices.ContainsFunc(failing, func(test state.Test) bool { return test.Runner != "" })
	var named []match
	var scripts []string
	for _, name := range names {
		today, errToday := t.read(ctx, t.today[name])
		before, errBefore := t.read(ctx, t.before[name])
		if err := cmp.Or(errToday, errBefore); err != nil {
			return err
		}
		isForTests := testPath.MatchString(name)
		switch {
		case t.today[name].IsSubmodule():
		case reach == state.AllHunks, (reach == state.FileHunks || t.replaces) && isForTests, IsData(name) && (reach == state.DataHunks || isForTests):
			t.whole = append(t.whole, name)
		case reach == state.DataHunks && t.IsInput(name):
			t.whole = append(t.whole, name)
		case !IsData(name) && today.blocks().holds((*block).isTest):
			found := matches(name, today.blocks(), failing, 0)
			isOwn := !hasNames || isFileOf(failing, name) || isForTests && slices.ContainsFunc(found, match.isAnywhere)
			changed := changedIn(before.blocks(), today.blocks(), isOwn)
			if isForTests && len(changed) > 0 {
				t.seeds[name] = changed
			}
			named = append(named, slices.DeleteFunc(found, func(m match) bool {
				isChanged := slices.ContainsFunc(changed, m.isIn)
				return m.test.Runner == "" && !isChanged || !isOwn && m.block.holds((*block).isTest)
			})...)
		case isForTests:
			scripts = append(scripts, name)
		}
	}
	if len(named) == 0 {
		// The test gets its name while it runs, or uses a helper that has changed.
		t.whole = append(t.whole, scripts...)
		t.IsUnnamed = true
		return nil
	}
	changed := t.seeds
	t.seeds = map[string][]*block{}
	for _, m := range named {
		if slices.ContainsFunc(named, m.isWorseThan) {
			continue
		}
		t.seeds[m.path] = append(t.seeds[m.path], m.block)
		file, err := t.read(ctx, t.today[m.path])
		if err != nil {
			return err
		}
		used := usedBy(m.block, file.blocks())
		for _, b := range changed[m.path] {
			if (m.needs(b) || slices.Contains(used, b)) && !slices.Contains(t.seeds[m.path], b) {
				t.seeds[m.path] = append(t.seeds[m.path], b)
			}
		}
	}
	return nil
}

// IsInput reports that a file is in a new folder which the check is pointed at, as by "sample" or "sample/*.c".
func (t *Tests) IsInput(name string) bool {
	return slices.ContainsFunc(files.FoldersAbove(name), func(folder string) bool {
		isNamed := slices.ContainsFunc(t.named, func(named string) bool { return files.Within(named, folder) })
		return isNamed && !hasFolder(t.before, folder)
	})
}

// changedIn returns the smallest blocks that a change adds or alters, with or without the tests.
// A new helper is left to whoever names it, but a bare statement may be an assertion.
func changedIn(before, today *block, withTests bool) (changed []*block) {
	for _, child := range today.children {
		switch was := before.find(child); {
		case child.isLike(was), was == nil && child.kind != statement && !child.isTest() && !child.holds((*block).isTest):
		case was != nil && child.holds((*block).isTest) && was.lead+was.head == child.lead+child.head:
			changed = append(changed, changedIn(was, child, withTests)...)
		case withTests || was != nil && !child.isTest():
			changed = append(changed, child)
		}
	}
	return changed
}

// A match is a block whose title is in a failing test's name.
type match struct {
	path  string
	test  state.Test
	block *block
	// score is how much of the name it and its groups make up, as tests may share a title.
	score int
}

func (m match) isIn(b *block) bool {
	return b == m.block || b.holds(func(inner *block) bool { return inner == m.block })
}

// isAnywhere reports that the test failed in product code, which says nothing of its own file.
func (m match) isAnywhere() bool { return m.test.At != "" && !testPath.MatchString(m.test.At) }

// needs reports that another block is the test's table, although it looks like a test, or has the
// line that makes the test run.
func (m match) needs(b *block) bool {
	names := func(user, used *block) bool { return len(used.names) > 0 && text.Mentions(user.text(), used.names[0]) }
	return !m.isIn(b) && (b.isTest() && names(m.block, b) || names(b, m.block))
}

// usedBy returns the helpers of a file that a test names, and those that they name in turn.
func usedBy(test, file *block) (used []*block) {
	said := words{}
	said.add(test.text())
	for known := -1; known < len(used); {
		known = len(used)
		for _, b := range file.children {
			isNamed := slices.ContainsFunc(b.names, func(name string) bool { return said[name] })
			if isNamed && b.kind == helper && !slices.Contains(used, b) {
				used = append(used, b)
				said.add(b.text())
			}
		}
	}
	return used
}

func (m match) isWorseThan(other match) bool {
	return m.test.ID() == other.test.ID() && m.score < other.score
}

func matches(name string, group *block, failing []state.Test, score int) (found []match) {
	for _, test := range failing {
		for _, child := range group.children {
			own := score
			if hasTitle(test.Suite+" "+test.Name, child) {
				own += len(child.title)
			} else if child.isTest() {
				own--
			}
			if hasTitle(test.Name, child) {
				found = append(found, match{path: name, test: test, block: child, score: own})
			}
			found = append(found, matches(name, child, []state.Test{test}, own)...)
		}
	}
	return found
}

// hasTitle allows for the parts of a title that are filled in, and for runners that write its spaces
// as underscores.
func hasTitle(name string, b *block) bool {
	parts := slices.DeleteFunc(placeholder.Split(b.title, -1), func(part string) bool { return part == "" })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool {
		return !text.Mentions(name, part) && !text.Mentions(name, strings.ReplaceAll(part, " ", "_"))
	})
}

// isFileOf reports that one of some tests may be in a file.
func isFileOf(tests []state.Test, name string) bool {
	return slices.ContainsFunc(tests, func(t state.Test) bool {
		place, _, _ := strings.Cut(t.At, ":")
		isAnywhere := t.Runner != "" && place == "" && path.Ext(t.Suite) != path.Ext(name) && testPath.MatchString(name)
		return isAnywhere || path.Base(place) == path.Base(name) || t.Suite != "" && strings.HasSuffix(name, t.Suite)
	})
}
