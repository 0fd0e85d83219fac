package explain

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// referenceRuns is how many failing runs, and how many passing ones, are read to learn
// a failure.
const referenceRuns = 6

// learnFailure reads how the check failed on the culprit or, for a fix, before it. A
// flaky check may fail in several ways, so its failures on all commits count.
func (x *Explainer) learnFailure() *hunks.Failure {
	c, runs := x.session.Standing.Culprit, ledger.Read(x.session).Counting()
	if !ledger.IsStatistical(x.session) {
		runs = slices.Concat(runs.Of(c.Parent, c.Onto), runs.Of(c.Commit, c.Onto))
	}
	latest := func(v bisect.Verdict) []hunks.Run {
		var read []hunks.Run
		for _, r := range slices.Backward(runs.With(v)) {
			if len(read) < referenceRuns {
				read = append(read, x.runOf(r.Facts))
			}
		}
		return read
	}
	return hunks.NewFailure(latest(bisect.Bad), latest(bisect.Good))
}

// runOf gives a timeout an exit code of its own, and no output, as that may end anywhere.
func (x *Explainer) runOf(p *state.Probe) hunks.Run {
	if p.ExitCode == nil {
		return hunks.Run{ExitCode: -1}
	}
	output, _ := os.ReadFile(filepath.Join(x.outputDir(), p.Output)) // The exit code is left to go by.
	return hunks.Run{ExitCode: *p.ExitCode, Output: string(output)}
}

// compare turns a failure that is not the culprit's into a skip.
func (x *Explainer) compare(p *state.Probe) {
	t := &x.session.Settings
	if ledger.QuestionOf(x.session).Answer(p).Verdict != bisect.Bad || t.BadIf != "" {
		return
	}
	skip := func(cause state.Cause, why string) {
		p.Verdict = string(bisect.Skip)
		p.Cause = cause
		p.Why = why
	}
	switch run := x.runOf(p); {
	case x.failure.Unbuilt(run):
		skip(state.BuildFailed, "does not build")
	case t.Build != "" && !x.failure.Crashes(run) || x.failure.Matches(run):
	case p.Revert != "":
		// A second cause need not look like the first.
		p.Why = "fails in another way"
	default:
		skip(state.OtherFailure, "fails in another way")
	}
}
