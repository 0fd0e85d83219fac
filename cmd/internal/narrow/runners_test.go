//go:build unix

package narrow

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A project is one of package failure's, committed to a repository. Two of its tests fail. One is
// renamed to what a shell would run, where the runner allows that.
type project struct {
	t      *testing.T
	files  files
	tree   *worktree.Worktree
	commit string
}

func unpack(t *testing.T, name string) *project {
	t.Helper()
	archive, err := txtar.ParseFile("../failure/testdata/projects.txtar")
	if err != nil {
		t.Fatal(err)
	}
	const hostile = "zero $(touch pwned) `touch pwned` 'é' [a|b"
	rename := strings.NewReplacer(`"zero (a+b)"`, `"`+hostile+`"`, "zero - a.b", "zero $(touch pwned) 'x' - y")
	p := &project{t: t, files: files{}}
	own := &txtar.Archive{Files: []txtar.File{{Name: ".gitignore", Data: []byte("*\n")}}}
	for _, f := range archive.Files {
		if path, isOwn := strings.CutPrefix(f.Name, name+"/"); isOwn {
			p.files[path] = rename.Replace(string(f.Data))
			own.Files = append(own.Files, txtar.File{Name: path, Data: []byte(p.files[path])})
		}
	}
	root := t.TempDir()
	if err := txtar.Write(own, root); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-ec", `git init -q; git add -f .
		git -c user.name=Dev -c user.email=dev@example.com commit -q -m one; git rev-parse HEAD`)
	cmd.Dir = root
	commit, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	p.commit = strings.TrimSpace(string(commit))
	repo, err := git.Open(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	place := t.TempDir()
	if err := os.Symlink(filepath.Join(os.Getenv("CULPRIT_TEST_JEST"), "node_modules"), filepath.Join(place, "node_modules")); err != nil {
		t.Fatal(err)
	}
	if p.tree, err = worktree.Claim(t.Context(), repo, place, worktree.Check{Root: root, Session: "s"}, worktree.Slot{}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.tree.Close() })
	return p
}

func (p *project) run(c Command) (*state.Evidence, string) {
	p.t.Helper()
	var output strings.Builder
	result, err := failure.Probe(p.t.Context(), p.tree, worktree.Probe{Commit: p.commit, Command: c.Args, Script: c.Script, Env: c.Env}, &output)
	p.t.Logf("%q:\n%s", c, &output)
	if err != nil {
		p.t.Fatal(err)
	}
	if strings.Contains(output.String(), "git-culprit-reports") && !strings.Contains(c.Script, "$OFF") {
		p.t.Error("the output names the folder for reports")
	}
	if _, err := os.Stat(filepath.Join(p.tree.Dir(), "pwned")); err == nil {
		p.t.Error("a shell ran a test's name")
	}
	return result.Evidence, output.String()
}

func need(t *testing.T, programOrFile string) {
	t.Helper()
	_, err := exec.LookPath(programOrFile)
	if filepath.IsAbs(programOrFile) {
		_, err = os.Stat(programOrFile)
	}
	if err != nil && os.Getenv("CULPRIT_TEST_NO_SKIP") == "" {
		t.Skipf("%s is not installed", programOrFile)
	}
}

func TestRealRunnersNameTestsAndRunOnlyOne(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("PATH", filepath.Join(os.Getenv("CULPRIT_TEST_JEST"), "node_modules", ".bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	// Maven gets its plugins from Debian's packages, through a folder of links that it may write to.
	const maven = "test -e m2 || cp -Rs /usr/share/maven-repo m2; mvn -o -B -Dmaven.repo.local=m2 test"
	for _, c := range []struct {
		runner, project, needs string
		checks                 []string
		// passing is a test that must be seen to pass, at shows where login fails.
		passing, at string
	}{
		{"go", "go", "go", []string{"go test ./...", "make test"}, "", "auth/login_test.go:30"},
		{"unittest", "python", "python3", []string{"python3 -m unittest"}, "", "tests/test_auth.py:15"},
		{"pytest", "pytest", "pytest", []string{"pytest -q", "pytest --tb short", "eval 'pytest -q'"}, "test_add", "tests/test_auth.py:16"},
		{"jest", "jest", "jest", []string{"npm test"}, "", "test/auth.test.js:4"},
		{"vitest", "vitest", "vitest", []string{"vitest run"}, "", "test/auth.test.js:5"},
		{"mocha", "mocha", "mocha", []string{"mocha", "eval 'mocha --exit'"}, "auth > add", "test/auth.js:7"},
		{"node", "node", "node", []string{"node --test test/auth.test.js", "npm test"}, "add", "test/auth.test.js:6"},
		{"cargo", "cargo", "cargo", []string{"cargo test --offline --lib"}, "add", "src/lib.rs:11"},
		{"nextest", "cargo", "cargo-nextest", []string{"cargo nextest run --offline --no-fail-fast"}, "add", "src/lib.rs:11"},
		{"ctest", "ctest", "ctest", []string{"test -e Makefile || cmake .; ctest"}, "add", ""},
		{"meson", "meson", "meson", []string{"test -e b || meson setup b; meson test -C b"}, "add", ""},
		{"automake", "automake", "automake", []string{"test -e Makefile || { autoreconf -i; ./configure; }; make check"}, "add", ""},
		{"googletest", "gtest", "/usr/include/gtest", []string{"make test"}, "add", "auth.cc:6"},
		{"rspec", "rspec", "rspec", []string{"rspec", "eval rspec"}, "auth add", "spec/auth_spec.rb:5"},
		{"phpunit", "phpunit", "phpunit", []string{"phpunit tests"}, "", "tests/AuthTest.php:7"},
		{"maven", "java", "/usr/share/maven-repo/org/apache/maven/surefire", []string{maven}, "add", "src/test/java/shop/AuthTest.java:9"},
		{"gradle", "java", "gradle", []string{"gradle -g .home --offline --no-daemon test"}, "add", "src/test/java/shop/AuthTest.java:9"},
	} {
		t.Run(c.runner, func(t *testing.T) {
			need(t, c.needs)
			p := unpack(t, c.project)
			whole, _ := p.run(Command{Script: c.checks[0]})
			named := func(word string) int {
				return slices.IndexFunc(whole.Failed, func(t state.Test) bool { return strings.Contains(strings.ToLower(t.Name), word) })
			}
			if len(whole.Failed) != 2 || named("divide") < 0 || named("login") < 0 {
				t.Fatalf("the whole check gave %#v", whole.Failed)
			}
			login := whole.Failed[named("login")]
			if login.Runner != c.runner || login.At != c.at || !strings.Contains(strings.Join(login.Lines, "\n"), "401") {
				t.Errorf("got %#v", login)
			}
			passing, want := state.Test{Runner: c.runner, Suite: login.Suite, Name: c.passing}, failure.Passed
			if c.passing == "" {
				want = failure.Inferred
			}
			if got := failure.StatusOf(whole, passing); got != want {
				t.Errorf("a test that does not fail is %s, want %s", got, want)
			}
			wanted := whole.Failed[named("divide")]
			for _, check := range c.checks {
				narrowed, ok := To([]state.Test{wanted}, Command{Script: check}, p.files)
				if !ok {
					t.Fatalf("%s was not narrowed", check)
				}
				if got, _ := p.run(narrowed); len(got.Failed) != 1 || got.Failed[0].ID() != wanted.ID() {
					t.Errorf("%s: got %#v", check, got.Failed)
				}
			}
		})
	}
}

func TestReportsAddToTheUsersSettings(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Run("rspec", func(t *testing.T) {
		need(t, "rspec")
		e, output := unpack(t, "rspec").run(Command{Script: "rspec", Env: []string{"SPEC_OPTS=-e login"}})
		if len(e.Failed) != 1 || !strings.Contains(output, "auth\n  login (FAILED") {
			t.Errorf("the user's filter or format is lost: %v", e.Failed)
		}
	})
	t.Run("pytest", func(t *testing.T) {
		need(t, "pytest")
		p := unpack(t, "pytest")
		add := state.Test{Runner: "pytest", Suite: "tests/test_auth.py", Name: "test_add"}
		e, _ := p.run(Command{Script: "pytest", Env: []string{"PYTEST_ADDOPTS=--junitxml=mine.xml"}})
		if _, err := os.Stat(filepath.Join(p.tree.Dir(), "mine.xml")); err != nil || failure.StatusOf(e, add) != failure.Passed {
			t.Errorf("the user's own report is not written and read: %v", err)
		}
		// Without its plugin, pytest refuses the switch.
		if e, _ := p.run(Command{Script: `pytest -p "$OFF"`, Env: []string{"OFF=no:junitxml"}}); len(e.Failed) != 2 {
			t.Errorf("got %v", e.Failed)
		}
	})
}
