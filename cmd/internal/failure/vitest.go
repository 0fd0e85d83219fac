package failure

import (
	"regexp"
	"strconv"
	"strings"
)

// A vitestParser reads vitest's default, verbose and dot reporters.
type vitestParser struct {
	record *recorder

	active    bool
	file      string // whose tests are being listed
	verbose   bool
	listed    bool // files that pass are named
	inSuites  bool // the reports are of files and hooks, not of tests
	failing   []*details
	inMessage bool
	filesLeft bool
}

func newVitestParser(all *results) *vitestParser {
	return &vitestParser{record: all.recorder(vitestRunner)}
}

var (
	vitestFile     = regexp.MustCompile(`^(.+?) +\(\d+ tests?\b`)
	vitestDuration = regexp.MustCompile(`( \d+m?s)?( \(retry x\d+\))?( \d+ MB heap used)?$`)
	vitestTotal    = regexp.MustCompile(`\((\d+)\)$`)
	vitestMarks    = map[string]Status{
		"✓": Passed, "×": Failed, "❯": Failed, "↓": Absent, "□": Absent, "·": NotReached,
	}
)

func (p *vitestParser) read(line string) {
	content := unindented(line)
	switch {
	case hasAnyPrefix(content, "RUN  v", "DEV  v"):
		*p = vitestParser{record: p.record, active: true}
		p.record.run()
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
			d.addJS(line)
		}
	case strings.HasPrefix(line, "No test files found"):
		p.record.endRun(Absent)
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
	mark, rest, _ := strings.Cut(unindented(line), " ")
	status := vitestMarks[mark]
	if status == "" {
		return
	}
	name := vitestDuration.ReplaceAllString(rest, "")
	file, test, isTest := strings.Cut(name, nested)
	switch {
	case indentOf(line) > 1:
		// Some versions indent tests under their groups, so only full names are safe.
		if p.file != "" && indentOf(line) == 3 && status != Failed {
			p.record.note(p.file, name, status)
		}
	case isTest:
		p.verbose = true
		if status != Failed {
			p.record.note(vitestSuite(file), test, status)
		}
	default:
		match := vitestFile.FindStringSubmatch(rest)
		if match == nil {
			return
		}
		p.listed = true
		p.file = vitestSuite(match[1])
		// Whether a failing file ran to its end shows only in the counts.
		if suite := p.record.suite(p.file); status != Failed {
			suite.Others = status
		}
	}
}

// readTitle starts a report. Tests that fail alike share one.
func (p *vitestParser) readTitle(title string) {
	if p.inMessage || len(p.failing) == maxFailed {
		p.failing = nil
	}
	p.inMessage = false
	file, name, isTest := strings.Cut(title, nested)
	var d *details
	switch {
	case !isTest:
		file, _, _ = strings.Cut(file, " [ ")
		p.record.all.unbuilt = true
		p.record.suite(vitestSuite(file)).Others = NotReached
	case p.inSuites:
		p.record.note(vitestSuite(file), name+nested, NotReached)
	default:
		d = p.record.fail(vitestSuite(file), name)
	}
	p.failing = append(p.failing, d)
}

// vitestAddsUp reports whether counts such as "1 failed | 2 passed (3)" leave none out.
func vitestAddsUp(counts string) bool {
	sum := countOf(counts, "failed") + countOf(counts, "passed") + countOf(counts, "skipped") +
		countOf(counts, "todo") + countOf(counts, "expected")
	total := vitestTotal.FindStringSubmatch(counts)
	return total == nil || total[1] == strconv.Itoa(sum)
}

func (p *vitestParser) endRun(counts string) {
	stopped := p.filesLeft || !vitestAddsUp(counts) || p.record.all.failFast && countOf(counts, "failed") > 0
	others := unlisted(p.verbose || p.listed || countOf(counts, "passed") == 0)
	if stopped {
		others = NotReached
	}
	for _, suite := range p.record.run().Suites {
		if suite.Others == "" && !stopped {
			suite.Others = unlisted(p.verbose)
		}
	}
	p.record.endRun(others)
	p.active = false
}

func (p *vitestParser) end() {}
