package failure

import (
	"regexp"
	"slices"
	"strings"
)

// A pytestParser reads pytest. Its reports have only a short title, so they wait for
// the summary, which names each test in full.
type pytestParser struct {
	record *recorder

	section string // the last title between rules of "="
	inner   int    // how many runs have begun within a test's output
	verbose bool
	started string // the test whose result is still to come, with -v
	files   []string

	reports   []*pytestReport
	report    *pytestReport // nil in captured output
	previous  string
	inMessage bool
	failures  int
	stopped   bool
	native    bool // the report is a plain traceback
}

type pytestReport struct {
	title   string
	details details
	named   bool
}

func newPytestParser(all *results) *pytestParser {
	return &pytestParser{record: all.recorder(pytestRunner)}
}

const (
	pytestStart   = "test session starts"
	pytestSummary = "short test summary info"
)

var (
	pytestEnd = regexp.MustCompile(`^(no tests ran|\d+ (x?passed|x?failed|skipped|deselected|errors?|warnings?)` +
		`(, \d+ [a-z ]+)*) in [\d.]+(s| seconds)( \(.*\))?$`)
	pytestResult   = regexp.MustCompile(`(?:^| )(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: \(.*\))?(?: +\[.*\])?$`)
	pytestWorker   = regexp.MustCompile(`^\[gw\d+\] (?:\[.*?\] )?([A-Z]+) (.*::.*)`)
	pytestProgress = regexp.MustCompile(`^(\S+\.py)(?: |$)|^(\S+\.\w+) [.FEsxX]+ +\[`)
	pytestPlace    = regexp.MustCompile(`^\S+:\d+:( |$)`)

	pytestSections = []string{"FAILURES", "ERRORS", "PASSES", "XFAILURES", "warnings summary", pytestSummary}
	pytestStatuses = map[string]Status{
		"PASSED": Passed, "XPASS": Passed, "FAILED": Failed, "ERROR": Failed, "SKIPPED": Absent, "XFAIL": Absent,
	}
)

func (p *pytestParser) read(line string) {
	if line == "" {
		return
	}
	title := line
	isRule := strings.HasPrefix(line, "=") && strings.HasSuffix(line, "=")
	if isRule {
		title = strings.Trim(line, "= ")
	}
	inReports := p.section == "FAILURES" || p.section == "ERRORS"
	mayEnd := isRule || line[0] >= '0' && line[0] <= '9' || line[0] == 'n'
	hasEnding := strings.HasSuffix(title, "s") || strings.HasSuffix(title, ")")
	switch {
	case isRule && title == pytestStart && inReports:
		p.inner++
	case mayEnd && hasEnding && strings.Contains(title, " in ") && pytestEnd.MatchString(title):
		if p.inner > 0 {
			p.inner--
		} else {
			p.endRun(title)
		}
	case p.inner > 0:
	case isRule && title == pytestStart:
		p.section = title
		p.record.run()
	case isRule && slices.Contains(pytestSections, title):
		p.section = title
		p.report = nil
	case p.section != "" && strings.HasPrefix(line, "!!!"):
		p.stopped = true
	case inReports:
		p.readReport(line)
	case p.section == pytestSummary:
		p.readSummary(line)
	case p.section == pytestStart:
		p.readProgress(line)
	}
	p.previous = line
}

func (p *pytestParser) readProgress(line string) {
	if match := pytestWorker.FindStringSubmatch(line); match != nil {
		p.verbose = true
		p.note(match[2], match[1])
		return
	}
	if file, _, found := strings.Cut(line, "::"); found && !strings.Contains(file, " ") && strings.Contains(file, ".") {
		p.verbose = true
		p.started = pytestID(line, " ")
	}
	if !p.verbose {
		match := pytestProgress.FindStringSubmatch(line)
		if match != nil && p.record.otherRoom.take(len(line)) {
			p.files = append(p.files, match[1]+match[2])
		}
		return
	}
	if match := pytestResult.FindStringSubmatch(line); match != nil && p.started != "" {
		p.note(p.started, match[1])
		p.started = ""
	}
}

// pytestID returns the start of a line up to a separator. Parameters in brackets may
// hold anything, that separator too.
func pytestID(line, separator string) string {
	end := strings.Index(line, separator)
	if open := strings.IndexByte(line, '['); open >= 0 && open < end {
		end = strings.Index(line[open:], "]"+separator)
		if end >= 0 {
			end += open + 1
		}
	}
	if end < 0 {
		return line
	}
	return line[:end]
}

func (p *pytestParser) note(id, word string) {
	file, name, _ := strings.Cut(id, "::")
	switch status := pytestStatuses[word]; status {
	case "":
	case Failed:
		p.record.fail(file, name)
	default:
		p.record.note(file, name, status)
	}
}

func (p *pytestParser) readReport(line string) {
	isRule := strings.HasPrefix(line, "_") && strings.HasSuffix(line, "_") && strings.Contains(line, "_ ")
	switch {
	case isRule && strings.Trim(line, "_ ") != "":
		p.report = &pytestReport{title: strings.TrimSpace(strings.Trim(line, "_"))}
		p.inMessage = false
		p.native = false
		if len(p.reports) < maxOpen {
			p.reports = append(p.reports, p.report)
		}
	case p.report == nil:
	case strings.HasPrefix(line, "---") && strings.Contains(line, " Captured "):
		p.report = nil
	case hasAnyPrefix(line, "E  ", ">  "):
		p.report.details.add(line)
	case indentOf(line) == 0 && pytestPlace.MatchString(line):
		p.report.details.locate(line)
	case p.native || strings.HasPrefix(line, `  File "`):
		p.native = true
		p.inMessage = p.report.details.addTraceback(line, p.previous, p.inMessage)
	}
}

// readSummary reads a line such as "FAILED tests/a.py::test_b - assert 1 == 2".
func (p *pytestParser) readSummary(line string) {
	word, rest, _ := strings.Cut(line, " ")
	if word != "FAILED" && word != "ERROR" {
		return
	}
	id := pytestID(rest, " - ")
	file, name, isTest := strings.Cut(id, "::")
	if !isTest {
		p.notCollected(file)
		return
	}
	p.failures++
	d := &details{}
	d.add(strings.TrimPrefix(rest[len(id):], " - "))
	for _, report := range p.reports {
		if !report.named && report.name() == name {
			report.named = true
			if len(report.details.lines) > 0 {
				d = &report.details
			}
			break
		}
	}
	p.record.failWith(file, name, d)
}

// name turns a title such as "ERROR at setup of TestA.test_b[1.5]" into "TestA::test_b[1.5]".
func (r *pytestReport) name() string {
	name := r.title
	if strings.HasPrefix(name, "ERROR at ") {
		_, name, _ = strings.Cut(name, " of ")
	}
	if doctest, found := strings.CutPrefix(name, "[doctest] "); found {
		return doctest
	}
	function, _, _ := strings.Cut(name, "[")
	return strings.ReplaceAll(function, ".", "::") + name[len(function):]
}

func (p *pytestParser) notCollected(file string) {
	p.record.all.unbuilt = true
	p.record.suite(file).Others = NotReached
}

// readUnnamedReports names the tests that the summary left out, as it does with -rs.
func (p *pytestParser) readUnnamedReports() {
	fromSummary := p.failures > 0
	for _, report := range p.reports {
		file, _, _ := strings.Cut(report.details.at, ":")
		if broken, found := strings.CutPrefix(report.title, "ERROR collecting "); found {
			p.notCollected(broken)
			continue
		}
		// Where the summary names failures, it may still leave out errors.
		isLeftOut := !report.named && (!fromSummary || strings.HasPrefix(report.title, "ERROR at "))
		if isLeftOut && file != "" {
			p.failures++
			p.record.failWith(file, report.name(), &report.details)
		}
	}
}

// endRun reads the counts, as in "2 failed, 4 passed in 0.12s".
func (p *pytestParser) endRun(counts string) {
	p.readUnnamedReports()
	whole := unlisted(p.verbose)
	others := unlisted(p.verbose || len(p.files) > 0)
	switch {
	case !p.verbose && countOf(counts, "failed") > p.failures:
		whole = Unknown
		others = Unknown
	case p.stopped:
		// The last file is the one that it stopped in.
		others = NotReached
		last := p.files[max(0, len(p.files)-1):]
		p.files = slices.DeleteFunc(slices.Clone(p.files), func(file string) bool { return file == last[0] })
	case counts != "" && countOf(counts, "passed")+countOf(counts, "xpassed") == 0:
		whole = Absent
		others = Absent
	}
	for _, file := range p.files {
		if suite := p.record.suite(file); suite.Others == "" {
			suite.Others = whole
		}
	}
	p.record.endRun(others)
	*p = pytestParser{record: p.record}
}

// end deals with -qq, which prints no counts.
func (p *pytestParser) end() {
	if p.section == pytestSummary {
		p.endRun("")
	}
}
