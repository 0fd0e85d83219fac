package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// shell runs a script in dir, and returns its output.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// sandbox returns an empty folder, and hides the user's git settings from the test.
func sandbox(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	shell(t, home, "git config --global user.name Test; git config --global user.email test@example.com")
	return t.TempDir()
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err == nil {
		return
	}
	if os.Getenv("CULPRIT_TEST_NO_SKIP") != "" {
		t.Fatalf("%s is not installed", program)
	}
	t.Skipf("%s is not installed", program)
}

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

// checkOut checks a revision of the repository in dir out into a new worktree.
func checkOut(t *testing.T, dir, revision string) error {
	t.Helper()
	probe := filepath.Join(t.TempDir(), "probe")
	shell(t, dir, "git -c core.hooksPath=/dev/null worktree add -q --no-checkout --detach '"+probe+"'")
	gitDir := shell(t, probe, "git rev-parse --absolute-git-dir")
	commit := shell(t, dir, "git rev-parse "+revision)
	return open(t, dir).Tree(gitDir, probe, nil).Checkout(t.Context(), commit)
}
