package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// bench runs the benchmark, and fails unless it exits with code and prints each text,
// whatever the spacing.
func bench(t *testing.T, args []string, code int, texts ...string) {
	t.Helper()
	var out strings.Builder
	if got := run(args, &out, &out); got != code {
		t.Errorf("%q: exit code %d, want %d:\n%s", args, got, code, &out)
	}
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), text) {
			t.Errorf("%q: no %q in:\n%s", args, text, &out)
		}
	}
}

func TestAgainstGit(t *testing.T) {
	program := filepath.Join(t.TempDir(), "git-culprit.exe")
	if output, err := exec.Command("go", "build", "-o", program, "../git-culprit").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	t.Run("a wrong hint misleads only git", func(t *testing.T) {
		bench(t, []string{"-culprit", program, "-rows", "path", "-trials", "1"}, 0,
			"git bisect run (-- lib) 1/1", "git bisect run (-- lib) 0/1", "--path lib --confirm 0 1/1", " 0 wrong answers")
	})

	t.Run("a known culprit takes five runs", func(t *testing.T) {
		bench(t, []string{"-culprit", program, "-rows", "known,ranking", "-trials", "1"}, 0,
			"met runs with the same search again: 5.0", "met runs with a right --suspect: 5.0", "time to read and rank")
	})

	t.Run("regressions come from fixes that blame a commit and add a test", func(t *testing.T) {
		dir := projectWithRegressions(t)
		bench(t, []string{"-culprit", program, "-rows", "regressions", "-regressions", dir, "-trials", "1"}, 0,
			"1 of 2 regressions", "git bisect run 1/1", "--no-guess --confirm 1 1/1", " 0 wrong answers")
	})

	t.Run("a given repository is only read", func(t *testing.T) {
		l := &lab{report: &report{}, ctx: t.Context(), dir: t.TempDir(), env: plainEnvironment(t.TempDir())}
		r := l.generate("it's mine", topicBranches(200, rand.New(rand.NewPCG(1, 1))))
		if l.err != nil {
			t.Fatal(l.err)
		}
		if count := l.git(r.dir, "rev-list", "--count", "good..main"); count != "200" {
			t.Errorf("generated %s commits, want 200: %v", count, l.err)
		}
		before := contents(t, r.dir)
		args := []string{"-culprit", program, "-repo", r.dir, "-trials", "2", "-range"}
		bench(t, append(args, "good.."), 0, "git bisect run 2/2", "git culprit run 2/2")
		bench(t, append(args, "good..main", "-exec", "exit 125"), 2, "git bisect run names no commit")
		bench(t, append(args, "good...main"), 2, "not of the form good..bad")
		bench(t, append(args, "nowhere..main"), 2, "nowhere")
		if contents(t, r.dir) != before {
			t.Error("the repository changed")
		}
	})
}

func projectWithRegressions(t *testing.T) string {
	t.Helper()
	l := &lab{report: &report{}, ctx: t.Context(), dir: t.TempDir(), env: plainEnvironment(t.TempDir())}
	r := l.generate("project", history{last: 16})
	if l.err != nil {
		t.Fatal(l.err)
	}
	const script = `
		fix() {
			echo "$2" >>a_test.go
			git add .
			git -c user.name=T -c user.email=t@example.com commit -qm Fix -m "$1"
		}
		fix "Regression from $(git rev-parse --short HEAD~9)." 'func TestOne(t *testing.T) {}'
		fix "Fixes: $(git rev-parse HEAD~5) (c12)" 'func TestTwo(t *testing.T) {}'
		fix "Broken by $(git rev-parse HEAD~7), and no test." '// later'
		fix "Like $(git rev-parse HEAD~7), which is not to blame." 'func TestThree(t *testing.T) {}'`
	if output, err := l.command(r.dir, "sh", "-ec", script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return r.dir
}

func contents(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		all.WriteString(path)
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			all.Write(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func TestAWrongAnswerMeetsNoTarget(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("runs a shell script as a program")
	}
	liar := filepath.Join(t.TempDir(), "liar")
	if err := os.WriteFile(liar, []byte("#!/bin/sh\necho '{\"culprit\":{\"commit\":\"1234\"}}'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	bench(t, []string{"-culprit", liar, "-rows", "skips", "-trials", "1"}, 1,
		"WRONG trial 1: git culprit run named 1234", "MISSED runs: 0.0", "0 targets met, 2 missed, 2 wrong answers")
}

func TestSimulatedRows(t *testing.T) {
	bench(t, []string{"-rows", "flaky,metric,rounds", "-trials", "1"}, 0, "98% right, 71 runs", "98% right, 25 runs", "2% blamed", " 63 ")
}

func TestBadArguments(t *testing.T) {
	bench(t, []string{"-rows", "instant,nothing"}, 2, `no row is named "nothing"`)
	bench(t, []string{"-range", "a..b"}, 2, "-repo and -range go together")
	bench(t, []string{"-rows", "regressions"}, 2, "name its folder with -regressions")
	bench(t, []string{"-trials", "-1"}, 2, "-trials cannot be negative")
	bench(t, []string{"instant"}, 2, `unexpected argument "instant"`)
	bench(t, []string{"-rows", "instant", "-culprit", filepath.Join(t.TempDir(), "missing")}, 2, "find git-culprit")
}
