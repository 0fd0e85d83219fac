// Package testlog collects what became of each test in one run of a check. Parsers of a
// runner's output, and readers of its reports, tell a [Recorder] of each test that is named,
// and at the end what holds for the others.
package testlog

import (
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/state"
)

// A Status is what became of one test in one run.
type Status = state.TestStatus

// The statuses.
const (
	Failed Status = "failed"
	// Passed means that the test is listed as passed.
	Passed Status = "passed"
	// Inferred means that the test is not among the failures of a run that lists no passes.
	// It may have passed, but also have had no turn, or another name.
	Inferred Status = "inferred"
	// Absent means that a whole run skipped the test, or did not have it.
	Absent Status = "absent"
	// NotReached means that the test did not get its turn.
	NotReached Status = "not-reached"
	// Unknown means that the output says nothing about the test.
	Unknown Status = "unknown"
)

// Heavier returns the status that counts for a test which has both, as when it runs twice.
func Heavier(a, b Status) Status {
	order := []Status{Unknown, Absent, NotReached, Inferred, Passed, Failed}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// Unlisted is the status of the tests that a whole run did not name. If it named those that
// passed, they are not there.
func Unlisted(listsPasses bool) Status {
	if listsPasses {
		return Absent
	}
	return Inferred
}

// AfterList is the status of the tests that a list of all results lacks.
func AfterList(cutShort bool) Status {
	if cutShort {
		return NotReached
	}
	return Absent
}

// A Parser reads the output of one test runner. It sees every line, without colours and
// trailing spaces, so it must pass over those of other programs quickly.
type Parser interface {
	Read(line string)
	// End is called after the last line.
	End()
}

// An Unwrapper is a [Parser] of a runner that can wrap its output in events.
type Unwrapper interface {
	// Unwrap reads a line if it is an event, and returns the output in it. No parser then gets the line.
	Unwrap(line string) (output string, isEvent bool)
}

const (
	// MaxDetailed is how many failing tests are kept with their details. Of the rest, the names are.
	MaxDetailed = 1000
	// MaxOpen bounds the packages and the tests that a parser follows while they run.
	MaxOpen = 1000
)

// A Log holds what all parsers and reports have told.
type Log struct {
	// Subdir is the check's folder, from the top of the checkout.
	Subdir string
	// Tells reports whether a line speaks of a failure.
	Tells func(line string) bool
	// Unbuilt says that a runner could not build or load some tests.
	Unbuilt bool
	// Order gets the tests that pass or fail as they are told, unless it is nil.
	Order []state.Test

	recorders []*Recorder
	failed    []*failedTest
	// byName holds the failing tests of each runner and name.
	byName map[[2]string][]*failedTest
}

type failedTest struct {
	test    state.Test
	details *Details // nil past MaxDetailed
}

// Recorder returns a new recorder for a runner.
func (l *Log) Recorder(runner string) *Recorder {
	r := &Recorder{log: l, runner: runner, passRoom: NameBudget, otherRoom: NameBudget}
	l.recorders = append(l.recorders, r)
	return r
}

// Resume returns a recorder that adds to the last run that a runner's output has shown, or nil.
func (l *Log) Resume(runner string) *Recorder {
	for _, r := range l.recorders {
		if r.runner == runner && len(r.runs) > 0 {
			r.earlier = len(r.runs) - 1
			r.current = r.runs[r.earlier]
			return r
		}
	}
	return nil
}

// HasFailures reports that some test has failed.
func (l *Log) HasFailures() bool { return len(l.failed) > 0 }

// Results returns the failing tests in the order in which they were told, and all runs.
func (l *Log) Results() (failed []state.Test, runs []state.TestRun) {
	for _, f := range l.failed {
		test := f.test
		if d := f.details; d != nil {
			test.At = scan.Shown(d.At)
			test.InSetup = d.InSetup
			test.Lines = scan.Dedent(d.Lines)
		}
		failed = append(failed, test)
	}
	for _, r := range l.recorders {
		for _, run := range r.runs {
			run.Others = r.corrected(run.Others)
			for _, suite := range run.Suites {
				suite.Others = r.corrected(suite.Others)
			}
			runs = append(runs, *run)
		}
	}
	return failed, runs
}

// IsSame reports whether two tests are one. Some runners name a suite only at times, and a
// test without one may then be in any.
func IsSame(a, b state.Test) bool {
	return a.Name == b.Name && a.Runner == b.Runner && (a.Suite == b.Suite || a.Suite == "" || b.Suite == "")
}
