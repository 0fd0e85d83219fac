package newtest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
)

var (
	// testName matches the names that test runners look for, and their snapshots.
	testName = regexp.MustCompile(`(?i:^test[_-].*\.(py|sh|rb|c|cc|cpp|lua|[cm]?js)$|^conftest\.py$|^tests\.(py|rs)$|` +
		`[_-](test|unittest)\.(go|py|sh|rb|c|cc|cpp|rs|exs|dart|lua|[cm]?[jt]sx?)$|_tests\.(py|rs)$|_spec\.(rb|lua)$|` +
		`\.(test|spec|cy)\.[cm]?[jt]sx?$|\.(bats|snap)$)`)
	// plainTestName matches the only test file of a small project.
	plainTestName = regexp.MustCompile(`^(?i)tests?\.(py|sh|rb|lua|c|cc|cpp|[cm]?[jt]s)$`)

	// testFolders hold nothing but tests, wherever they are.
	testFolders = []string{
		"tests", "testdata", "test_data", "test-data", "testsuite", "__tests__", "__mocks__", "__snapshots__", "__fixtures__",
		"testutil", "testutils", "test_utils", "test-utils", "testhelper", "testhelpers", "test_helpers", "test-helpers",
	}
	// doubtfulFolders may also be part of a program, such as its "test" subcommand.
	doubtfulFolders = []string{"test", "spec", "t", "testing", "e2e", "fixtures"}

	manifests = strings.Fields("package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml Gemfile mix.exs")
)

// mayHoldTests is true of all that [tree.isTest] is, and of code with tests inside. It needs no tree.
func mayHoldTests(name string) bool {
	inTestFolder := slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(name)), "/"), func(folder string) bool {
		return slices.Contains(testFolders, folder) || slices.Contains(doubtfulFolders, folder)
	})
	isNamedSo := testName.MatchString(path.Base(name)) || plainTestName.MatchString(path.Base(name))
	return inTestFolder || isNamedSo || outline.LanguageOf(name) == outline.Rust
}

// isTest reports whether a file is a test, or is only there for tests. In doubt it is
// not, since carrying product code would test today's code on every commit.
func (t *tree) isTest(name string) bool {
	if testName.MatchString(path.Base(name)) {
		return true
	}
	if plainTestName.MatchString(path.Base(name)) && t.isProjectRoot(path.Dir(name)) {
		return true
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		folder := strings.ToLower(path.Base(dir))
		if slices.Contains(testFolders, folder) {
			return true
		}
		if slices.Contains(doubtfulFolders, folder) && t.holdsOnlyTests(dir, name) {
			return true
		}
	}
	return false
}

// holdsOnlyTests decides about one of the [doubtfulFolders], for a file in it.
func (t *tree) holdsOnlyTests(dir, name string) bool {
	parent := path.Dir(dir)
	switch extension := path.Ext(name); {
	case extension == ".go":
		return false // Any Go package may be imported by the program.
	case path.Base(dir) == "spec" && (extension == ".json" || extension == ".yaml" || extension == ".yml"):
		return false // It may be the specification that code is made from.
	case t.isProjectRoot(parent):
		return true
	case path.Base(dir) != "test":
		return false
	case path.Base(parent) == "src" && t.has(path.Join(parent, "main")+"/"):
		return true // Maven's layout.
	}
	return slices.ContainsFunc(t.folder(dir), func(file string) bool {
		return path.Ext(file) != ".go" && testName.MatchString(path.Base(file))
	})
}

func (t *tree) isProjectRoot(dir string) bool {
	return dir == "." || slices.ContainsFunc(manifests, func(name string) bool { return t.has(path.Join(dir, name)) })
}
