package failure

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/git-culprit/git-culprit/state"
)

var update = flag.Bool("update", false, "rewrite testdata/read")

// recorded returns what a project's runner printed, as testdata/record kept it.
func recorded(t testing.TB, project string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "output", project+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func read(output string) *state.Evidence {
	r := NewReader("/checkout")
	fmt.Fprint(r, output)
	return r.Evidence()
}

func tests(runner string, suitesAndNames ...string) []state.Test {
	var list []state.Test
	for i := 0; i < len(suitesAndNames); i += 2 {
		list = append(list, state.Test{Runner: runner, Suite: suitesAndNames[i], Name: suitesAndNames[i+1]})
	}
	return list
}

const (
	goAuth = "example.com/shop/auth"
	pyAuth = "tests.test_auth.Auth"
	pyFile = "tests/test_auth.py"
	jsFile = "test/auth.test.js"
	jsZero = "divide > zero (a+b)"
)

// asked holds, for each project, the tests whose statuses are compared: the first, the
// two that fail, the skipped one, the last, one that does not exist, and one elsewhere.
var asked = map[string][]state.Test{
	"go": tests("go", goAuth, "TestAdd", goAuth, "TestLogin", goAuth, "TestDivide/zero_(a+b)", goAuth, "TestLater",
		goAuth, "TestLast", goAuth, "TestNew", "example.com/shop/cart", "TestLogin"),
	"python": tests("unittest", pyAuth, "test_add", pyAuth, "test_login", pyAuth, "test_divide", pyAuth, "test_later",
		pyAuth, "test_very_last", pyAuth, "test_new", "tests.test_cart.Cart", "test_login"),
	"pytest": tests("pytest", pyFile, "test_add", pyFile, "test_login", pyFile, "TestDivide::test_by[zero - a.b]",
		pyFile, "test_later", pyFile, "test_last", pyFile, "test_new", "tests/test_cart.py", "test_login"),
	"jest": tests("jest", jsFile, "add", jsFile, "login", jsFile, jsZero, jsFile, "later", jsFile, "last",
		jsFile, "new", "test/cart.test.js", "login"),
	"vitest": tests("vitest", jsFile, "add", jsFile, "login", jsFile, jsZero, jsFile, "later", jsFile, "last",
		jsFile, "new", "test/cart.test.js", "login"),
	"mocha": tests("mocha", "", "auth > add", "", "auth > login", "", "auth > "+jsZero, "", "auth > later",
		"", "auth > divide > one", "", "auth > new", "", "cart > last"),
	"node": tests("node", jsFile, "add", jsFile, "login", jsFile, jsZero, jsFile, "later", jsFile, "last", jsFile, "new",
		"test/cart.test.js", "pay"),
	"tap":   tests("tap", "", "add", "", "login", "", jsZero, "", "later", "", "last", "", "new"),
	"cargo": tests("cargo", "shop", "add", "shop", "login", "shop", "divide::zero", "shop", "later", "shop", "divide::one", "shop", "new", "cart", "last"),
	"ctest": tests("ctest", "", "add", "", "login", "", "divide.zero", "", "later", "", "last", "", "new"),
}

func describe(e *state.Evidence, asked []state.Test) string {
	var out strings.Builder
	for _, test := range asked {
		fmt.Fprintf(&out, "%s ", StatusOf(e, test))
	}
	out.WriteString("\n")
	if e.Unbuilt {
		fmt.Fprintln(&out, "unbuilt:", e.ErrorFiles)
	}
	if e.Signal != "" {
		fmt.Fprintln(&out, "signal:", e.Signal)
	}
	for _, test := range e.Failed {
		fmt.Fprintf(&out, "%s (%s)\n", test.ID(), test.At)
		for _, line := range test.Lines {
			fmt.Fprintln(&out, "  |", line)
		}
	}
	return strings.ReplaceAll(out.String(), " \n", "\n")
}

func TestRealRunners(t *testing.T) {
	for project, asked := range asked {
		t.Run(project, func(t *testing.T) {
			var got strings.Builder
			for _, file := range recorded(t, project) {
				if strings.HasSuffix(file.Name, ".xml") {
					continue
				}
				e := read(string(file.Data))
				description := describe(e, asked)
				fmt.Fprintf(&got, "%s: %s", file.Name, description)
				if len(e.Failed) == 0 && (e.Unbuilt || e.Signal != "") {
					fmt.Fprintf(&got, "  > %s\n", strings.Join(e.Lines, "\n  > "))
				}

				windows := "\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n")
				if diff := cmp.Diff(e, read(windows)); diff != "" {
					t.Errorf("%s reads differently with a BOM and CRLF:\n%s", file.Name, diff)
				}
				Trim(e, slices.Concat(asked, e.Failed))
				if diff := cmp.Diff(description, describe(e, asked)); diff != "" {
					t.Errorf("%s reads differently once trimmed:\n%s", file.Name, diff)
				}
			}
			golden := filepath.Join("testdata", "read", project+".txt")
			if *update {
				if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
