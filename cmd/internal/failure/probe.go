package failure

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// A Result is what a probe showed.
type Result struct {
	Run worktree.Result
	// Evidence is from the check's output, or from the build's if that failed. It is
	// nil for a probe that was unfit.
	Evidence *state.Evidence
}

// Probe runs a probe as [worktree.Worktree.Run] does, and reads what it prints and the reports
// that its test runners write.
func Probe(ctx context.Context, w *worktree.Worktree, p worktree.Probe, out io.Writer) (Result, error) {
	check := w.Check()
	run := &checkRun{tree: w, probe: p, files: checkout{root: w.Dir(), subdir: cmp.Or(p.Subdir, check.Subdir)}}
	if check.NoReports {
		return run.read(ctx, out)
	}
	temp, err := private.NewTemp("reports")
	if err != nil {
		return Result{}, err
	}
	defer temp.Remove() //nolint:errcheck // A sweep finds what stays.
	run.switches = &switches{temp: temp}
	result, err := run.read(ctx, out)
	if err == nil && run.switches.refused && result.Run.ExitCode != 0 {
		run.switches.areOff = true
		return run.read(ctx, out)
	}
	return result, err
}

// A checkRun is one run of a probe.
type checkRun struct {
	tree     *worktree.Worktree
	probe    worktree.Probe
	files    checkout
	switches *switches // nil if reports are not read unasked

	reader  *Reader
	printed counter
	// started is when the check did, and stale holds the files that --junit matched then.
	started time.Time
	stale   map[string]fs.FileInfo
}

func (c *checkRun) read(ctx context.Context, out io.Writer) (Result, error) {
	c.reader = NewReader(c.tree.Dir(), c.tree.SeenDir())
	out = io.MultiWriter(out, c.reader, &c.printed)
	if c.switches != nil {
		out = c.switches.hidingNotices(out)
	}
	run, err := c.tree.Run(ctx, c.probe, out, c.checkStarts)
	if err != nil || run.Outcome == worktree.Unfit {
		return Result{Run: run}, err
	}
	var e *state.Evidence
	if run.Outcome == worktree.Exited || run.Outcome == worktree.TimedOut {
		e = c.withReports(run.Outcome == worktree.Exited && run.ExitCode == 0)
		e.CheckBytes = new(int64(c.printed))
	} else {
		e = c.reader.Evidence()
		e.Unbuilt = true
	}
	c.complete(e, run)
	run.Cached = len(e.Caches) > 0
	return Result{Run: run, Evidence: e}, nil
}

// checkStarts forgets what the build has printed, and returns the entries for the check's environment.
func (c *checkRun) checkStarts() []string {
	check := c.tree.Check()
	c.printed = 0
	*c.reader = *NewReader(c.tree.Dir(), c.tree.SeenDir())
	c.reader.log.Subdir = c.files.subdir
	if c.probe.ListsTests {
		c.reader.log.Order = []state.Test{}
	}
	command := strings.Join(slices.Concat(check.Command, []string{check.Script}), " ")
	c.stale = matching(c.files.dir(), check.JUnit)
	if c.switches == nil {
		return nil
	}
	env := c.switches.turnOn(command, c.probe.Env, c.files)
	c.started = c.switches.mark()
	return env
}

// withReports returns what the output and the reports show.
func (c *checkRun) withReports(passed bool) *state.Evidence {
	globs := c.tree.Check().JUnit
	asked := askedFiles(c.files.dir(), globs, c.stale)
	reports := slices.Clone(asked)
	if c.switches != nil {
		reports = append(reports, c.switches.reports()...)
	}
	// Looking through the probe takes time. A whole check that passes needs no names, but one
	// that selects tests may have run none.
	selects := len(c.probe.Command) > 0 || c.probe.Script != ""
	if c.switches != nil && (!passed || selects) {
		reports = append(reports, slices.DeleteFunc(writtenSince(c.started, c.tree.Dir()), func(found reportFile) bool {
			return slices.ContainsFunc(asked, func(file reportFile) bool { return file.path == found.path })
		})...)
	}
	runners, problem := c.reader.readReports(reports, c.files)
	if len(globs) > 0 && len(asked) == 0 {
		problem = fmt.Errorf("the check wrote no file that matches %s", strings.Join(globs, " or "))
	}
	e := c.reader.Evidence()
	if len(asked) == 0 {
		e.Reports = runners
	}
	if problem != nil {
		e.Problem = scan.Shown(problem.Error())
	}
	return e
}

// complete adds how the run ended, and finds the files that its output names.
func (c *checkRun) complete(e *state.Evidence, run worktree.Result) {
	e.Stopped = run.Outcome != worktree.Exited || run.ExitCode != 0
	e.Unbuilt = e.Unbuilt && e.Stopped
	e.Signal = cmp.Or(run.Signal, e.Signal)
	e.ErrorFiles = nil
	e.Order = c.reader.log.Order
	if !e.Stopped {
		e.Signal = ""
		e.Signature.Texts = nil // Only a failure's lines are shown.
	}
	if e.Unbuilt {
		e.ErrorFiles = c.files.findAll(c.reader.signature.files.named)
	}
	for i, t := range e.Failed {
		e.Failed[i].At = c.files.findPlace(t)
	}
	if len(e.Failed) > 0 {
		e.Lines = ExcerptOf(e.Failed)
	}
}

// A counter counts the bytes that are written to it.
type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
