//go:build unix

package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// TestMain makes the test program a worker when a launcher starts it as one.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		if err := Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		return
	}
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GORACE": "atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME": "Dev", "GIT_AUTHOR_EMAIL": "dev@example.com",
		"GIT_COMMITTER_NAME": "Dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
	} {
		os.Setenv(name, value)
	}
	// Nothing may lead to a real cluster that the tests happen to run on.
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if prefix, _, _ := strings.Cut(name, "_"); slices.Contains([]string{"SLURM", "SRUN", "SCANCEL", "SQUEUE", "SINFO"}, prefix) {
			os.Unsetenv(name)
		}
	}
	m.Run()
}

// A world is a repository in dir/repo, and a folder for workers in dir/tmp.
type world struct {
	*testing.T
	dir  string
	repo *git.Repo
}

// newWorld is makeWorld for a test that runs beside others.
func newWorld(t *testing.T, script string) *world {
	t.Helper()
	t.Parallel()
	return makeWorld(t, script)
}

// makeWorld runs a script, which must leave a repository in the folder repo.
func makeWorld(t *testing.T, script string) *world {
	t.Helper()
	w := &world{T: t, dir: t.TempDir()}
	w.sh("mkdir tmp\n" + script)
	var err error
	if w.repo, err = git.Open(t.Context(), w.path("repo")); err != nil {
		t.Fatal(err)
	}
	return w
}

const shellHelpers = `
git() { command git -c protocol.file.allow=always "$@"; }
new() { git init -q -b main "$@"; cd "$1"; }
# put <file> <content> commits a file, and tags the commit with the content.
put() { echo "$2" >"$1"; git add "$1"; git commit -qm "$2"; git tag -am "$2" "$2"; }
`

const twoCommits = "new repo; put f one; put f two"

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) sh(script string) string {
	w.Helper()
	cmd := exec.CommandContext(w.Context(), "sh", "-ec", shellHelpers+script)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = w.dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return string(out)
}

func (w *world) rev(name string) string {
	w.Helper()
	hash, err := w.repo.Resolve(w.Context(), name)
	if err != nil {
		w.Fatal(err)
	}
	return hash
}

func (w *world) at(name string) worktree.Probe { return worktree.Probe{Commit: w.rev(name)} }

// launcher returns one that runs a script, in which "$@" is the worker.
func (w *world) launcher(script string) Launcher {
	w.Helper()
	self, err := os.Executable()
	if err != nil {
		w.Fatal(err)
	}
	return Launcher{Command: fmt.Sprintf(`env 'TMPDIR=%s' 'WORLD=%s' sh -c '%s' launcher`, w.path("tmp"), w.dir, script), WorkerPath: self}
}

const plainly = `echo $$ >"$WORLD/pid"; exec "$@"`

func (w *world) open(launcher string, check worktree.Check) *Slot {
	w.Helper()
	check.Session = "s"
	slot, err := w.launcher(launcher).Open(w.Context(), w.repo, check, 3)
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { slot.Close() })
	return slot
}

// expect runs a probe that must pass and print want, with spaces for line breaks.
func (w *world) expect(slot *Slot, p worktree.Probe, want string) {
	w.Helper()
	var out bytes.Buffer
	r, err := slot.Run(w.Context(), p, &out)
	if got := strings.Join(strings.Fields(out.String()), " "); err != nil || r.Outcome != worktree.Exited || r.ExitCode != 0 || got != want {
		w.Fatalf("got %q, %+v, %v; want %q", got, r, err, want)
	}
}

// eventually waits until a script succeeds.
func (w *world) eventually(script string) {
	w.Helper()
	for began := time.Now(); w.sh("if "+script+"; then echo yes; fi") == ""; time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			w.Fatalf("never true: %s", script)
		}
	}
}

func (w *world) expectNoFiles() {
	w.Helper()
	if left := w.sh("ls -A tmp"); left != "" {
		w.Errorf("the worker left %s", left)
	}
}

// Run is Probe for the tests that do not look at the evidence.
func (s *Slot) Run(ctx context.Context, p worktree.Probe, out io.Writer) (worktree.Result, error) {
	result, err := s.Probe(ctx, p, out)
	return result.Run, err
}
