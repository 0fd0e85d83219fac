package engine

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/state"
)

// referenceRuns is how many failing runs, and how many passing ones, are read to
// learn a failure.
const referenceRuns = 6

// learnFailure reads how the check failed on the culprit or, for a fix, before it.
// A flaky check may fail in several ways, so its failures on all commits count.
func (d *driver) learnFailure() *hunks.Failure {
	s, c := d.s, d.s.Standing.Culprit
	runs := map[string][]hunks.Run{}
	for _, p := range slices.Backward(s.Probes) {
		v := verdictOf(s, p)
		inProof := (p.Commit == c.Commit || p.Commit == c.Parent) && (p.Onto == c.Onto || p.Commit == c.Onto)
		if counts(s, p) && (inProof || isStatistical(s)) && len(runs[v]) < referenceRuns {
			runs[v] = append(runs[v], d.runOf(p))
		}
	}
	return hunks.NewFailure(runs[string(bisect.Bad)], runs[string(bisect.Good)])
}

// runOf gives a timeout an exit code of its own, and no output, as that may end
// anywhere.
func (d *driver) runOf(p state.Probe) hunks.Run {
	if p.ExitCode == nil {
		return hunks.Run{ExitCode: -1}
	}
	output, _ := os.ReadFile(filepath.Join(d.store.OutputDir(d.s.ID), p.Output)) // The exit code is left to go by.
	return hunks.Run{ExitCode: *p.ExitCode, Output: string(output)}
}

// compare turns a failure that is not the culprit's into a skip.
func (x *narrowing) compare(p state.Probe) state.Probe {
	t := &x.s.Settings
	if verdictOf(x.s, p) != string(bisect.Bad) || t.BadIf != "" {
		return p
	}
	switch run := x.runOf(p); {
	case x.failure.Unbuilt(run):
		p.Verdict, p.Cause, p.Why = string(bisect.Skip), state.BuildFailed, "does not build"
	case t.Build != "" && !x.failure.Crashes(run) || x.failure.Matches(run):
	case p.Revert != "":
		// A second cause need not look like the first.
		p.Why = "fails in another way"
	default:
		p.Verdict, p.Cause, p.Why = string(bisect.Skip), state.OtherFailure, "fails in another way"
	}
	return p
}
