package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/state"
)

// A Status is what became of one test in one run.
type Status = state.TestStatus

// The statuses.
const (
	Failed Status = "failed"
	// Passed means that the test is listed as passed, or that its suite ran to the
	// end and lists only failures. Such a suite may not have the test at all.
	Passed Status = "passed"
	// Inferred means that the test is missing among the failures of a suite that seems to
	// have run to its end.
	Inferred Status = "inferred"
	// Absent means that a whole run skipped the test, or did not have it.
	Absent Status = "absent"
	// NotReached means that the test did not get its turn.
	NotReached Status = "not-reached"
	// Unknown means that the output says nothing about the test.
	Unknown Status = "unknown"
)

// The runners, as in [state.Test].
const (
	goRunner       = "go"
	pytestRunner   = "pytest"
	unittestRunner = "unittest"
	jestRunner     = "jest"
	vitestRunner   = "vitest"
	mochaRunner    = "mocha"
	nodeRunner     = "node"
	tapRunner      = "tap"
	cargoRunner    = "cargo"
	ctestRunner    = "ctest"
	junitRunner    = "junit"
)

// weight orders the statuses that one test can have at once, as when it runs twice.
func weight(s Status) int {
	return slices.Index([]Status{Unknown, Absent, NotReached, Passed, Failed}, s)
}

func heavier(a, b Status) Status {
	if weight(b) > weight(a) {
		return b
	}
	return a
}

// StatusOf says what became of a test in the run that left e, which may be nil.
func StatusOf(e *state.Evidence, t state.Test) Status {
	if e == nil {
		return Unknown
	}
	if slices.ContainsFunc(e.Failed, func(f state.Test) bool { return isSameTest(f, t) }) {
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
			status = heavier(status, lookUp(run, t))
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
		return statusByRun(runs[max(t.Run, 0)], t)
	}
	status := Unknown
	for _, run := range runs {
		status = heavier(status, statusByRun(run, t))
	}
	return status
}

func statusByName(run state.TestRun, t state.Test) Status {
	suite := run.Suites[t.Suite]
	if suite == nil {
		return ""
	}
	if status := suite.Tests[t.Name]; status != "" {
		return status
	}
	for end := len(t.Name) - 1; end > 0; end-- {
		group := t.Name[:end]
		isGroup := strings.HasSuffix(group, nested) || t.Runner == goRunner && strings.HasSuffix(group, "/")
		if isGroup && suite.Tests[group] != "" {
			return suite.Tests[group]
		}
	}
	// What tests print can pass for a title in mocha's list, and so change their groups.
	if t.Runner == mochaRunner && run.Others == Absent {
		for name, status := range suite.Tests {
			if status == Passed && lastTitle(name) == lastTitle(t.Name) {
				return Passed
			}
		}
	}
	return ""
}

func lastTitle(name string) string {
	titles := strings.Split(name, nested)
	return titles[len(titles)-1]
}

func statusBySuite(run state.TestRun, t state.Test) Status {
	for _, part := range run.Unreached {
		if strings.Contains("."+t.Suite+".", "."+part+".") {
			return NotReached
		}
	}
	suite := run.Suites[t.Suite]
	switch {
	case suite == nil:
		return ""
	case t.Before != "" && t.Before == suite.EndedBy:
		return Passed // It has had its turn, as it did when it failed.
	}
	return suite.Others
}

func statusByRun(run state.TestRun, t state.Test) Status {
	if len(run.Last) != 2 {
		return run.Others
	}
	switch order := slices.Compare([]string{t.Suite, t.Name}, run.Last); {
	case order > 0:
		return NotReached
	case t.Suite == run.Last[0]:
		return Passed
	}
	return run.Others
}

// hasMoved reports that the test's suite is not there, and that a test of its name
// fails in the same words in another, as before a file was renamed.
func hasMoved(e *state.Evidence, runs []state.TestRun, t state.Test) bool {
	for _, run := range runs {
		if run.Others == Passed || run.Suites[t.Suite] != nil || len(run.Last) > 0 {
			return false
		}
	}
	sameWords := func(a, b string) bool { return gistOf(withoutPlaces(a), true) == gistOf(withoutPlaces(b), true) }
	return len(t.Lines) > 0 && slices.ContainsFunc(e.Failed, func(f state.Test) bool {
		return f.Runner == t.Runner && f.Name == t.Name && slices.EqualFunc(f.Lines, t.Lines, sameWords)
	})
}

func withoutPlaces(line string) string { return placePattern.ReplaceAllString(line, "") }

// Trim drops from e, which may be nil, the lists of tests and the assertions of those
// not in keep. StatusOf stays the same for those in keep and in e.Failed, and is
// Unknown for the rest.
func Trim(e *state.Evidence, keep []state.Test) {
	if e == nil || len(e.Runs) == 0 {
		return
	}
	kept := &results{}
	recorders := map[string]*recorder{}
	for _, run := range e.Runs {
		if recorders[run.Runner] == nil {
			recorders[run.Runner] = kept.recorder(run.Runner)
			recorders[run.Runner].run().Others = Unknown
		}
	}
	for _, t := range keep {
		if r := recorders[t.Runner]; r != nil {
			r.note(t.Suite, t.Name, StatusOf(e, t))
		}
	}
	for i, f := range e.Failed {
		if !slices.ContainsFunc(keep, func(t state.Test) bool { return isSameTest(f, t) }) {
			e.Failed[i].Lines = nil
		}
	}
	e.Runs = nil
	for _, r := range kept.recorders {
		e.Runs = append(e.Runs, *r.run())
	}
}

var nameSeparator = regexp.MustCompile(`::| [>›] |[/\\.\[\]#]`)

// Matches reports whether typed names the test, or a group or suite that it is in.
// It may be spelled with any runner's separators, and in any letter case.
func Matches(t state.Test, typed string) bool {
	// This is how unittest prints a test: "test_login (tests.Auth)".
	if name, class, found := strings.Cut(typed, " ("); found && t.Runner == unittestRunner {
		typed = strings.TrimSuffix(strings.TrimSuffix(class, ")"), "."+name) + "." + name
	}
	if t.Runner == goRunner {
		typed = strings.NewReplacer("^", "", "$", "").Replace(typed)
	}
	wanted := foldName(nameSeparator.ReplaceAllString(typed, " "))
	parts := nameSeparator.Split(t.Suite+"/"+t.Name, -1)
	for first := range parts {
		for last := first; last < len(parts) && wanted != ""; last++ {
			name := foldName(strings.Join(parts[first:last+1], " "))
			if name == wanted {
				return true
			}
			if !strings.HasPrefix(wanted, name) {
				break
			}
		}
	}
	return typed == t.ID() || typed == t.Name
}

// foldName takes underscores for spaces, as go test writes them so.
func foldName(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(name, "_", " "))), " ")
}
