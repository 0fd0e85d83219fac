package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// maxFailed is how many failing tests are kept with their details.
	maxFailed = 100
	// nameBudget is how many bytes the names of a runner's passing tests may take, and
	// as many those of all others. Each costs its length and entryCost.
	nameBudget = 4 << 20
	entryCost  = 48
	runCost    = 500
)

// results holds what all parsers have read.
type results struct {
	recorders []*recorder
	failed    []failedTest
	unbuilt   bool
	// failFast says that a runner was told to stop at the first failure. Some print
	// the same then as after a whole run.
	failFast bool
}

type failedTest struct {
	test    state.Test
	details *details
}

var failFastFlag = regexp.MustCompile(`(^|[\s='"])--?(test\.)?(failfast|bail)($|[\s'"]|=true|=[1-9])|` +
	`unittest\b.* -[a-z]?f[a-z]?\b|mocha\b.* -b\b`)

// readCommand looks at a line that may be a command, as make and npm print theirs.
func (all *results) readCommand(line string) {
	if !all.failFast && containsAny(line, "-f", "-b") && containsAny(line, "failfast", "bail", "unittest", "mocha") {
		all.failFast = failFastFlag.MatchString(line)
	}
}

// store puts the results into e.
func (all *results) store(e *state.Evidence) {
	e.Failed = nil
	e.Runs = nil
	for _, f := range all.failed {
		f.test.At = shown(f.details.at)
		f.test.Before = f.details.before
		f.test.Lines = dedent(f.details.lines)
		e.Failed = append(e.Failed, f.test)
	}
	for _, r := range all.recorders {
		for _, run := range r.runs {
			run.Others = r.corrected(run.Others)
			for _, suite := range run.Suites {
				suite.Others = r.corrected(suite.Others)
			}
			e.Runs = append(e.Runs, *run)
		}
	}
}

// A recorder notes the results of one runner.
type recorder struct {
	all     *results
	runner  string
	runs    []*state.TestRun
	current *state.TestRun // nil between runs
	earlier int            // how many runs have ended

	passRoom, otherRoom room
}

func (all *results) recorder(runner string) *recorder {
	r := &recorder{all: all, runner: runner, passRoom: nameBudget, otherRoom: nameBudget}
	all.recorders = append(all.recorders, r)
	return r
}

// A room is how many bytes are left. It is negative once something did not fit.
type room int

func (r *room) take(size int) bool {
	if *r >= 0 {
		*r -= room(size + entryCost)
	}
	return *r >= 0
}

// corrected returns what holds for unnamed tests, given that some names may not have fit.
func (r *recorder) corrected(others Status) Status {
	switch {
	case r.otherRoom < 0:
		return Unknown
	case r.passRoom < 0 && others == Absent:
		return Passed
	}
	return others
}

// run returns the run at work, or starts one. Until it ends, it has reached nothing
// but what it names.
func (r *recorder) run() *state.TestRun {
	if r.current == nil {
		r.current = &state.TestRun{Runner: r.runner, Suites: map[string]*state.Suite{}, Others: NotReached}
		if r.otherRoom.take(runCost) {
			r.runs = append(r.runs, r.current)
		}
	}
	return r.current
}

// endRun says what holds for the tests that the run did not name.
func (r *recorder) endRun(others Status) {
	r.run().Others = others
	r.current = nil
	r.earlier++
}

// dropRun forgets a run that turned out to be none.
func (r *recorder) dropRun() {
	r.runs = slices.DeleteFunc(r.runs, func(run *state.TestRun) bool { return run == r.current })
	r.current = nil
}

func (r *recorder) suite(name string) *state.Suite {
	name = safeName(name)
	suites := r.run().Suites
	if suite := suites[name]; suite != nil {
		return suite
	}
	suite := &state.Suite{Tests: map[string]Status{}}
	if r.otherRoom.take(len(name)) {
		suites[name] = suite
	}
	return suite
}

// note records a test's status. Of several for one name a failure wins, then a pass.
func (r *recorder) note(suite, name string, status Status) {
	name = safeName(name)
	tests := r.suite(suite).Tests
	known, isKnown := tests[name]
	left := &r.otherRoom
	if status == Passed {
		left = &r.passRoom
	}
	if isKnown || left.take(len(name)) {
		tests[name] = heavier(known, status)
	}
}

// fail records a failing test, and returns where its details go. That is nil if
// they are known already, or if too many tests have failed.
func (r *recorder) fail(suite, name string) *details {
	r.note(suite, name, Failed)
	test := state.Test{Runner: r.runner, Suite: safeName(suite), Name: safeName(name), Run: r.earlier}
	for _, f := range r.all.failed {
		if !isSameTest(f.test, test) {
			continue
		}
		if len(f.details.lines) > 0 {
			return nil
		}
		return f.details
	}
	if len(r.all.failed) == maxFailed {
		return nil
	}
	d := &details{}
	r.all.failed = append(r.all.failed, failedTest{test: test, details: d})
	return d
}

// failWith records a failing test whose details came before its name.
func (r *recorder) failWith(suite, name string, known *details) {
	if d := r.fail(suite, name); d != nil && known != nil {
		*d = *known
	}
}

func isSameTest(a, b state.Test) bool {
	// With --quiet, cargo names no suite.
	isUnplaced := a.Runner == cargoRunner && (a.Suite == "" || b.Suite == "")
	return a.Name == b.Name && a.Runner == b.Runner && (a.Suite == b.Suite || isUnplaced)
}

// volatileInName matches what makes the name of a generated test differ from run to run.
var volatileInName = regexp.MustCompile(`(0x)(?:c0|7f|55|56)[[:xdigit:]]{8,10}\b|` +
	`(127\.0\.0\.1:|localhost:)[3-6]\d{4}\b|(/tmp/)[^/\s]*\d{4}[^/\s]*`)

// safeName returns a copy that is the same in every run, is safe to print, and holds on
// to no longer string.
func safeName(name string) string {
	if containsAny(name, "0x", "127.0.0.1:", "localhost:", "/tmp/") {
		name = volatileInName.ReplaceAllString(name, "$1$2$3*")
	}
	for i := range len(name) {
		if name[i] < ' ' || name[i] > '~' {
			return strings.Clone(text.Line(strings.ToValidUTF8(name, "\ufffd")))
		}
	}
	return strings.Clone(name)
}

// unlisted is the status of the tests that a whole run did not name. If it named
// those that passed, they are not there.
func unlisted(listsPasses bool) Status {
	if listsPasses {
		return Absent
	}
	return Passed
}
