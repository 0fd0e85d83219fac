package failure

import (
	"regexp"
	"strconv"
	"strings"
)

// A unittestParser reads Python's unittest, and so Django's tests.
type unittestParser struct {
	record *recorder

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

	details   *details
	inMessage bool
	ran       int
	sawCount  bool
}

func newUnittestParser(all *results) *unittestParser {
	return &unittestParser{record: all.recorder(unittestRunner)}
}

var (
	unittestThickRule = strings.Repeat("=", 70)
	unittestThinRule  = strings.Repeat("-", 70)
	unittestName      = regexp.MustCompile(`^([\pL\w.]+) \(([\pL\w.]+)\)`)
)

func (p *unittestParser) read(line string) {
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
	case p.previous == unittestThickRule && hasAnyPrefix(line, "FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "):
		_, title, _ := strings.Cut(line, ": ")
		p.readTitle(title)
	case p.previous == unittestThinRule && strings.HasPrefix(line, "Ran "):
		p.ran = countOf(line, "test")
		p.sawCount = true
		p.details = nil
	case p.sawCount && hasAnyPrefix(line, "OK", "FAILED", "NO TESTS RAN"):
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
		p.record.note(p.suite, p.name, Passed)
		p.name = ""
	case hasAnyPrefix(result, "skipped ", "expected failure"):
		p.record.note(p.suite, p.name, Absent)
		p.name = ""
	}
}

// endTest deals with a test whose result was lost in its own output. If it failed,
// its report will say so.
func (p *unittestParser) endTest() {
	if p.name != "" && p.verbose {
		p.unclear = append(p.unclear, [2]string{p.suite, p.name})
		p.unclear = p.unclear[max(0, len(p.unclear)-maxOpen):]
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
		p.details = p.record.fail(suite, name)
		if len(p.lastFailed) == 0 || p.lastFailed[0] != suite || p.lastFailed[1] != name {
			p.failures++
		}
		p.lastFailed = []string{safeName(suite), safeName(name)}
		// The parameters of a subtest follow the name.
		p.details.add(unindented(unittestName.ReplaceAllString(title, "")))
	}
}

func (p *unittestParser) unreached(part string) {
	if run := p.record.run(); p.record.otherRoom.take(len(part)) {
		run.Unreached = append(run.Unreached, safeName(part))
	}
}

func (p *unittestParser) readReport(line string) {
	if p.notLoaded != "" {
		if strings.HasPrefix(line, "AttributeError: ") {
			p.missing++
		} else {
			p.record.all.unbuilt = true
			p.unreached(p.notLoaded)
		}
		p.notLoaded = ""
	}
	p.inMessage = p.details.addTraceback(line, p.previous, p.inMessage)
}

// addTraceback takes a line of a Python traceback. It keeps the first place in the
// checkout with its source, and the exception. It returns whether that has begun.
func (d *details) addTraceback(line, previous string, inMessage bool) bool {
	switch {
	case d == nil:
	case strings.HasPrefix(line, "Traceback "):
		return false
	case strings.HasPrefix(line, `  File "`):
		d.locate(line)
	case strings.HasPrefix(previous, `  File "`) && indentOf(line) > 0:
		if d.at != "" && placeIn(previous) == d.at {
			d.add(unindented(line))
		}
	case inMessage || indentOf(line) == 0 && indentOf(previous) > 0:
		d.add(line)
		return true
	}
	return inMessage
}

// endRun reads the last line, such as "FAILED (failures=1, skipped=2)".
func (p *unittestParser) endRun(line string) {
	p.endTest()
	for _, test := range p.unclear {
		if !strings.HasPrefix(test[0], "unittest.loader.") {
			p.record.note(test[0], test[1], Passed)
		}
	}
	others := unlisted(p.verbose)
	allSkipped := strings.HasSuffix(line, "skipped="+strconv.Itoa(p.ran)+")")
	switch {
	case p.ran == p.missing || allSkipped:
		others = Absent
	case p.missing > 0 || strings.HasPrefix(line, "FAILED") && p.failures == 0:
		others = Unknown
	case p.failures == 1 && p.endedInFailure:
		// The run may have stopped there. Tests run in the order of their names.
		if p.verbose || p.record.all.failFast || p.lastFailed == nil && p.ran == 1 {
			others = NotReached
		}
		if !p.verbose {
			p.record.run().Last = p.lastFailed
		}
	}
	p.record.endRun(others)
	*p = unittestParser{record: p.record}
}

func (p *unittestParser) end() {}
