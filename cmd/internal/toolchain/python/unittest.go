package python

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

var unittest = toolchain.Runner{
	Name:   "unittest",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &unittestParser{record: record} },
	Select: &toolchain.Select{Find: findUnittest, Args: selectUnittest, Filters: "-k", List: "-v"},
	Spell: func(typed string) string {
		if suite, name := splitUnittestName(typed); name != "" {
			return suite + "." + name
		}
		return typed
	},
}

// A unittestParser reads Python's unittest, and so Django's tests.
type unittestParser struct {
	record *testlog.Recorder

	previous    string // the last line that was not blank
	inReports   bool
	suite, name string // the test that has started, with -v
	verbose     bool
	unclear     [][2]string // tests that ended without a plain result

	// endedInFailure says that the last test failed, as it does with --failfast.
	endedInFailure bool
	lastFailed     []string
	failures       int
	missing        int // names on the command line that are not there
	notLoaded      string

	details   *testlog.Details
	inMessage bool
	ran       int
	sawCount  bool
}

var (
	unittestThickRule = strings.Repeat("=", 70)
	unittestThinRule  = strings.Repeat("-", 70)
	unittestName      = regexp.MustCompile(`^([\pL\w.]+) \(([\pL\w.]+)\)`)
)

func (p *unittestParser) Read(line string) {
	switch {
	case line == "":
		return
	case line == unittestThickRule:
		if !p.inReports {
			p.endedInFailure = strings.HasSuffix(p.previous, "FAIL") || strings.HasSuffix(p.previous, "ERROR") ||
				strings.HasSuffix(p.previous, "F") || strings.HasSuffix(p.previous, "E")
		}
		p.details = nil
	case line == unittestThinRule:
	case p.previous == unittestThickRule && scan.HasPrefix(line, "FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "):
		_, title, _ := strings.Cut(line, ": ")
		p.readTitle(title)
	case p.previous == unittestThinRule && strings.HasPrefix(line, "Ran "):
		p.ran = scan.Count(line, "test")
		p.sawCount = true
		p.details = nil
	case p.sawCount && scan.HasPrefix(line, "OK", "FAILED", "NO TESTS RAN"):
		p.endRun(line)
	case p.inReports:
		p.readReport(line)
	default:
		p.readProgress(line)
	}
	p.previous = line
}

// splitUnittestName reads "test_a (mod.Class.test_a)", or before 3.11 "test_a (mod.Class)".
func splitUnittestName(title string) (suite, name string) {
	match := unittestName.FindStringSubmatch(title)
	if match == nil {
		return "", ""
	}
	return strings.TrimSuffix(match[2], "."+match[1]), match[1]
}

// readProgress reads -v, where a test's docstring and output come before its result.
func (p *unittestParser) readProgress(line string) {
	if strings.HasPrefix(line, "test") && strings.Contains(line, " (") {
		if suite, name := splitUnittestName(line); name != "" {
			p.endTest()
			p.suite = suite
			p.name = name
		}
	}
	if p.name == "" {
		return
	}
	if strings.Contains(line, " ...") {
		p.verbose = true
	}
	_, result, found := strings.Cut(line, " ... ")
	if !found {
		result = line
	}
	switch {
	case !p.verbose:
	case result == "ok":
		p.record.Note(p.suite, p.name, testlog.Passed)
		p.name = ""
	case scan.HasPrefix(result, "skipped ", "expected failure"):
		p.record.Note(p.suite, p.name, testlog.Absent)
		p.name = ""
	}
}

// endTest deals with a test whose result was lost in its own output. If it failed,
// its report will say so.
func (p *unittestParser) endTest() {
	if p.name != "" && p.verbose {
		p.unclear = append(p.unclear, [2]string{p.suite, p.name})
		p.unclear = p.unclear[max(0, len(p.unclear)-testlog.MaxOpen):]
	}
	p.name = ""
}

func (p *unittestParser) readTitle(title string) {
	suite, name := splitUnittestName(title)
	if name == "" {
		return
	}
	p.inReports = true
	p.inMessage = false
	p.notLoaded = ""
	switch {
	case strings.HasPrefix(suite, "unittest.loader."):
		p.notLoaded = name
		p.failures++
	case name == "setUpClass" || name == "setUpModule":
		p.unreached(suite)
		p.failures++
	case name == "tearDownClass" || name == "tearDownModule":
		p.failures++
	default:
		p.details = p.record.Fail(suite, name)
		if len(p.lastFailed) == 0 || p.lastFailed[0] != suite || p.lastFailed[1] != name {
			p.failures++
		}
		p.lastFailed = []string{testlog.SafeName(suite), testlog.SafeName(name)}
		// The parameters of a subtest follow the name.
		p.details.Add(scan.Content(unittestName.ReplaceAllString(title, "")))
	}
}

func (p *unittestParser) unreached(part string) {
	if run := p.record.Run(); p.record.HasRoom(len(part)) {
		run.Unreached = append(run.Unreached, testlog.SafeName(part))
	}
}

func (p *unittestParser) readReport(line string) {
	if p.notLoaded != "" {
		if strings.HasPrefix(line, "AttributeError: ") {
			p.missing++
		} else {
			p.record.Unbuilt()
			p.unreached(p.notLoaded)
		}
		p.notLoaded = ""
	}
	p.inMessage = addTraceback(p.details, line, p.previous, p.inMessage)
}

// addTraceback takes a line of a Python traceback. It keeps the first place in the
// checkout with its source, and the exception. It returns whether that has begun.
func addTraceback(d *testlog.Details, line, previous string, inMessage bool) bool {
	switch {
	case d == nil:
	case strings.HasPrefix(line, "Traceback "):
		return false
	case strings.HasPrefix(line, `  File "`):
		d.Locate(line)
	case strings.HasPrefix(previous, `  File "`) && scan.Indent(line) > 0:
		if d.At != "" && scan.Place(previous) == d.At {
			d.Add(scan.Content(line))
		}
	case inMessage || scan.Indent(line) == 0 && scan.Indent(previous) > 0:
		d.Add(line)
		return true
	}
	return inMessage
}

// endRun reads the last line, such as "FAILED (failures=1, skipped=2)".
func (p *unittestParser) endRun(line string) {
	p.endTest()
	for _, test := range p.unclear {
		if !strings.HasPrefix(test[0], "unittest.loader.") {
			p.record.Note(test[0], test[1], testlog.Passed)
		}
	}
	others := testlog.Unlisted(p.verbose)
	allSkipped := strings.HasSuffix(line, "skipped="+strconv.Itoa(p.ran)+")")
	switch {
	case p.ran == p.missing || allSkipped:
		others = testlog.Absent
	case p.missing > 0 || strings.HasPrefix(line, "FAILED") && p.failures == 0:
		others = testlog.Unknown
	case p.failures == 1 && p.endedInFailure && p.verbose:
		others = testlog.NotReached // The run may have stopped there.
	}
	p.record.EndRun(others)
	*p = unittestParser{record: p.record}
}

func (p *unittestParser) End() {}

// findUnittest also takes a script, such as Django's manage.py or a file of tests.
func findUnittest(args []string) int {
	if args[0] == "unittest" || strings.HasSuffix(args[0], ".py") && !strings.HasSuffix(args[0], "setup.py") {
		return 1
	}
	return 0
}

// selectUnittest filters what is discovered, as naming a test that a commit lacks is an error.
func selectUnittest(args []string, tests []state.Test) []string {
	return append(args, toolchain.Each(tests, func(t state.Test) string { return "-k=*" + t.Suite + "." + t.Name })...)
}
