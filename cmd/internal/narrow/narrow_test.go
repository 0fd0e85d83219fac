package narrow

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/state"
)

func TestTo(t *testing.T) {
	var (
		goTest   = state.Test{Runner: "go", Suite: "app/auth", Name: "TestA/b.c"}
		pyTest   = state.Test{Runner: "pytest", Suite: "tests/test_a.py", Name: "A::test_b[x y]"}
		jestTest = state.Test{Runner: "jest", Suite: "a.test.js", Name: "$(b)"}
	)
	const jestFilter = `--testNamePattern=^\s*(\x24\x28b\x29)$ a.test.js`
	project := files{
		"package.json": `{"scripts": {"test": "eslint . && npm run unit", "unit": "CI=1 jest", "all": "jest && eslint .",
			"loop": "npm run loop"}}`,
		"a.test.js": "", "tests/test_a.py": "",
	}
	t.Setenv("GOFLAGS", "-mod=mod")
	t.Setenv("PYTEST_ADDOPTS", "")
	for _, c := range []struct {
		test         state.Test
		args, script string
		want         string // arguments, script, then variables
	}{
		{test: goTest, args: "go test -race ./... -args -x", want: `go test -race app/auth -run=^TestA$/^b\.c$ -args -x`},
		{test: goTest, args: "timeout 9 go test -coverpkg ./... .", want: `timeout 9 go test -coverpkg ./... . -run=^TestA$/^b\.c$`},
		{test: state.Test{Runner: "go", Suite: "app", Name: "TestA/b/#07/c"}, args: "go test", want: "go test -run=^TestA$/^b$"},
		{test: goTest, args: "make test", want: `make test GOFLAGS=-mod=mod -run=^TestA$/^b\.c$`},
		{
			test: goTest, script: `cd "$dir" && go test -tags 'a b' $(go list ./...) 2>&1 | cat`,
			want: `cd "$dir" && go test -tags 'a b' $(go list ./...) "$CULPRIT_NARROW_1" 2>&1 | cat CULPRIT_NARROW_1=-run=^TestA$/^b\.c$`,
		},
		{test: goTest, script: "go test ./a; go test ./b", want: `go test ./a; go test ./b GOFLAGS=-mod=mod -run=^TestA$/^b\.c$`},
		{test: pyTest, args: "python -m pytest -q", want: "python -m pytest -q tests/test_a.py::A::test_b[x y]"},
		{test: pyTest, args: "uv run pytest -xv tests/", want: "uv run pytest -xv tests/test_a.py::A::test_b[x y]"},
		{test: pyTest, args: "pytest --cov tests", want: "pytest --cov tests -k (A and test_b) -o python_files=test_a.py"},
		{test: pyTest, args: "make pytest", want: "make pytest PYTEST_ADDOPTS=-k '(A and test_b)' -o python_files=test_a.py"},
		{test: pyTest, args: "sh -ec pytest", want: `sh -ec pytest "$CULPRIT_NARROW_1" CULPRIT_NARROW_1=tests/test_a.py::A::test_b[x y]`},
		{test: jestTest, args: "npx jest", want: "npx jest " + jestFilter},
		{test: jestTest, args: "yarn unit", want: "yarn unit " + jestFilter},
		{test: jestTest, args: "npm test", want: "npm test -- -- " + jestFilter},
		{test: jestTest, args: "pnpm test", want: "pnpm run test -- " + jestFilter},
		{test: state.Test{Runner: "pytest", Suite: "moved.py", Name: "test_b"}, args: "pytest", want: "pytest -k (test_b)"},
		{test: state.Test{Runner: "pytest", Suite: "tests/test_a.py"}, args: "pytest", want: "pytest tests/test_a.py"},
		{test: javaTest("gradle"), args: "./gradlew clean :app:test -i", want: "./gradlew clean :app:test --tests a.CartTest.pays -i"},
		{test: javaTest("gradle"), args: "./gradlew build"},
		{test: jestTest, args: "ssh box jest"},
		{test: jestTest, args: "npm run all"},
		{test: jestTest, args: "npm run loop"},
		{test: jestTest, args: "make test"},
		{test: jestTest, script: "jest 'unclosed"},
		{test: state.Test{Runner: "tap", Name: "a"}, args: "prove"},
	} {
		got, ok := To([]state.Test{c.test}, Command{Args: strings.Fields(c.args), Script: c.script}, project)
		text := strings.TrimSpace(strings.Join(got.Args, " ") + got.Script + " " + strings.Join(got.Env, " "))
		if diff := cmp.Diff(c.want, text); diff != "" || ok != (c.want != "") {
			t.Errorf("%s%s: got %t\n%s", c.args, c.script, ok, diff)
		}
	}
	if _, ok := To([]state.Test{goTest, pyTest}, Command{Args: []string{"make"}}, project); ok {
		t.Error("tests of two runners were narrowed")
	}
}

func TestPicks(t *testing.T) {
	goTest := state.Test{Runner: "go", Suite: "app/auth", Name: "TestA/b.c"}
	for script, test := range map[string]state.Test{
		"go test -run=^TestA$ ./...":        goTest,
		"go test -run 'TestA/b.c' ./auth":   goTest,
		"python -m unittest tests.A.test_b": {Runner: "unittest", Suite: "tests.A", Name: "test_b"},
		"pytest -k test_b":                  {Runner: "pytest", Suite: "tests/test_a.py", Name: "A::test_b[x y]"},
	} {
		if !Picks([]state.Test{test}, Command{Script: script}) {
			t.Errorf("%s does not pick %s", script, test)
		}
	}
	if Picks([]state.Test{goTest}, Command{Script: "go test -run TestB ./auth"}) {
		t.Error("its package was taken for the test")
	}
}

func javaTest(runner string) state.Test {
	return state.Test{Runner: runner, Suite: "a.CartTest", Name: "pays(int)[2]"}
}

// files implements [toolchain.Files].
type files map[string]string

func (f files) Has(name string) bool {
	_, has := f[name]
	return has
}

func (f files) Read(name string) string { return f[name] }
