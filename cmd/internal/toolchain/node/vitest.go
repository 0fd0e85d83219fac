package node

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
)

var vitest = toolchain.Runner{
	Name:   "vitest",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &vitestParser{record: record} },
	Report: &toolchain.Report{Wrote: func(_ string, suites []string) bool { return slices.Contains(suites, "vitest tests") }},
	Select: byTitles("vitest", "--reporter=verbose"),
}

// A vitestParser reads vitest's default, verbose and dot reporters.
type vitestParser struct {
	record *testlog.Recorder

	active    bool
	file      string // whose tests are being listed
	verbose   bool
	listed    bool // files that pass are named
	inSuites  bool // the reports are of files and hooks, not of tests
	failing   []*testlog.Details
	inMessage bool
	filesLeft bool
}

var (
	vitestFile     = regexp.MustCompile(`^(.+?) +\(\d+ tests?\b`)
	vitestDuration = regexp.MustCompile(`( \d+m?s)?( \(retry x\d+\))?( \d+ MB heap used)?$`)
	vitestTotal    = regexp.MustCompile(`\((\d+)\)$`)
	vitestMarks    = map[string]testlog.Status{
		"✓": testlog.Passed, "×": testlog.Failed, "❯": testlog.Failed, "↓": testlog.Absent, "□": testlog.Absent, "·": testlog.NotReached,
	}
)

func (p *vitestParser) Read(line string) {
	content := scan.Content(line)
	switch {
	case scan.HasPrefix(content, "RUN  v", "DEV  v"):
		*p = vitestParser{record: p.record, active: true}
		p.record.Run()
	case !p.active:
	case strings.HasPrefix(line, "⎯"):
		p.failing = nil
		if strings.Contains(line, " Failed ") {
			p.inSuites = strings.Contains(line, " Failed Suites ")
		}
	case strings.HasPrefix(line, " FAIL  "):
		p.readTitle(strings.TrimPrefix(line, " FAIL  "))
	case len(p.failing) > 0:
		p.inMessage = true
		for _, d := range p.failing {
			d.AddError(line)
		}
	case strings.HasPrefix(line, "No test files found"):
		p.record.EndRun(testlog.Absent)
		p.active = false
	case strings.HasPrefix(content, "Test Files  "):
		p.filesLeft = !vitestAddsUp(content)
	case strings.HasPrefix(content, "Tests  "):
		p.endRun(content)
	default:
		p.readList(line)
	}
}

// vitestSuite drops the bars around a project's name, which colours replace.
func vitestSuite(file string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(file, "|", " ")), " ")
}

func (p *vitestParser) readList(line string) {
	mark, rest, _ := strings.Cut(scan.Content(line), " ")
	status := vitestMarks[mark]
	if status == "" {
		return
	}
	name := vitestDuration.ReplaceAllString(rest, "")
	file, test, isTest := strings.Cut(name, testlog.Nested)
	switch {
	case scan.Indent(line) > 1:
		// Some versions indent tests under their groups, so only full names are safe.
		if p.file != "" && scan.Indent(line) == 3 && status != testlog.Failed {
			p.record.Note(p.file, name, status)
		}
	case isTest:
		p.verbose = true
		if status != testlog.Failed {
			p.record.Note(vitestSuite(file), test, status)
		}
	default:
		match := vitestFile.FindStringSubmatch(rest)
		if match == nil {
			return
		}
		p.listed = true
		p.file = vitestSuite(match[1])
		// Whether a failing file ran to its end shows only in the counts.
		if suite := p.record.Suite(p.file); status == testlog.Passed {
			suite.Others = testlog.Inferred
		} else if status != testlog.Failed {
			suite.Others = status
		}
	}
}

// readTitle starts a report. Tests that fail alike share one.
func (p *vitestParser) readTitle(title string) {
	if p.inMessage || len(p.failing) == testlog.MaxDetailed {
		p.failing = nil
	}
	p.inMessage = false
	file, name, isTest := strings.Cut(title, testlog.Nested)
	var d *testlog.Details
	switch {
	case !isTest:
		file, _, _ = strings.Cut(file, " [ ")
		p.record.Unbuilt()
		p.record.Suite(vitestSuite(file)).Others = testlog.NotReached
	case p.inSuites:
		p.record.Note(vitestSuite(file), name+testlog.Nested, testlog.NotReached)
	default:
		d = p.record.Fail(vitestSuite(file), name)
	}
	p.failing = append(p.failing, d)
}

// vitestAddsUp reports whether counts such as "1 failed | 2 passed (3)" leave none out.
func vitestAddsUp(counts string) bool {
	sum := scan.Count(counts, "failed") + scan.Count(counts, "passed") + scan.Count(counts, "skipped") +
		scan.Count(counts, "todo") + scan.Count(counts, "expected")
	total := vitestTotal.FindStringSubmatch(counts)
	return total == nil || total[1] == strconv.Itoa(sum)
}

func (p *vitestParser) endRun(counts string) {
	stopped := p.filesLeft || !vitestAddsUp(counts)
	// With --bail, some versions count the tests that are left as skipped.
	mayHaveBailed := scan.Count(counts, "failed") > 0 && scan.Count(counts, "skipped") > 0
	others := testlog.Unlisted(p.verbose || p.listed || scan.Count(counts, "passed") == 0)
	if stopped || mayHaveBailed {
		others = testlog.NotReached
	}
	for _, suite := range p.record.Run().Suites {
		if suite.Others == "" && !stopped {
			suite.Others = testlog.Unlisted(p.verbose && !mayHaveBailed)
		}
	}
	p.record.EndRun(others)
	p.active = false
}

func (p *vitestParser) End() {}
