package newtest_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// history commits the folders old, before and today. The last holds only what changed.
const history = `
git init -q repo; cd repo
commit() { cp -R "../$1/." .; git add -A; git commit -q --allow-empty -m "$1"; git tag "$1"; }
commit old; git rm -rq .; commit before; commit today
git checkout -q old`

// TestCarry runs the scripts in testdata. In them, "carry [<failing test>[@<its file>]]..." enters a
// checkout of the old commit that has been given today's tests.
func TestCarry(t *testing.T) {
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output()
	sysroot, _ := exec.Command("rustc", "--print", "sysroot").Output()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GIT_CONFIG_NOSYSTEM=1", "GOCACHE="+strings.TrimSpace(string(goCache)),
				"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GOFLAGS=-buildvcs=false",
				"GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com", "GIT_DEFAULT_HASH="+hashFunction())
			if len(sysroot) > 0 {
				// The wrappers of rustup need the real home folder.
				env.Setenv("PATH", strings.TrimSpace(string(sysroot))+"/bin"+string(os.PathListSeparator)+env.Getenv("PATH"))
			}
			return nil
		},
		Condition: func(condition string) (bool, error) {
			_, err := exec.LookPath(strings.TrimPrefix(condition, "lacks:"))
			if os.Getenv("CULPRIT_TEST_NO_SKIP") != "" {
				return false, err
			}
			return err != nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"carry": func(ts *testscript.TestScript, _ bool, names []string) {
				ts.Check(ts.Chdir(ts.Getenv("WORK")))
				ts.Check(os.RemoveAll(ts.MkAbs("repo")))
				ts.Check(ts.Exec("sh", "-ec", history))
				ts.Check(ts.Chdir("repo"))
				repo, err := git.Open(t.Context(), ts.MkAbs("."))
				ts.Check(err)
				var failing []state.Test
				for _, name := range names {
					name, file, _ := strings.Cut(name, "@")
					failing = append(failing, state.Test{Runner: "any", Name: name, At: file})
				}
				tests, err := newtest.Between(t.Context(), repo, newtest.Request{From: "before", To: "today", Failing: failing})
				ts.Check(err)
				patch, err := tests.Patch(t.Context(), "old", "", nil)
				ts.Check(err)
				ts.Logf("%s", patch)
				if len(patch) > 0 {
					ts.Check(os.WriteFile(ts.MkAbs("../patch"), patch, 0o666))
					ts.Check(ts.Exec("git", "apply", "--index", "../patch"))
				}
			},
		},
	})
}

func hashFunction() string {
	if name := os.Getenv("GIT_DEFAULT_HASH"); name != "" {
		return name
	}
	return "sha1"
}
