package explain

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// referenceRuns is how many failing runs a part of the culprit is compared with.
const referenceRuns = 6

// references returns the runs that show how the check failed on the culprit or, for a fix,
// before it. A flaky check may fail in several ways, so its failures on all commits count.
func (x *Explainer) references() ledger.Runs {
	c, runs := x.session.Standing.Culprit, ledger.Read(x.session).Counting().With(bisect.Bad)
	if !ledger.IsStatistical(x.session) {
		runs = slices.Concat(runs.Of(c.Parent, c.Onto), runs.Of(c.Commit, c.Onto))
	}
	return runs[max(0, len(runs)-referenceRuns):]
}

// question returns what makes a part of the culprit bad: the search's own question, about
// the culprit's own failure. Half a patch often fails too, but for reasons of its own.
func (x *Explainer) question() *state.Question {
	searched, references := x.session.Standing.Question, x.references()
	if x.session.Settings.BadIf != "" || len(references) == 0 {
		return nil
	}
	// The parent lacks a test that the culprit adds.
	q := &state.Question{AbsentPasses: true}
	for _, r := range references {
		q.Failures = append(q.Failures, r.Facts.Output)
	}
	switch {
	case searched == nil:
	case searched.ByOutput:
		q.ByOutput = true
		q.Passing = x.passingOutput()
	case len(searched.Tests) > 0:
		q.Tests = searched.Tests
	case searched.Others == state.OthersFail && x.session.Standing.Culprit.ChangedAt == "":
		q.Others = state.OthersFail // The words of the failure were found to tell nothing.
	}
	return q
}

// passingOutput names a run on the side of the culprit that is good.
func (x *Explainer) passingOutput() string {
	c, runs := x.session.Standing.Culprit, ledger.Read(x.session).Counting().With(bisect.Good)
	if run, ok := slices.Concat(runs.Of(c.Parent, c.Onto), runs.Of(c.Commit, c.Onto)).Last(); ok {
		return run.Facts.Output
	}
	return ""
}

// namedBy returns the hunks that have what a run's errors name.
func (x *Explainer) namedBy(facts *state.Probe) bisect.Subset {
	output, _ := os.ReadFile(filepath.Join(x.outputDir(), facts.Output)) // It is only a hint.
	return bisect.SubsetOf(x.diff.Named(string(output)))
}

// slim drops what the question will not ask of a run.
func (x *Explainer) slim(facts *state.Probe) {
	q := x.start.Question
	if q == nil || facts.Evidence == nil {
		facts.Evidence = nil
		return
	}
	failure.Trim(facts.Evidence, q.Tests)
	if !q.ByOutput {
		facts.Evidence.Sketch = state.Sketch{}
	}
}
