package ledger

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// Exit codes with a meaning of their own.
const (
	exitSkip      = 125
	exitCannotRun = 126
	exitNotFound  = 127
)

func hasExitCode(r worktree.Result) bool {
	return r.Outcome == worktree.Exited || r.Outcome == worktree.BuildFailed
}

// CannotStart reports that a run's check was not found, or could not be executed.
func (r Run) CannotStart() bool {
	p := r.Facts
	lacksMetric := p.Cause == state.NoValue && p.ExitCode != nil
	return p.Cause == state.Unrunnable || lacksMetric && (*p.ExitCode == exitNotFound || *p.ExitCode == exitCannotRun)
}

// Aborts reports that a result is to pause the session instead of being recorded.
func Aborts(t *state.Settings, r worktree.Result) bool {
	return hasExitCode(r) && slices.Contains(t.AbortOn, r.ExitCode)
}

// Facts returns what a session keeps of a result.
func Facts(t *state.Settings, r worktree.Result) state.Probe {
	p := state.Probe{Seconds: r.Elapsed.Seconds(), SetupSeconds: r.Setup.Seconds(), Clean: r.Clean, Cached: r.Cached}
	p.Read = r.Read
	p.Borrowed = r.Borrowed
	p.Differs = r.Differs
	p.Use = r.Use
	if hasExitCode(r) {
		p.ExitCode = &r.ExitCode
	}
	if t.Metric != "" && r.Outcome == worktree.Exited && r.ExitCode == 0 {
		p.Value = measure(t.Metric, r)
	}
	if t.Expect != "" && r.Outcome == worktree.Exited {
		p.Expected = &r.Matched
	}
	p.Matched = t.BadIf != "" && r.Matched && r.Outcome == worktree.Exited && r.ExitCode == 0
	matches := t.BadIf == "" || r.Matched
	p.Cause, p.Why = causeOf(t, r, matches, p.Value != nil)

	p.Verdict = string(bisect.Skip)
	hangIsBad := bisect.Verdict(t.OnTimeout) == bisect.Bad && matches && t.Metric == ""
	if p.Cause == state.Timeout && hangIsBad {
		p.Verdict = string(bisect.Bad)
	}
	// The file format has a verdict for each probe.
	p.Verdict = string(Plain.Answer(&p).Verdict)
	return p
}

// causeOf says why a result is no plain pass or failure.
func causeOf(t *state.Settings, r worktree.Result, matches, measured bool) (state.Cause, string) {
	switch {
	case r.Outcome == worktree.Unfit:
		return state.Conflict, r.Why
	case r.Outcome == worktree.BuildFailed:
		return state.BuildFailed, cmp.Or(r.Why, "the build failed")
	case r.Outcome == worktree.BuildTimedOut:
		return state.BuildTimeout, fmt.Sprintf("the build timed out after %v", t.BuildTimeout)
	case r.Outcome == worktree.TimedOut:
		if r.Elapsed < t.Timeout {
			return state.Timeout, fmt.Sprintf("stuck after %v", r.Elapsed.Truncate(time.Second))
		}
		return state.Timeout, fmt.Sprintf("timed out after %v", max(t.Timeout, r.Elapsed.Truncate(time.Second)))
	case r.ExitCode == exitSkip:
		return state.Asked, "exit code 125"
	case r.ExitCode == 0 && t.Metric != "" && !measured:
		return state.NoValue, "no number in the output"
	case r.ExitCode == 0, t.Expect != "" && r.Matched:
		return "", ""
	case t.Metric != "":
		return state.NoValue, fmt.Sprintf("the check failed with exit code %d", r.ExitCode)
	case !matches:
		return state.OtherFailure, "failed, but not as --bad-if says"
	case t.BadIf == "" && r.ExitCode == exitNotFound:
		return state.Unrunnable, "command not found"
	case t.BadIf == "" && r.ExitCode == exitCannotRun:
		return state.Unrunnable, "command cannot run"
	}
	return "", ""
}

// grouped is a number with commas between its thousands.
var grouped = regexp.MustCompile(`^-?\d{1,3}(,\d{3})+(\.\d+)?$`)

func measure(metric string, r worktree.Result) *float64 {
	switch metric {
	case config.MetricTime:
		return new(r.Elapsed.Seconds())
	case config.MetricMemory:
		return new(float64(r.PeakMemory))
	}
	number := strings.TrimSpace(r.Captured)
	if grouped.MatchString(number) {
		number = strings.ReplaceAll(number, ",", "")
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

// Add appends a run of the check to a session.
func Add(s *state.Session, p state.Probe) {
	p.After = string(Ask(s, Plain).LastIn(p.Slot, p.Elsewhere))
	s.Probes = append(s.Probes, p)
}

// Discard sets aside the selected runs of the check, and counts them.
func Discard(s *state.Session, selects func(Run) bool) int {
	chosen := Read(s).As(Searching, Control, Comparing, Explaining).Where(selects)
	for _, r := range chosen {
		r.Facts.Discarded = true
	}
	return len(chosen)
}

// Void sets aside the runs that no longer hold now that the user has changed options,
// and counts them. wasFresh says that runs had to be clean already.
func Void(s *state.Session, voids config.Voids, wasFresh bool) int {
	t := InForce(s)
	mayEndOtherwise := func(r Run) bool {
		timedOut := r.Facts.Cause == state.Timeout || r.Facts.Cause == state.BuildTimeout
		return timedOut || t.Timeout > 0 && r.Facts.Seconds > t.Timeout.Seconds()
	}
	if voids == config.VoidsTimeouts && IsStatistical(s) && Read(s).Counting().Any(mayEndOtherwise) {
		voids = config.VoidsAll // The runs that ended in time are no fair sample.
	}
	return Discard(s, func(r Run) bool {
		switch {
		case voids == config.VoidsAll:
			return true
		case voids == config.VoidsTimeouts && mayEndOtherwise(r):
			return true
		}
		return t.Fresh && !wasFresh && !r.Facts.Clean
	})
}
