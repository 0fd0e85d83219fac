package failure

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// A Status is what became of one test in one run.
type Status = state.TestStatus

// The statuses, which package testlog describes. Only Passed was seen.
const (
	Failed     = testlog.Failed
	Passed     = testlog.Passed
	Inferred   = testlog.Inferred
	Absent     = testlog.Absent
	NotReached = testlog.NotReached
	Unknown    = testlog.Unknown
)

// StatusOf says what became of a test in the run that left e, which may be nil.
func StatusOf(e *state.Evidence, t state.Test) Status {
	if e == nil {
		return Unknown
	}
	t.Suite = suiteIn(e, t)
	if f, fails := failureOf(e, t); fails && f.InSetup && !t.InSetup {
		return NotReached // A test that cannot even be set up has not failed.
	} else if fails {
		return Failed
	}
	var runs []state.TestRun
	for _, run := range e.Runs {
		if run.Runner == t.Runner {
			runs = append(runs, run)
		}
	}
	if len(runs) == 0 {
		if e.Unbuilt {
			return NotReached
		}
		return Unknown
	}

	// What a run says of the test itself beats what it says of the test's suite.
	for _, lookUp := range []func(state.TestRun, state.Test) Status{statusByName, statusBySuite} {
		var status Status
		for _, run := range runs {
			status = testlog.Heavier(status, lookUp(run, t))
		}
		if status != "" {
			return status
		}
	}
	if hasMoved(e, runs, t) {
		return Failed
	}
	if e.Stopped {
		// A check that starts a runner twice may not have got to the second time.
		if t.Run >= len(runs) {
			return NotReached
		}
		return runs[max(t.Run, 0)].Others
	}
	status := Unknown
	for _, run := range runs {
		status = testlog.Heavier(status, run.Others)
	}
	return status
}

// suiteIn returns what a run calls a test's suite.
func suiteIn(e *state.Evidence, t state.Test) string {
	renamed := all.Runner(t.Runner).Renamed
	lists := func(run state.TestRun) bool {
		_, has := run.Suites[t.Suite]
		return has && run.Runner == t.Runner
	}
	if renamed == nil || t.Suite == "" || slices.ContainsFunc(e.Runs, lists) {
		return t.Suite
	}
	var listed []string
	for _, run := range e.Runs {
		if run.Runner == t.Runner {
			listed = slices.AppendSeq(listed, maps.Keys(run.Suites))
		}
	}
	slices.Sort(listed)
	return cmp.Or(renamed(t.Suite, listed), t.Suite)
}

// failureOf returns how a test failed in a run, if it did.
func failureOf(e *state.Evidence, t state.Test) (state.Test, bool) {
	t.Suite = suiteIn(e, t)
	if at := slices.IndexFunc(e.Failed, func(f state.Test) bool { return testlog.IsSame(f, t) }); at >= 0 {
		return e.Failed[at], true
	}
	return state.Test{}, false
}

func statusByName(run state.TestRun, t state.Test) Status {
	if status := statusIn(run.Suites[t.Suite], t); status != "" || t.Suite == "" {
		return status
	}
	// A runner may say where a test is only if it fails. Of two with one name, either may then
	// be the one that passed.
	status := statusIn(run.Suites[""], t)
	for name, suite := range run.Suites {
		if name != "" && status == Passed && suite.Tests[t.Name] == Failed {
			return Inferred
		}
	}
	return status
}

// statusIn looks for the test itself, and then for a group that it is in.
func statusIn(suite *state.Suite, t state.Test) Status {
	if suite == nil {
		return ""
	}
	if status := suite.Tests[t.Name]; status != "" {
		return status
	}
	separator := cmp.Or(all.Runner(t.Runner).Subtests, testlog.Nested)
	for end := len(t.Name) - 1; end > 0; end-- {
		if group := t.Name[:end]; strings.HasSuffix(group, separator) && suite.Tests[group] != "" {
			return suite.Tests[group]
		}
	}
	// What tests print can pass for a title in a list, and so change their groups.
	for name, status := range suite.Tests {
		if t.Suite == "" && status == Passed && strings.HasSuffix(name, testlog.Nested+lastTitle(t.Name)) {
			return Inferred
		}
	}
	return ""
}

func statusBySuite(run state.TestRun, t state.Test) Status {
	for _, part := range run.Unreached {
		if strings.Contains("."+t.Suite+".", "."+part+".") {
			return NotReached
		}
	}
	if suite := run.Suites[t.Suite]; suite != nil {
		return suite.Others
	}
	return ""
}

// hasMoved reports that the test's suite is not there, and that a test of its name
// fails in the same words in another, as before a file was renamed.
func hasMoved(e *state.Evidence, runs []state.TestRun, t state.Test) bool {
	for _, run := range runs {
		if run.Others == Inferred || run.Suites[t.Suite] != nil {
			return false
		}
	}
	sameWords := func(a, b string) bool {
		return gistOf(scan.WithoutPlaces(a), true) == gistOf(scan.WithoutPlaces(b), true)
	}
	return len(t.Lines) > 0 && slices.ContainsFunc(e.Failed, func(f state.Test) bool {
		return f.Runner == t.Runner && f.Name == t.Name && slices.EqualFunc(f.Lines, t.Lines, sameWords)
	})
}

// Trim drops from e, which may be nil, the lists of tests and the assertions of those
// not in keep. StatusOf stays the same for those in keep and in e.Failed, and for
// passes of their namesakes, and is Unknown for the rest.
func Trim(e *state.Evidence, keep []state.Test) {
	if e == nil || len(e.Runs) == 0 {
		return
	}
	kept := &testlog.Log{}
	recorders := map[string]*testlog.Recorder{}
	for _, run := range e.Runs {
		if recorders[run.Runner] == nil {
			recorders[run.Runner] = kept.Recorder(run.Runner)
			recorders[run.Runner].Run().Others = Unknown
		}
	}
	wanted := map[string][]state.Test{}
	today := map[string]string{} // The suites of failures that have another name in this run.
	for _, t := range keep {
		wanted[t.Name] = append(wanted[t.Name], t)
		f, fails := failureOf(e, t)
		isRenamed := suiteIn(e, t) != t.Suite
		if (!fails || isRenamed) && recorders[t.Runner] != nil {
			recorders[t.Runner].Note(t.Suite, t.Name, StatusOf(e, t))
		}
		if fails && isRenamed {
			today[f.ID()] = t.Suite
		}
	}
	// A test of the same name may turn out to be one of them, in a file that has moved since.
	for _, run := range e.Runs {
		for suite, listed := range run.Suites {
			for name := range wanted {
				if listed.Tests[name] == Passed {
					recorders[run.Runner].Note(suite, name, Passed)
				}
			}
		}
	}
	for i, f := range e.Failed {
		f.Suite = cmp.Or(today[f.ID()], f.Suite)
		e.Failed[i].Suite = f.Suite
		if !slices.ContainsFunc(wanted[f.Name], func(t state.Test) bool { return testlog.IsSame(f, t) }) {
			e.Failed[i].Lines = nil
		}
	}
	_, e.Runs = kept.Results()
}
