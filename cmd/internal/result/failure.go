package result

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// A Failure is what the search looks for, as the end that fails showed it.
type Failure struct {
	Commit string `json:"commit"`
	// Tests names the failing tests that are followed, and At is where the first one is.
	Tests []string `json:"tests"`
	At    string   `json:"at,omitempty"`
	// ExitCode is nil for a timeout.
	ExitCode *int   `json:"exit_code,omitempty"`
	Signal   string `json:"signal,omitempty"`
	// Lines show the assertion, the error or the crash.
	Lines []string `json:"lines"`

	// These tests were set aside: they fail on the good end too, they come and go, or their
	// search gave no culprit.
	AlreadyFailing []string `json:"already_failing,omitempty"`
	Flaky          []string `json:"flaky,omitempty"`
	Unresolved     []string `json:"unresolved,omitempty"`

	// Summary says in a few words what it is.
	Summary string `json:"summary"`
}

func failureOf(s *state.Session, runs ledger.Runs) *Failure {
	stored := s.Standing.Failure
	if stored == nil {
		return nil
	}
	run, ok := runs.Named(stored.Run)
	if !ok || run.Facts.Evidence == nil {
		return nil
	}
	e := run.Facts.Evidence
	f := &Failure{
		Commit:         run.Commit,
		Tests:          append([]string{}, stored.Tests...),
		ExitCode:       run.Facts.ExitCode,
		Signal:         e.Signal,
		Lines:          append([]string{}, linesOf(e, stored.Tests)...),
		AlreadyFailing: stored.AlreadyFailing,
		Flaky:          stored.Flaky,
		Unresolved:     stored.Unresolved,
	}
	if tests := testsNamed(e, stored.Tests); len(tests) > 0 {
		f.At = tests[0].At
	}
	telling := failure.Telling(e, nil)
	if len(stored.Lines) > 0 {
		f.Lines = stored.Lines
		telling = stored.Lines
	}
	f.Summary = f.summary(&s.Settings, telling)
	return f
}

func (f *Failure) summary(t *state.Settings, telling []string) string {
	ending := "a timeout"
	switch {
	case f.Signal != "":
		ending = "a crash with " + f.Signal
	case f.ExitCode != nil:
		ending = fmt.Sprintf("exit code %d", *f.ExitCode)
	}
	switch {
	case t.BadIf != "" && f.ExitCode != nil && *f.ExitCode == 0:
		return "output that matches " + t.BadIf
	case t.BadIf != "":
		return "a failure that matches " + t.BadIf
	case t.Expect != "":
		return "output without " + text.Quote(t.Expect)
	case t.AnyFailure:
		return "any failure"
	case t.OutputChanges:
		return "a change in the output"
	case len(f.Tests) == 1 && f.At != "":
		return fmt.Sprintf("%s (%s)", f.Tests[0], f.At)
	case len(f.Tests) > 0:
		return text.List(f.Tests)
	case len(telling) > 0 && f.ExitCode != nil:
		return fmt.Sprintf("%s (%s)", strings.TrimSpace(telling[0]), ending)
	}
	return ending
}

// testsNamed returns those of a run's failing tests that have one of the names.
func testsNamed(e *state.Evidence, names []string) []state.Test {
	return slices.DeleteFunc(slices.Clone(e.Failed), func(test state.Test) bool { return !slices.ContainsFunc(names, test.IsCalled) })
}

// linesOf returns what shows a run's failure, without the tests that are not named.
func linesOf(e *state.Evidence, names []string) []string {
	if tests := testsNamed(e, names); len(tests) > 0 {
		return failure.ExcerptOf(tests)
	}
	return e.Lines
}

// culpritsOf returns the culprits that are proven so far, oldest first.
func culpritsOf(s *state.Session, runs ledger.Runs) []*Culprit {
	st := &s.Standing
	var culprits []*Culprit
	for _, found := range st.Findings {
		c := &Culprit{Culprit: found.Culprit, Proof: &Proof{Culprit: found.OnCulprit, Parent: found.OnParent}}
		if run, ok := runs.Named(found.Run); ok && run.Facts.Evidence != nil {
			c.Lines = linesOf(run.Facts.Evidence, c.Tests)
		}
		if st.Failure != nil && len(st.Failure.Lines) > 0 {
			c.Lines = st.Failure.Lines
		}
		culprits = append(culprits, c)
	}
	if len(culprits) == 0 && st.Culprit != nil {
		culprits = []*Culprit{{Culprit: *st.Culprit}}
		if s.Settings.HasCheck() {
			culprits[0].Proof = proofOf(st.Culprit, runs)
		}
	}
	return culprits
}

// otherFailures says what to do about the failures that the search did not follow.
func (d description) otherFailures() {
	f := d.result.Failure
	if f == nil {
		return
	}
	if len(f.Unresolved) > 0 {
		d.try("no culprit was found for some tests; to follow one", d.resume(advice.Set("test", f.Unresolved[0])))
	}
	if len(f.Flaky) > 0 {
		d.try("some tests come and go; to follow one", d.resume(advice.Set("test", f.Flaky[0]), advice.Switch("flaky")))
	}
}

// crashOnParent warns of a parent that may pass only because the check swallows a crash.
func (d description) crashOnParent() {
	parent := d.session.Standing.Culprit.Parent
	passes := d.runs.Counting().With(bisect.Good).Where(func(r ledger.Run) bool { return r.Facts.Evidence != nil && r.Why == "" })
	isCalm := func(r ledger.Run) bool { return len(failure.Crashes(r.Facts.Evidence.Lines)) == 0 }
	if run, hasRun := passes.On(parent).Last(); hasRun && !isCalm(run) && passes.Any(isCalm) {
		d.try("the parent passes, but prints a crash that other passing runs do not, so the bug may be older; see it with",
			advice.At(d.session.ID, "output", text.Short(parent)))
	}
}

// wrongFailure covers the endings that come from how the ends fail, and reports whether the
// search had one of them.
func (d description) wrongFailure(ctx context.Context) bool {
	st, t := &d.session.Standing, d.settings
	witness, hasRun := d.runs.Counting().On(st.Witness).Last()
	switch {
	case hasRun && (st.Failure != nil || t.Metric != "") && witness.CannotStart() && st.Reason == string(bisect.NoGoodCommit):
		d.message("The check cannot start on %s, nor on %s.", endName(d.session.New), text.Short(st.Witness))
		d.brokenCheck(ctx)
		d.say("if it did start once, name that commit as the good end")
	case st.Failure != nil && st.Failure.AddedBy != "":
		d.message("No commit passes %s today. It came with %s, and fails as far back as %s.",
			cmp.Or(text.List(st.Failure.Tests), "the test"), text.Short(st.Failure.AddedBy), text.Short(st.Witness))
	case !hasRun || witness.Facts.Evidence == nil:
		return false
	case st.Failure != nil && st.Failure.BeginsAt != "" && !t.FindFix && witness.Verdict == bisect.Bad:
		d.message("The check fails on %s too, but in another way. The bad end's form of the failure begins at %s.",
			d.nameWithHash(st.Witness), text.Short(st.Failure.BeginsAt))
		d.advise(advice.TryShell("see that commit with", "git show "+text.Short(st.Failure.BeginsAt)))
		d.brokenCheck(ctx)
	case t.OutputChanges && st.Reason == string(bisect.NoChange) && st.Rates == nil:
		d.message("The check prints the same on both ends, apart from times, paths and addresses.")
	case t.Test != "" && st.Failure == nil && witness.Verdict == bisect.Bad && st.Reason == string(bisect.BadIsGood):
		d.message("The check fails on %s, but no test named %s does.", d.nameWithHash(st.Witness), t.Test)
		if failed := witness.Facts.Evidence.Failed; len(failed) > 0 {
			d.try("to follow one that does", d.resume(advice.Set("test", failed[0].String())))
		} else {
			d.try("its output names no failing test; to follow the failure as it is", d.resume(advice.Set("test", "")))
		}
	default:
		return false
	}
	return true
}
