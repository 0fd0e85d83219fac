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
	// nameBudget is how many bytes the names of passing tests may take, and as many
	// those of all others. Each costs its length and entryCost.
	nameBudget = 4 << 20
	entryCost  = 48
)

// results holds what all parsers have read.
type results struct {
	runs    []*state.TestRun
	failed  []failedTest
	unbuilt bool
	// failFast says that a runner was told to stop at the first failure. Some print
	// the same then as after a whole run.
	failFast bool

	passRoom, otherRoom int
}

type failedTest struct {
	test    state.Test
	details *details
}

func newResults() *results { return &results{passRoom: nameBudget, otherRoom: nameBudget} }

var failFastFlag = regexp.MustCompile(`(^|[\s='"])--?(test\.)?(failfast|bail)($|[\s'"]|=true|=[1-9])|` +
	`unittest\b.* -[a-z]?f[a-z]?\b|mocha\b.* -b\b`)

// readCommand looks at a line that may be a command, as make and npm print theirs.
func (all *results) readCommand(line string) {
	if !all.failFast && containsAny(line, "-f", "-b") && containsAny(line, "failfast", "bail", "unittest", "mocha") {
		all.failFast = failFastFlag.MatchString(line)
	}
}

// store puts the results into e. Names that did not fit make the lists incomplete.
func (all *results) store(e *state.Evidence) {
	e.Failed = nil
	e.Runs = nil
	for _, f := range all.failed {
		f.test.At = shown(f.details.at)
		f.test.Lines = dedent(f.details.lines)
		e.Failed = append(e.Failed, f.test)
	}
	correct := func(others Status) Status {
		switch {
		case all.otherRoom < 0:
			return Unknown
		case all.passRoom < 0 && others == Absent:
			return Passed
		}
		return others
	}
	for _, run := range all.runs {
		run.Others = correct(run.Others)
		for _, suite := range run.Suites {
			suite.Others = correct(suite.Others)
		}
		e.Runs = append(e.Runs, *run)
	}
}

// A recorder notes the results of one runner.
type recorder struct {
	all     *results
	runner  string
	current *state.TestRun // nil between runs
	earlier int            // how many runs have ended
}

func (all *results) recorder(runner string) *recorder { return &recorder{all: all, runner: runner} }

// fits takes room for a name.
func fits(room *int, name string) bool {
	if *room >= 0 {
		*room -= len(name) + entryCost
	}
	return *room >= 0
}

// run returns the run at work, or starts one. Until it ends, it has reached nothing
// but what it names.
func (r *recorder) run() *state.TestRun {
	if r.current == nil {
		r.current = &state.TestRun{Runner: r.runner, Suites: map[string]*state.Suite{}, Others: NotReached}
		if fits(&r.all.otherRoom, strings.Repeat(r.runner, 100)) {
			r.all.runs = append(r.all.runs, r.current)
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
	r.all.runs = slices.DeleteFunc(r.all.runs, func(run *state.TestRun) bool { return run == r.current })
	r.current = nil
}

func (r *recorder) suite(name string) *state.Suite {
	name = safeName(name)
	suites := r.run().Suites
	if suite := suites[name]; suite != nil {
		return suite
	}
	suite := &state.Suite{Tests: map[string]Status{}}
	if fits(&r.all.otherRoom, name) {
		suites[name] = suite
	}
	return suite
}

// note records a test's status. Of several for one name a failure wins, then a pass.
func (r *recorder) note(suite, name string, status Status) {
	name = safeName(name)
	tests := r.suite(suite).Tests
	known, isKnown := tests[name]
	room := &r.all.otherRoom
	if status == Passed {
		room = &r.all.passRoom
	}
	if isKnown && weight(status) > weight(known) || !isKnown && fits(room, name) {
		tests[name] = status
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

// safeName returns a copy that is safe to print and holds on to no longer string.
func safeName(name string) string {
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
