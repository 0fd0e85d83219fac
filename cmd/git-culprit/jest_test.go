package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Jest finds no tests under a folder named .git, so every commit looks bad there.
func TestJestMovesOutOfTheGitFolder(t *testing.T) {
	installed := os.Getenv("CULPRIT_TEST_JEST")
	if installed == "" {
		skip := t.Skip
		if os.Getenv("CULPRIT_TEST_NO_SKIP") != "" {
			skip = t.Fatal
		}
		skip("CULPRIT_TEST_JEST does not name a folder that holds node_modules with jest")
	}
	modules, err := filepath.Abs(filepath.Join(installed, "node_modules"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(modules, "jest")); err != nil {
		t.Fatalf("CULPRIT_TEST_JEST has no jest: %v", err)
	}

	commits := lineOf(4)
	for _, c := range commits {
		c.files["package.json"] = "{}\n"
		c.files[".gitignore"] = "node_modules\n"
		c.files["n.test.js"] = `test("is small", () => expect(+require("fs").readFileSync("n", "utf8")).toBeLessThan(3));`
	}
	repo := t.TempDir()
	env := append(isolatedEnv(t.TempDir()), "TMPDIR="+t.TempDir())
	if err := importHistory(repo, env, commits); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(modules, filepath.Join(repo, "node_modules")); err != nil {
		t.Fatal(err)
	}
	git := func(args ...string) (stdout, stderr string) {
		t.Helper()
		var progress strings.Builder
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env, cmd.Stderr = repo, env, &progress
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %v: %v\n%s%s", args, err, &progress, out)
		}
		return strings.TrimSpace(string(out)), progress.String()
	}

	// The second search starts in the place that the first one found.
	for _, wantMove := range []bool{true, false} {
		out, progress := git("culprit", "run", "--json", "--confirm", "0", "--link", "node_modules", "c0..", "--", "node_modules/.bin/jest")
		var result struct{ Culprit struct{ Subject string } }
		if err := json.Unmarshal([]byte(out), &result); err != nil || result.Culprit.Subject != "c3" {
			t.Fatalf("got %s, %v; want the culprit c3", out, err)
		}
		if moved := strings.Contains(progress, "does not work under the git folder"); moved != wantMove {
			t.Errorf("moved: %v, want %v\n%s", moved, wantMove, progress)
		}
		if output, _ := git("culprit", "output"); !strings.Contains(output, "is small") {
			t.Errorf("the culprit did not fail in the test:\n%s", output)
		}
	}
	if status, _ := git("status", "--porcelain"); status != "" {
		t.Errorf("the checkout changed:\n%s", status)
	}
}
