package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

const (
	// A disk with less room than noRoom is full. One with less than littleRoom is
	// too if a command said so, as compilers delete what they could not finish.
	noRoom     = 1 << 20
	littleRoom = 512 << 20
)

// Run runs one probe, with the output of the build and the check going to out. It calls checkStarts
// between the two, and adds what that returns to the check's environment. An error is trouble, and
// says nothing about the commit.
func (w *Worktree) Run(ctx context.Context, p Probe, out io.Writer, checkStarts func() []string) (Result, error) {
	s, err := newScanner(w.check)
	if err != nil {
		return Result{}, err
	}
	w.watch = watch{w: w}
	r, err := w.run(ctx, p, io.MultiWriter(out, s), func() []string {
		s.restart()
		return checkStarts()
	})
	w.runner.Warm() // for the next probe, while the caller stores this one
	if err == nil && r.Outcome != Unfit {
		r.Use = w.watch.end(p)
	}
	w.hasReference = p.Reference
	s.finish()
	r.Signal = proc.SignalOf(r.ExitCode)
	r.Matched, r.Captured = s.matched, s.captured
	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case !w.intact():
		return Result{}, fmt.Errorf("%w: %s was deleted or moved", ErrDisturbed, w.dir)
	case errors.Is(err, proc.ErrInterrupted):
		return Result{}, fmt.Errorf("%w: %w", ErrDisturbed, err)
	case err == nil && (r.Outcome != Exited || r.ExitCode != 0):
		err = w.checkRoom(s.sawFullDisk)
		if err == nil && s.sawMountTrouble {
			err = w.avoidMounts()
		}
	}
	return r, err
}

func (w *Worktree) run(ctx context.Context, p Probe, out io.Writer, checkStarts func() []string) (Result, error) {
	began := time.Now()
	if !w.hasBuilt(p) {
		enter(ctx, CheckingOut)
		failed, err := w.furnish(ctx, p, out)
		if unfit, ok := errors.AsType[unfitError](err); ok {
			_, err := fmt.Fprintln(out, unfit)
			return Result{Outcome: Unfit, Why: string(unfit), Setup: time.Since(began), Clean: !w.leftovers}, err
		}
		if err != nil {
			return Result{}, fmt.Errorf("check out %.12s: %w", p.Commit, err)
		}
		if failed != nil {
			r := Result{Why: "the set-up failed", Setup: time.Since(began), Clean: !w.leftovers}
			return r.failedToBuild(failed.Code, failed.TimedOut), nil
		}
	}
	w.watch.start(p)
	subdir := cmp.Or(p.Subdir, w.check.Subdir)
	r := Result{Clean: !w.leftovers && !w.provision.Leftovers && w.built == "", Borrowed: w.provision.Borrowed}
	r.Differs = w.provision.Differs
	if w.check.Build != "" && w.built == "" && !p.NoBuild {
		enter(ctx, Building)
		build := Command{Args: proc.Shell(w.check.Build), Subdir: subdir}
		exit, err := w.execute(ctx, p.Commit, build, proc.Limit{Usual: w.check.BuildTimeout}, out)
		began = began.Add(exit.Paused)
		if err != nil || exit.TimedOut || exit.Code != 0 {
			r.Setup = time.Since(began)
			return r.failedToBuild(exit.Code, exit.TimedOut), err
		}
		w.built = p.codeKey()
	}
	r.Setup = time.Since(began)

	enter(ctx, Checking)
	checkReads := w.watchReads(ctx, p)
	check := Command{Args: w.check.command(p), Env: slices.Concat(p.Env, checkStarts()), Subdir: subdir}
	exit, err := w.execute(ctx, p.Commit, check, w.check.limit(p), out)
	r.Outcome = Exited
	r.ExitCode = exit.Code
	r.Elapsed = exit.Elapsed
	r.PeakMemory = exit.PeakMemory
	if err == nil {
		r.Read = checkReads()
	}
	if exit.TimedOut {
		r.Outcome = TimedOut
	}
	if err != nil || exit.TimedOut {
		w.built = "" // A check that was cut short may have left anything.
	}
	return r, err
}

func (r Result) failedToBuild(code int, timedOut bool) Result {
	r.Outcome = BuildFailed
	r.ExitCode = code
	if timedOut {
		r.Outcome = BuildTimedOut
	}
	return r
}

// outlastFactor bounds a check that may outlast its limit, as a hang may print too.
const outlastFactor = 12

func (c Check) limit(p Probe) proc.Limit {
	limit := proc.Limit{Usual: cmp.Or(p.Timeout, c.Timeout), Idle: p.MaxIdle}
	if p.MayOutlast {
		limit.Longest = outlastFactor * limit.Usual
	}
	return limit
}

// command returns the arguments that run a probe's check.
func (c Check) command(p Probe) []string {
	switch {
	case len(p.Command) > 0:
		return p.Command
	case p.Script != "":
		return proc.Shell(p.Script)
	case len(c.Command) > 0:
		return c.Command
	}
	return proc.Shell(c.Script)
}

// hasBuilt reports that the build's output for p is still there. Such a probe
// finds the files as the last run left them, as cleaning could delete that output.
func (w *Worktree) hasBuilt(p Probe) bool {
	return !p.Clean && !p.Reference && w.built == p.codeKey() && w.tree.HasStandIn()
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

// A Phase is what a probe is busy with.
type Phase string

// The phases, in their order. A probe passes over those that it does not need.
const (
	CheckingOut Phase = "checkout"
	Installing  Phase = "install"
	Building    Phase = "build"
	Checking    Phase = "check"
)

type phaseKey struct{}

// WithPhases returns a context whose probes call entered at the start of each phase.
func WithPhases(ctx context.Context, entered func(Phase)) context.Context {
	return context.WithValue(ctx, phaseKey{}, entered)
}

func enter(ctx context.Context, phase Phase) {
	if entered, ok := ctx.Value(phaseKey{}).(func(Phase)); ok {
		entered(phase)
	}
}
