package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

const (
	// A disk with less room than noRoom is full. One with less than littleRoom is
	// too if a command said so, as compilers delete what they could not finish.
	noRoom     = 1 << 20
	littleRoom = 512 << 20
)

// Run runs one probe, with the output of the build and the check going to out. An
// error is trouble, and says nothing about the commit.
func (w *Worktree) Run(ctx context.Context, p Probe, out io.Writer) (Result, error) {
	return w.RunAndTell(ctx, p, out, func() {})
}

// RunAndTell is Run, and calls checkStarts between the build and the check.
func (w *Worktree) RunAndTell(ctx context.Context, p Probe, out io.Writer, checkStarts func()) (Result, error) {
	s, err := newScanner(w.check)
	if err != nil {
		return Result{}, err
	}
	r, err := w.run(ctx, p, io.MultiWriter(out, s), func() {
		s.restart()
		checkStarts()
	})
	s.finish()
	r.Signal = proc.SignalOf(r.ExitCode)
	r.Matched, r.Captured, r.Cached = s.matched, s.captured, s.cached
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case !w.intact():
		return Result{}, fmt.Errorf("%w: %s was deleted or moved", ErrDisturbed, w.dir)
	case errors.Is(err, proc.ErrInterrupted):
		return Result{}, fmt.Errorf("%w: %w", ErrDisturbed, err)
	case err == nil && (r.Outcome != Exited || r.ExitCode != 0):
		err = w.checkRoom(s.sawFullDisk)
	}
	return r, err
}

func (w *Worktree) run(ctx context.Context, p Probe, out io.Writer, checkStarts func()) (Result, error) {
	began := time.Now()
	if !w.hasBuilt(p) {
		var unfit unfitError
		if err := w.prepare(ctx, p); errors.As(err, &unfit) {
			_, err := fmt.Fprintln(out, unfit)
			return Result{Outcome: Unfit, Why: string(unfit), Setup: time.Since(began), Clean: !w.leftovers}, err
		} else if err != nil {
			return Result{}, fmt.Errorf("check out %.12s: %w", p.Commit, err)
		}
	}
	r := Result{Clean: !w.leftovers && w.built == ""}
	if w.check.Build != "" && w.built == "" {
		exit, err := w.execute(ctx, Probe{Commit: p.Commit}, proc.Shell(w.check.Build), w.check.BuildTimeout, out)
		if err != nil || exit.TimedOut || exit.Code != 0 {
			r.Outcome, r.ExitCode, r.Setup = BuildFailed, exit.Code, time.Since(began)
			if exit.TimedOut {
				r.Outcome = BuildTimedOut
			}
			return r, err
		}
		w.built = p.codeKey()
	}
	r.Setup = time.Since(began)

	checkStarts()
	exit, err := w.execute(ctx, p, w.command(p), w.check.Timeout, out)
	r.Outcome, r.ExitCode, r.Elapsed, r.PeakMemory = Exited, exit.Code, exit.Elapsed, exit.PeakMemory
	if exit.TimedOut {
		r.Outcome = TimedOut
	}
	if err != nil || exit.TimedOut {
		w.built = "" // A check that was cut short may have left anything.
	}
	return r, err
}

// command returns the arguments that run a probe's check.
func (w *Worktree) command(p Probe) []string {
	switch {
	case len(p.Command) > 0:
		return p.Command
	case p.Script != "":
		return proc.Shell(p.Script)
	case len(w.check.Command) > 0:
		return w.check.Command
	}
	return proc.Shell(w.check.Script)
}

// hasBuilt reports that the build's output for p is still there. Such a probe
// finds the files as the last run left them, as cleaning could delete that output.
func (w *Worktree) hasBuilt(p Probe) bool {
	return !p.Clean && w.built == p.codeKey() && writeGitFile(w.tree) == nil
}

func (w *Worktree) execute(ctx context.Context, p Probe, args []string, timeout time.Duration, out io.Writer) (proc.Exit, error) {
	dir := filepath.Join(w.dir, w.check.Subdir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		_, err := fmt.Fprintf(out, "this commit has no folder %s\n", w.check.Subdir)
		return proc.Exit{Code: proc.CannotRun}, err
	}
	return proc.Run(ctx, proc.Command{Args: args, Dir: dir, Env: w.environ(p, dir), Output: out, Timeout: timeout, Hold: w.claim})
}

func (w *Worktree) environ(p Probe, dir string) []string {
	env := w.repo.Environ()
	set := func(name, value string) {
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		env = append(env, name+"="+value)
	}
	set("PWD", dir)
	set("CULPRIT_COMMIT", p.Commit)
	set("CULPRIT_SESSION", w.check.Session)
	set("CULPRIT_SLOT", strconv.Itoa(w.slot))
	set("CULPRIT_ROOT", w.check.Root)
	// Without its .git file, the check's git would find the user's repository.
	set("GIT_CEILING_DIRECTORIES", filepath.Dir(w.dir))
	if os.Getenv("GOWORK") != "off" {
		if work := findAbove(dir, "go.work"); work != "" && !strings.HasPrefix(work, w.dir+string(filepath.Separator)) {
			set("GOWORK", "off")
		} else if os.Getenv("GOWORK") != "" {
			set("GOWORK", "")
		}
	}
	for _, entry := range p.Env {
		name, value, _ := strings.Cut(entry, "=")
		set(name, value)
	}
	return env
}

func findAbove(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// intact reports that the claim and the folder are still where they were.
func (w *Worktree) intact() bool {
	_, err := os.Stat(w.claim.Name())
	return err == nil && (w.tree == nil || isDir(w.dir))
}

// checkRoom returns an error if a full disk may be why a probe failed.
func (w *Worktree) checkRoom(saidSo bool) error {
	for _, dir := range []string{w.dir, os.TempDir()} {
		free, err := proc.FreeSpace(dir)
		if err == nil && (free < noRoom && dir == w.dir || saidSo && free < littleRoom) {
			return fmt.Errorf("no space left on the disk that holds %s", dir)
		}
	}
	return nil
}
