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
)

// unpack writes one of package failure's projects, in which two tests fail. One is
// renamed to what a shell would run, where the runner allows that.
func unpack(t *testing.T, project string) string {
	t.Helper()
	archive, err := txtar.ParseFile("../failure/testdata/projects.txtar")
	if err != nil {
		t.Fatal(err)
	}
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return !strings.HasPrefix(f.Name, project+"/") })
	const hostile = "zero $(touch pwned) `touch pwned` 'é' [a|b"
	rename := strings.NewReplacer("zero (a+b)", hostile, "zero - a.b", "zero $(touch pwned) 'x' - y")
	for i, f := range archive.Files {
		archive.Files[i].Data = []byte(rename.Replace(string(f.Data)))
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, project)
}

func run(t *testing.T, dir string, c Command) *state.Evidence {
	t.Helper()
	reader := failure.NewReaderAt(dir)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", c.Script)
	if len(c.Args) > 0 {
		cmd = exec.CommandContext(t.Context(), c.Args[0], c.Args[1:]...)
	}
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	output, _ := cmd.CombinedOutput() // Tests fail.
	t.Logf("%q:\n%s", c, output)
	_, _ = reader.Write(output)
	return reader.Evidence()
}

func TestRealRunnersRunOnlyTheOneTest(t *testing.T) {
	modules, err := filepath.Abs(filepath.Join(os.Getenv("CULPRIT_TEST_JEST"), "node_modules"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(modules, ".bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, c := range []struct {
		project, needs string
		checks         []string
	}{
		{"go", "go", []string{"go test ./...", "make test"}},
		{"python", "python3", []string{"python3 -m unittest"}},
		{"pytest", "pytest", []string{"pytest -q", "pytest --tb short", "eval 'pytest -q'"}},
		{"jest", "jest", []string{"npm test"}},
		{"vitest", "vitest", []string{"vitest run"}},
		{"mocha", "mocha", []string{"mocha", "eval 'mocha --exit'"}},
		{"node", "node", []string{"node --test test/auth.test.js"}},
		{"cargo", "cargo", []string{"cargo test --offline --lib"}},
		{"ctest", "ctest", []string{"test -e Makefile || cmake .; ctest"}},
	} {
		t.Run(c.project, func(t *testing.T) {
			if _, err := exec.LookPath(c.needs); err != nil && os.Getenv("CULPRIT_TEST_NO_SKIP") == "" {
				t.Skipf("%s is not installed", c.needs)
			}
			dir := unpack(t, c.project)
			if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
				t.Fatal(err)
			}
			manifest, _ := os.ReadFile(filepath.Join(dir, "package.json")) // Only some have one.
			whole := run(t, dir, Command{Script: c.checks[0]}).Failed
			wanted := slices.IndexFunc(whole, func(t state.Test) bool { return strings.Contains(strings.ToLower(t.Name), "divide") })
			if len(whole) != 2 || wanted < 0 {
				t.Fatalf("the whole check gave %+v", whole)
			}
			for _, check := range c.checks {
				narrowed, ok := To(whole[wanted:wanted+1], Command{Script: check}, Project{PackageJSON: manifest, Getenv: os.Getenv})
				if !ok {
					t.Fatalf("%s was not narrowed", check)
				}
				if got := run(t, dir, narrowed).Failed; len(got) != 1 || got[0].ID() != whole[wanted].ID() {
					t.Errorf("%s: got %+v", check, got)
				}
			}
			if _, err := os.Stat(filepath.Join(dir, "pwned")); err == nil {
				t.Error("a shell ran a test's name")
			}
		})
	}
}
