package python

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

var pytest = toolchain.Runner{
	Name: "pytest",
	// The output is read too, as the switch does not get through tox or into a container.
	Parser: func(record *testlog.Recorder) testlog.Parser { return &pytestParser{record: record} },
	Report: &toolchain.Report{
		Switch:  switchPytest,
		Notice:  "generated xml file",
		Refusal: "unrecognized arguments",
		Wrote:   func(_ string, suites []string) bool { return slices.Contains(suites, "pytest") },
		Name:    pytestCase,
	},
	Select: &toolchain.Select{
		Find: toolchain.Called("pytest", "py.test", "pytest-3"), Args: selectPytest,
		Variable: "PYTEST_ADDOPTS", Value: pytestOption, Filters: "-k", Lacks: toolchain.LacksFile, InOrder: orderPytest, List: "--verbosity=1",
	},
}

// switchPytest leaves alone a project that has its own settings for the report, as pytest
// writes only one. That one is found where it turns up.
func switchPytest(c toolchain.Switching) []string {
	settings := c.Check + c.Getenv("PYTEST_ADDOPTS")
	for _, name := range []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"} {
		settings += c.Files.Read(name)
	}
	if scan.Contains(settings, "junitxml", "junit-xml") {
		return nil
	}
	return c.Adding("PYTEST_ADDOPTS", "--junitxml="+c.Dir+"/tests.xml")
}

// pytestCase undoes how the report makes "tests.test_a.TestB" of "tests/test_a.py::TestB".
func pytestCase(c *testlog.Case, files toolchain.Files) (state.Test, bool) {
	message := string(c.Failure().Message)
	parts := strings.Split(c.ClassName, ".")
	file, classes := pytestFile(parts, files)
	name := strings.Join(append(classes, c.Name), "::")
	return state.Test{Suite: file, Name: name, InSetup: strings.HasPrefix(message, "failed on setup")}, c.ClassName != "" || c.Status() != testlog.Failed
}

// pytestFile splits a dotted path into a file and the classes in it. The path starts at
// pytest's root folder, which may be above the check's.
func pytestFile(parts []string, files toolchain.Files) (file string, classes []string) {
	for start := range parts {
		for end := len(parts); end > start; end-- {
			stem := strings.Join(parts[start:end], "/")
			withItsExtension := path.Dir(stem) + "." + path.Base(stem)
			for _, name := range []string{stem + ".py", withItsExtension} {
				if files.Has(name) {
					return name, parts[end:]
				}
			}
		}
	}
	end := len(parts)
	for end > 1 && strings.ToLower(parts[end-1]) != parts[end-1] {
		end--
	}
	return strings.Join(parts[:end], "/") + ".py", parts[end:]
}

// A pytestParser reads pytest. Its reports have only a short title, so they wait for
// the summary, which names each test in full.
type pytestParser struct {
	record *testlog.Recorder

	section string // the last title between rules of "="
	inner   int    // how many runs have begun within a test's output
	verbose bool
	started string // the test whose result is still to come, with -v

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
	details testlog.Details
	named   bool
}

const (
	pytestStart   = "test session starts"
	pytestSummary = "short test summary info"
)

var (
	pytestEnd = regexp.MustCompile(`^(no tests ran|\d+ (x?passed|x?failed|skipped|deselected|errors?|warnings?)` +
		`(, \d+ [a-z ]+)*) in [\d.]+(s| seconds)( \(.*\))?$`)
	pytestResult  = regexp.MustCompile(`(?:^| )(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: \(.*\))?(?: +\[.*\])?$`)
	pytestWorker  = regexp.MustCompile(`^\[gw\d+\] (?:\[.*?\] )?([A-Z]+) (.*::.*)`)
	pytestSubtest = regexp.MustCompile(`^SUBFAILED.*?[\])] (\S+::.*)`)
	pytestPlace   = regexp.MustCompile(`^\S+:\d+:( |$)`)

	pytestSections = []string{"FAILURES", "ERRORS", "PASSES", "XFAILURES", "warnings summary", pytestSummary}
	pytestStatuses = map[string]testlog.Status{
		"PASSED": testlog.Passed, "XPASS": testlog.Passed, "FAILED": testlog.Failed, "ERROR": testlog.Failed, "SKIPPED": testlog.Absent, "XFAIL": testlog.Absent,
	}
)

func (p *pytestParser) Read(line string) {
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
		p.record.Run()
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
	case testlog.Failed:
		p.record.Fail(file, name)
	default:
		p.record.Note(file, name, status)
	}
}

func (p *pytestParser) readReport(line string) {
	isRule := strings.HasPrefix(line, "_") && strings.HasSuffix(line, "_") && strings.Contains(line, "_ ")
	switch {
	case isRule && strings.Trim(line, "_ ") != "":
		p.report = &pytestReport{title: strings.TrimSpace(strings.Trim(line, "_"))}
		p.report.details.InSetup = strings.HasPrefix(p.report.title, "ERROR at setup")
		p.inMessage = false
		p.native = false
		if len(p.reports) < testlog.MaxOpen {
			p.reports = append(p.reports, p.report)
		}
	case p.report == nil:
	case strings.HasPrefix(line, "---") && strings.Contains(line, " Captured "):
		p.report = nil
	case scan.HasPrefix(line, "E  ", ">  "):
		p.report.details.Add(line)
	case scan.Indent(line) == 0 && pytestPlace.MatchString(line):
		p.report.details.Locate(line)
	case p.native || strings.HasPrefix(line, `  File "`):
		p.native = true
		p.inMessage = addTraceback(&p.report.details, line, p.previous, p.inMessage)
	}
}

// readSummary reads a line such as "FAILED tests/a.py::test_b - assert 1 == 2".
func (p *pytestParser) readSummary(line string) {
	word, rest, _ := strings.Cut(line, " ")
	if match := pytestSubtest.FindStringSubmatch(line); match != nil {
		word, rest = "FAILED", match[1]
	}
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
	d := &testlog.Details{}
	d.Add(strings.TrimPrefix(rest[len(id):], " - "))
	for _, report := range p.reports {
		if !report.named && report.name() == name {
			report.named = true
			if len(report.details.Lines) > 0 {
				d = &report.details
			}
			d.InSetup = report.details.InSetup
			break
		}
	}
	p.record.FailWith(file, name, d)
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
	p.record.Unbuilt()
	p.record.Suite(file).Others = testlog.NotReached
}

// readUnnamedReports names the tests that the summary left out, as it does with -rs.
func (p *pytestParser) readUnnamedReports() {
	fromSummary := p.failures > 0
	for _, report := range p.reports {
		file, _, _ := strings.Cut(report.details.At, ":")
		if broken, found := strings.CutPrefix(report.title, "ERROR collecting "); found {
			p.notCollected(broken)
			continue
		}
		// Where the summary names failures, it may still leave out errors.
		isLeftOut := !report.named && (!fromSummary || strings.HasPrefix(report.title, "ERROR at "))
		if isLeftOut && file != "" {
			p.failures++
			p.record.FailWith(file, report.name(), &report.details)
		}
	}
}

// endRun reads the counts, as in "2 failed, 4 passed in 0.12s".
func (p *pytestParser) endRun(counts string) {
	p.readUnnamedReports()
	others := testlog.Unlisted(p.verbose)
	switch {
	case !p.verbose && scan.Count(counts, "failed") > p.failures:
		others = testlog.Unknown
	case p.stopped:
		others = testlog.NotReached
	case counts != "" && scan.Count(counts, "passed")+scan.Count(counts, "xpassed") == 0:
		others = testlog.Absent
	}
	p.record.EndRun(others)
	*p = pytestParser{record: p.record}
}

// end deals with -qq, which prints no counts.
func (p *pytestParser) End() {
	if p.section == pytestSummary {
		p.endRun("")
	}
}

var (
	pytestSwitch = regexp.MustCompile(`^(-[qvxsl]*(r\w+)?|-n\w+|--(verbose|quiet|exitfirst|no-\w+|strict-\w+))$`)
	pythonName   = regexp.MustCompile(`[\pL\pN_]+`)
)

// selectPytest names one test in the place of its folder, so that no other file is imported.
// Several are picked by keywords, as pytest runs none if a commit lacks one that is named.
func selectPytest(args []string, tests []state.Test) []string {
	file := tests[0].Suite
	ids := []string{strings.TrimSuffix(file+"::"+tests[0].Name, "::")}
	holdsTest := func(arg string) bool {
		folder := strings.TrimSuffix(strings.TrimPrefix(arg, "./"), "/")
		return arg == "." || file == folder || strings.HasPrefix(file, folder+"/")
	}
	if len(tests) == 1 && toolchain.ArePlain(file) {
		if narrowed, replaced := toolchain.ReplaceOperands(args, ids, pytestSwitch, holdsTest); replaced {
			return narrowed
		}
		if !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
			return append(args, ids...)
		}
	}
	return append(args, pytestFilter(tests)...)
}

// orderPytest names the tests in the place of their folders.
func orderPytest(args []string, tests []state.Test) []string {
	ids := toolchain.Each(tests, func(t state.Test) string { return "./" + strings.TrimSuffix(t.Suite+"::"+t.Name, "::") })
	args, replaced := toolchain.ReplaceOperands(args, ids, pytestSwitch, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if replaced {
		return args
	}
	return append(args, ids...)
}

// pytestFilter also keeps pytest from importing other files, which takes most of a short
// run. Unlike a file that is named, one that python_files lists may be missing.
func pytestFilter(tests []state.Test) []string {
	filter := []string{"-k", pytestKeywords(tests)}
	names := toolchain.Each(tests, func(t state.Test) string { return path.Base(t.Suite) })
	if !toolchain.ArePlain(names...) {
		return filter
	}
	return append(filter, "-o", "python_files="+strings.Join(names, " "))
}

// pytestKeywords leaves out parameters, as an expression has no way to quote them.
func pytestKeywords(tests []state.Test) string {
	return strings.Join(toolchain.Each(tests, func(t state.Test) string {
		function, _, _ := strings.Cut(cmp.Or(t.Name, path.Base(t.Suite)), "[")
		return "(" + strings.Join(pythonName.FindAllString(function, -1), " and ") + ")"
	}), " or ")
}

func pytestOption(tests []state.Test) string { return text.Quote(pytestFilter(tests)...) }
