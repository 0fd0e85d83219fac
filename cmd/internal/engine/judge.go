package engine

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// aborts reports that a result is to pause the session instead of being a verdict.
func aborts(t *state.Settings, r worktree.Result) bool {
	return (r.Outcome == worktree.Exited || r.Outcome == worktree.BuildFailed) && slices.Contains(t.AbortOn, r.ExitCode)
}

// judge turns what a probe showed into a verdict.
func judge(t *state.Settings, r worktree.Result) state.Probe {
	p := state.Probe{Seconds: r.Elapsed.Seconds(), SetupSeconds: r.Setup.Seconds(), Clean: r.Clean, Cached: r.Cached}
	if r.Outcome == worktree.Exited || r.Outcome == worktree.BuildFailed {
		p.ExitCode = &r.ExitCode
	}
	is := func(v bisect.Verdict, cause state.Cause, why string) state.Probe {
		p.Verdict, p.Cause, p.Why = string(v), cause, why
		return p
	}
	wanted := t.BadIf == "" || r.Matched
	switch {
	case r.Outcome == worktree.Unfit:
		return is(bisect.Skip, state.Conflict, r.Why)
	case r.Outcome == worktree.BuildFailed:
		return is(bisect.Skip, state.BuildFailed, "the build failed")
	case r.Outcome == worktree.BuildTimedOut:
		return is(bisect.Skip, state.BuildTimeout, fmt.Sprintf("the build timed out after %v", t.BuildTimeout))
	case r.Outcome == worktree.TimedOut && t.OnTimeout == string(bisect.Bad) && wanted && t.Metric == "":
		return is(bisect.Bad, state.Timeout, fmt.Sprintf("timed out after %v", t.Timeout))
	case r.Outcome == worktree.TimedOut:
		return is(bisect.Skip, state.Timeout, fmt.Sprintf("timed out after %v", t.Timeout))
	case r.ExitCode == exitSkip:
		return is(bisect.Skip, state.Asked, "exit code 125")
	case r.ExitCode == 0 && t.Metric != "":
		if p.Value = measure(t.Metric, r); p.Value == nil {
			return is(bisect.Skip, state.NoValue, "no number in the output")
		}
		return is(bisect.Good, "", "")
	case r.ExitCode == 0:
		return is(bisect.Good, "", "")
	case t.Metric != "":
		return is(bisect.Skip, state.NoValue, fmt.Sprintf("the check failed with exit code %d", r.ExitCode))
	case !wanted:
		return is(bisect.Skip, state.OtherFailure, "failed, but not as --bad-if says")
	case t.BadIf == "" && r.ExitCode == exitNotFound:
		return is(bisect.Skip, state.Unrunnable, "command not found")
	case t.BadIf == "" && r.ExitCode == exitCannotRun:
		return is(bisect.Skip, state.Unrunnable, "command cannot run")
	}
	return is(bisect.Bad, "", "")
}

// grouped is a number with commas between its thousands.
var grouped = regexp.MustCompile(`^-?\d{1,3}(,\d{3})+(\.\d+)?$`)

func measure(metric string, r worktree.Result) *float64 {
	var value float64
	switch metric {
	case config.MetricTime:
		value = r.Elapsed.Seconds()
	case config.MetricMemory:
		value = float64(r.PeakMemory)
	default:
		number := strings.TrimSpace(r.Captured)
		if grouped.MatchString(number) {
			number = strings.ReplaceAll(number, ",", "")
		}
		var err error
		if value, err = strconv.ParseFloat(number, 64); err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil
		}
	}
	return &value
}

// measuresMachine reports that probes must not share the machine.
func measuresMachine(t *state.Settings) bool {
	return t.Metric == config.MetricTime || t.Metric == config.MetricMemory
}
