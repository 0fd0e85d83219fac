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
	project := Project{
		PackageJSON: []byte(`{"scripts": {"test": "eslint . && npm run unit", "unit": "CI=1 jest", "all": "jest && eslint .",
			"loop": "npm run loop"}}`),
		Getenv: func(name string) string { return map[string]string{"GOFLAGS": "-mod=mod"}[name] },
	}
	for _, c := range []struct {
		test         state.Test
		args, script string
		want         string // arguments, script, then variables
	}{
		{test: goTest, args: "go test -race ./... -args -x", want: `go test -race app/auth -run=^TestA$/^b\.c$ -args -x`},
		{test: goTest, args: "timeout 9 go test -coverpkg ./... .", want: `timeout 9 go test -coverpkg ./... . -run=^TestA$/^b\.c$`},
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
		{test: goTest, args: "go test -run=^TestA$ ./..."},
		{test: goTest, script: "go test -run 'TestA/b.c' ./auth"},
		{test: state.Test{Runner: "unittest", Suite: "tests.A", Name: "test_b"}, args: "python -m unittest tests.A.test_b"},
		{test: pyTest, args: "pytest -k test_b"},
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
