package worktree

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// execute runs one command of a probe. Its Env is added to the usual one.
func (w *Worktree) execute(
	ctx context.Context, commit string, c Command, limit proc.Limit, out io.Writer,
) (exit proc.Exit, err error) {
	c.Env = slices.Concat(w.environ(commit, c.Subdir), c.Env)
	for len(c.Args) > 1 && assignment.MatchString(c.Args[0]) {
		c.Env = append(c.Env, c.Args[0])
		c.Args = c.Args[1:]
	}
	if w.project != nil {
		c = w.project.Adapt(w.site(commit), c)
	}
	run := proc.Command{Args: c.Args, Dir: filepath.Join(w.dir, c.Subdir), Env: c.Env, Output: out, Limit: limit}
	if w.check.SamePath && runtime.GOOS != "linux" {
		return exit, proc.ErrNoNamespaces
	}
	mounts := &mounter{w: w}
	if w.check.SamePath {
		defer mounts.removeMountPoints()
		run.View, err = mounts.buildView(ctx, c)
		if err != nil {
			return exit, fmt.Errorf("show the probe at %s: %w", w.check.Root, err)
		}
	}
	if !mounts.hasFolder(c.Subdir) {
		_, err := fmt.Fprintf(out, "this commit has no folder %s\n", c.Subdir)
		return proc.Exit{Code: proc.CannotRun}, err
	}
	if run.View != nil {
		run.Dir = w.dir
	}
	exit, err = w.runner.Run(ctx, run)
	w.watch.noteOpened(exit.Opened)
	return exit, err
}

func (w *Worktree) environ(commit, subdir string) []string {
	top := w.SeenDir()
	return append(w.repo.Environ(),
		"PWD="+filepath.Join(top, subdir),
		"CULPRIT_COMMIT="+commit,
		"CULPRIT_SESSION="+w.check.Session,
		"CULPRIT_SLOT="+strconv.Itoa(w.slot),
		"CULPRIT_ROOT="+w.check.Root,
		// Without its .git, the check's git would find the user's repository.
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(top),
	)
}
