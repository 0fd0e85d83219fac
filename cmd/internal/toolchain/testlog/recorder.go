package testlog

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// NameBudget is how many bytes the names of a runner's passing tests may take, and as
	// many those of all others. Each costs its length and entryCost.
	NameBudget = 4 << 20
	entryCost  = 48
	runCost    = 500
)

// A Room is how many bytes are left for names. It is negative once one did not fit.
type Room int

// Take makes room for a name of that size, if there is any.
func (r *Room) Take(size int) bool {
	if *r >= 0 {
		*r -= Room(size + entryCost)
	}
	return *r >= 0
}

// A Recorder notes the results of one runner.
type Recorder struct {
	log     *Log
	runner  string
	runs    []*state.TestRun
	current *state.TestRun // nil between runs
	earlier int            // how many runs have ended

	passRoom, otherRoom Room
}

// For returns a new recorder for another runner, which prints in the same form.
func (r *Recorder) For(runner string) *Recorder { return r.log.Recorder(runner) }

// corrected returns what holds for unnamed tests, given that some names may not have fit.
func (r *Recorder) corrected(others Status) Status {
	switch {
	case r.otherRoom < 0:
		return Unknown
	case r.passRoom < 0 && others == Absent:
		return Inferred
	}
	return others
}

// HasRoom makes room for something of that size that a parser keeps, if there is any.
func (r *Recorder) HasRoom(size int) bool { return r.otherRoom.Take(size) }

// DropPass notes that a passing test goes unrecorded.
func (r *Recorder) DropPass() { r.passRoom = -1 }

// Unbuilt notes that some tests did not build or load.
func (r *Recorder) Unbuilt() { r.log.Unbuilt = true }

// FromCheck turns a path from the top of the checkout into one from the check's folder, if
// it is in there.
func (r *Recorder) FromCheck(file string) string {
	return strings.TrimPrefix(file, path.Clean(r.log.Subdir)+"/")
}

// IsRunning reports that a run has begun and not ended.
func (r *Recorder) IsRunning() bool { return r.current != nil }

// Run returns the run at work, or starts one. Until it ends, it has reached nothing but
// what it names.
func (r *Recorder) Run() *state.TestRun {
	if r.current == nil {
		r.current = &state.TestRun{Runner: r.runner, Suites: map[string]*state.Suite{}, Others: NotReached}
		if r.otherRoom.Take(runCost) {
			r.runs = append(r.runs, r.current)
		}
	}
	return r.current
}

// EndRun says what holds for the tests that the run did not name.
func (r *Recorder) EndRun(others Status) {
	r.Run().Others = others
	r.current = nil
	r.earlier++
}

// DropRun forgets a run that turned out to be none.
func (r *Recorder) DropRun() {
	r.runs = slices.DeleteFunc(r.runs, func(run *state.TestRun) bool { return run == r.current })
	r.current = nil
}

// Suite returns a suite of the run at work.
func (r *Recorder) Suite(name string) *state.Suite {
	name = SafeName(name)
	suites := r.Run().Suites
	if suite := suites[name]; suite != nil {
		return suite
	}
	suite := &state.Suite{Tests: map[string]Status{}}
	if r.otherRoom.Take(len(name)) {
		suites[name] = suite
	}
	return suite
}

// Note records a test's status. Of several for one name a failure wins, then a pass.
func (r *Recorder) Note(suite, name string, status Status) {
	name = SafeName(name)
	tests := r.Suite(suite).Tests
	known, isKnown := tests[name]
	left := &r.otherRoom
	if status == Passed {
		left = &r.passRoom
	}
	if isKnown || left.Take(len(name)) {
		tests[name] = Heavier(known, status)
		if r.log.Order != nil && !isKnown && (status == Passed || status == Failed) {
			r.log.Order = append(r.log.Order, state.Test{Runner: r.runner, Suite: SafeName(suite), Name: name})
		}
	}
}

// Fail records a failing test, and returns where its details go. That is nil if they are
// known already, or if too many tests have failed.
func (r *Recorder) Fail(suite, name string) *Details {
	r.Note(suite, name, Failed)
	l := r.log
	test := state.Test{Runner: r.runner, Suite: SafeName(suite), Name: SafeName(name), Run: r.earlier}
	key := [2]string{test.Runner, test.Name}
	for _, f := range l.byName[key] {
		switch {
		case !IsSame(f.test, test):
		case f.details == nil || len(f.details.Lines) > 0:
			return nil
		default:
			return f.details
		}
	}
	if r.otherRoom < 0 {
		return nil
	}
	f := &failedTest{test: test}
	if len(l.failed) < MaxDetailed {
		f.details = &Details{}
	}
	if l.byName == nil {
		l.byName = map[[2]string][]*failedTest{}
	}
	l.byName[key] = append(l.byName[key], f)
	l.failed = append(l.failed, f)
	return f.details
}

// HasFailed reports that the run at work has a test among its failures.
func (r *Recorder) HasFailed(suite, name string) bool {
	return r.current != nil && r.Suite(suite).Tests[SafeName(name)] == Failed
}

// FailWith records a failing test whose details came before its name.
func (r *Recorder) FailWith(suite, name string, known *Details) {
	if d := r.Fail(suite, name); d != nil && known != nil {
		*d = *known
	}
}

// Respell returns the suite under which a test has failed already, if that is the same file
// seen from another folder. Otherwise it returns suite.
func (r *Recorder) Respell(suite, name string) string {
	spelling := suite
	for _, f := range r.log.byName[[2]string{r.runner, SafeName(name)}] {
		known := strings.TrimLeft(f.test.Suite, "./")
		if f.test.Suite == suite {
			return suite
		}
		if strings.HasSuffix(suite, "/"+known) || strings.HasSuffix(known, "/"+suite) {
			spelling = f.test.Suite
		}
	}
	return spelling
}

// volatileInName matches what makes the name of a generated test differ from run to run.
var volatileInName = regexp.MustCompile(`(0x)(?:c0|7f|55|56)[[:xdigit:]]{8,10}\b|` +
	`(127\.0\.0\.1:|localhost:)[3-6]\d{4}\b|(/tmp/)[^/\s]*\d{4}[^/\s]*`)

// SafeName returns a copy that is the same in every run, is safe to print, and holds on
// to no longer string.
func SafeName(name string) string {
	if scan.Contains(name, "0x", "127.0.0.1:", "localhost:", "/tmp/") {
		name = volatileInName.ReplaceAllString(name, "$1$2$3*")
	}
	for i := range len(name) {
		if name[i] < ' ' || name[i] > '~' {
			return strings.Clone(text.Line(strings.ToValidUTF8(name, "\ufffd")))
		}
	}
	return strings.Clone(name)
}
