//go:build unix

package failure

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// prober commits what a script writes, and returns a way to probe that commit.
func prober(t *testing.T, files string, check worktree.Check) func(worktree.Probe) Result {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	check.Root = t.TempDir()
	check.Session = "s"
	cmd := exec.Command("sh", "-ec", files+`
		git init -q; git add .; git -c user.name=Dev -c user.email=dev@example.com commit -q --allow-empty -m one
		git rev-parse HEAD`)
	cmd.Dir = check.Root
	commit, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	repo, err := git.Open(t.Context(), check.Root)
	if err != nil {
		t.Fatal(err)
	}
	w, err := worktree.Claim(t.Context(), repo, t.TempDir(), check, worktree.Slot{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return func(p worktree.Probe) Result {
		t.Helper()
		p.Commit = strings.TrimSpace(string(commit))
		result, err := Probe(t.Context(), w, p, io.Discard)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func TestProbeReadsTheCheckOrTheBuildThatFailed(t *testing.T) {
	probe := prober(t, "mkdir -p src/auth; touch src/a.c src/auth/login_test.go", worktree.Check{
		Subdir: "src", Build: `echo "a.c:1:1: error: no$WORD"; echo built >>log; test ! -e broken`, Script: "kill -SEGV $$",
	})
	if r := probe(worktree.Probe{}); r.Run.Signal != "SIGSEGV" || r.Evidence.Signal != "SIGSEGV" || r.Evidence.Lines != nil {
		t.Errorf("a silent crash gave %+v and %+v", r.Run, r.Evidence)
	}

	// Another command needs no new build.
	e := probe(worktree.Probe{Script: `echo "$WORD $PWD"; cat log`, Env: []string{"WORD=a b"}}).Evidence
	if diff := cmp.Diff([]string{"a b src", "built"}, e.Lines); diff != "" {
		t.Error(diff)
	}

	const output = "--- FAIL: TestLogin (0.00s)\n    login_test.go:8: no\nFAIL\nFAIL\texample.com/shop/auth\t1s\n"
	e = probe(worktree.Probe{Command: []string{"printf", "%s", output}}).Evidence
	if len(e.Failed) != 1 || e.Failed[0].At != "src/auth/login_test.go:8" {
		t.Errorf("got %+v", e.Failed)
	}

	breaks := worktree.Patch{Name: "p", Diff: []byte("diff --git a/src/broken b/src/broken\nnew file mode 100644\n" +
		"--- /dev/null\n+++ b/src/broken\n@@ -0,0 +1 @@\n+x\n")}
	r := probe(worktree.Probe{Patches: []worktree.Patch{breaks}, Env: []string{"WORD=leaked"}})
	got := [][]string{r.Evidence.ErrorFiles, r.Evidence.Lines}
	if diff := cmp.Diff([][]string{{"src/a.c"}, {"a.c:1:1: error: no"}}, got); diff != "" || !r.Evidence.Unbuilt {
		t.Errorf("a failed build gave %+v\n%s", r.Run, diff)
	}
}

// junitProber returns a way to probe with a check that writes a document.
func junitProber(t *testing.T) func(document string) *state.Evidence {
	t.Helper()
	source := filepath.Join(t.TempDir(), "source")
	probe := prober(t, "echo out >.gitignore", worktree.Check{
		JUnit:  []string{"**/TEST-*.xml"},
		Script: `mkdir -p out/deep; test ! -s "$SOURCE" || cp "$SOURCE" out/deep/TEST-a.xml; exit 1`,
	})
	return func(document string) *state.Evidence {
		t.Helper()
		if err := os.WriteFile(source, []byte(document), 0o644); err != nil {
			t.Fatal(err)
		}
		return probe(worktree.Probe{Env: []string{"SOURCE=" + source}}).Evidence
	}
}

func TestJUnitOfRealRunners(t *testing.T) {
	probe := junitProber(t)
	for project, want := range map[string][]string{
		"pytest": {"test_login", "TestDivide::test_by[zero - a.b]"},
		"vitest": {"login", "divide > zero (a+b)"},
		"node":   {"login", "divide.zero (a+b)"},
		"ctest":  {"login", "divide.zero"},
	} {
		var got []string
		for _, file := range recorded(t, project) {
			if file.Name != "junit.xml" {
				continue
			}
			e := probe(string(file.Data))
			for _, test := range e.Failed {
				got = append(got, test.String())
			}
			if !strings.Contains(strings.Join(e.Lines, "\n"), "401") {
				t.Errorf("%s: the assertion is not in %q", project, e.Lines)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", project, diff)
		}
	}
}

func TestJUnitFiles(t *testing.T) {
	const suite = `<testsuite><testcase classname="Cart" name="café"><failure message="no"/></testcase>` + "\n" +
		`<testcase classname="Cart" name="pay"/></testsuite>`
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(`<?xml version="1.0" encoding="UTF-16"?>` + suite)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	failing := state.Test{Runner: junitFormat, Suite: "Cart", Name: "café"}
	passing := state.Test{Runner: junitFormat, Suite: "Cart", Name: "pay"}
	probe := junitProber(t)
	for _, c := range []struct {
		name, document string
		want           [2]Status
		problem        string
	}{
		{"BOM and CRLF", "\ufeff" + strings.ReplaceAll(suite, "\n", "\r\n"), [2]Status{Failed, Passed}, ""},
		{"left from the last probe", "", [2]Status{Unknown, Unknown}, "the check wrote no file that matches **/TEST-*.xml"},
		{"UTF-16", string(wide), [2]Status{Failed, Passed}, ""},
		{"Latin-1", `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(suite, "é", "\xe9"), [2]Status{Failed, Passed}, ""},
		{"colours", strings.ReplaceAll(suite, "no", "\x1b[31mno\x00"), [2]Status{Failed, Passed}, ""},
		{"colours as references", strings.ReplaceAll(suite, "no", "&#27;[31mno&#x0;"), [2]Status{Failed, Passed}, ""},
		{"cut off", suite[:strings.Index(suite, "pay")], [2]Status{Failed, NotReached}, "TEST-a.xml: XML syntax error on line 2"},
		{"another format", "<coverage/>", [2]Status{Unknown, Unknown}, "no JUnit file"},
	} {
		e := probe(c.document)
		got := [2]Status{StatusOf(e, failing), StatusOf(e, passing)}
		if got != c.want || !strings.Contains(e.Problem, c.problem) || c.problem == "" && e.Problem != "" {
			t.Errorf("%s: got %s, and the problem %q", c.name, got, e.Problem)
		}
	}
}

func TestReportThatTurnsUp(t *testing.T) {
	const failing = `<testsuite><testcase classname="Cart" name="%s"><failure message="no"/></testcase></testsuite>`
	files := "echo '" + fmt.Sprintf(failing, "fixture") + "' >old.xml; echo '" + fmt.Sprintf(failing, "pay") + "' >new"
	const writes = "mkdir -p out node_modules; cp new out/any.xml; cp old.xml node_modules; echo '<project/>' >pom.xml; "
	probe := prober(t, files, worktree.Check{Script: writes + "exit 1"})
	if e := probe(worktree.Probe{}).Evidence; fmt.Sprint(e.Failed, e.Reports) != "[Cart.pay] [junit]" || e.Problem != "" {
		t.Errorf("got %v from %v, and the problem %q", e.Failed, e.Reports, e.Problem)
	}
	if e := probe(worktree.Probe{Script: writes + "echo 'not ok 1 - named'; exit 1"}).Evidence; fmt.Sprint(e.Failed) != "[named]" {
		t.Errorf("beside a runner that names its tests, got %v", e.Failed)
	}
	off := prober(t, files, worktree.Check{NoReports: true, Script: writes + `echo "[$GTEST_OUTPUT]"; exit 1`})
	if e := off(worktree.Probe{}).Evidence; len(e.Failed) > 0 || !slices.Equal(e.Lines, []string{"[]"}) {
		t.Errorf("with reports off, got %v and %q", e.Failed, e.Lines)
	}
}

func TestAskedReportLeavesTheRunnersNames(t *testing.T) {
	probe := prober(t, "", worktree.Check{JUnit: []string{"a.xml"}, Script: `
		printf 'FAIL a.test.js\n  ● cart › pays\n\n    no\n\nTest Suites: 1 failed, 1 total\n'
		echo '<testsuite><testcase classname="cart pays" name="cart pays"><failure/></testcase></testsuite>' >a.xml; exit 1`})
	if e := probe(worktree.Probe{}).Evidence; len(e.Failed) != 1 || e.Failed[0].ID() != "jest:a.test.js:cart > pays" {
		t.Errorf("got %+v", e.Failed)
	}
}

func TestCheckGlob(t *testing.T) {
	for glob, valid := range map[string]bool{"**/*.xml": true, "../out/{a,b}.xml": true, "": false, "[": false, "/tmp/a.xml": false} {
		if err := CheckGlob(glob); (err == nil) != valid {
			t.Errorf("%q: got %v", glob, err)
		}
	}
}
