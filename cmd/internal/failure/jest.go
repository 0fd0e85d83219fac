package failure

import (
	"regexp"
	"strings"
)

// A jestParser reads jest, which prints all about one file at once.
type jestParser struct {
	record *recorder

	file       string
	fileFailed bool
	inList     bool
	groups     outline
	details    *details
	passed     int // files
}

func newJestParser(all *results) *jestParser { return &jestParser{record: all.recorder(jestRunner)} }

var (
	jestFile     = regexp.MustCompile(`^ ?(PASS|FAIL) +(\S.*\.(?:[cm]?[jt]sx?|vue|coffee))(?: \([\d.]+ ?m?s.*\))?$`)
	jestDuration = regexp.MustCompile(` \(\d+ ?m?s\)$`)
	jestMarks    = map[string]Status{
		"✓": Passed, "√": Passed, "✕": Failed, "×": Failed, "○": Absent, "✎": Absent,
	}
)

func (p *jestParser) read(line string) {
	switch {
	case hasAnyPrefix(line, "PASS ", "FAIL ", " PASS ", " FAIL "):
		if match := jestFile.FindStringSubmatch(line); match != nil && !strings.Contains(line, nested) {
			p.startFile(strings.Join(strings.Fields(match[2]), " "), match[1] == "FAIL")
		}
	case strings.HasPrefix(line, "Test Suites: "):
		p.endRun(line)
	case strings.HasPrefix(line, "No tests found"):
		p.record.endRun(Absent)
	case p.file == "":
	case strings.HasPrefix(line, "  ● "):
		p.inList = false
		p.readTitle(strings.TrimPrefix(line, "  ● "))
	case p.inList:
		p.readList(line)
	case indentOf(line) >= 4:
		p.details.addJS(line)
	case line != "":
		p.details = nil
	}
}

func (p *jestParser) startFile(file string, failed bool) {
	*p = jestParser{record: p.record, file: file, fileFailed: failed, inList: true, passed: p.passed}
	if !failed {
		p.passed++
	}
	// Failing files come a second time, in a summary.
	if suite := p.record.suite(file); suite.Others == "" {
		suite.Others = Passed
	}
}

// readList reads --verbose, which is also on when there is only one file.
func (p *jestParser) readList(line string) {
	if indentOf(line) == 0 {
		p.inList = false
		return
	}
	mark, title, _ := strings.Cut(unindented(line), " ")
	status := jestMarks[mark]
	if status == "" {
		p.groups.enter(indentOf(line), unindented(line))
		return
	}
	if status == Absent {
		_, title, _ = strings.Cut(title, " ") // "skipped" or "todo"
	}
	p.record.suite(p.file).Others = Absent
	p.record.note(p.file, p.groups.name(indentOf(line), jestDuration.ReplaceAllString(title, "")), status)
}

func (p *jestParser) readTitle(title string) {
	p.details = nil
	switch {
	case !p.fileFailed || title == "Console" || strings.HasPrefix(title, " "):
	case title == "Test suite failed to run":
		p.record.all.unbuilt = true
		p.record.suite(p.file).Others = NotReached
	default:
		p.details = p.record.fail(p.file, strings.ReplaceAll(title, " › ", nested))
	}
}

// endRun reads a line such as "Test Suites: 1 failed, 1 of 2 total".
func (p *jestParser) endRun(line string) {
	others := Absent
	switch ended := countOf(line, "failed") + countOf(line, "passed") + countOf(line, "skipped"); {
	case ended < countOf(line, "total"):
		others = NotReached
	case p.passed < countOf(line, "passed"):
		others = Passed // Some reporters name only the files that fail.
	}
	if p.file == "" && countOf(line, "failed") > 0 {
		others = Unknown
	}
	p.record.endRun(others)
	*p = jestParser{record: p.record}
}

func (p *jestParser) end() {}
