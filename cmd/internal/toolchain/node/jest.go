package node

import (
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
)

var jest = toolchain.Runner{
	Name:   "jest",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &jestParser{record: record} },
	Select: byTitles("jest", "--verbose"),
}

// A jestParser reads jest, which prints all about one file at once.
type jestParser struct {
	record *testlog.Recorder

	file       string
	fileFailed bool
	inList     bool
	groups     testlog.Groups
	details    *testlog.Details
	passed     int // files
}

var (
	jestFile     = regexp.MustCompile(`^ ?(PASS|FAIL) +(\S.*\.(?:[cm]?[jt]sx?|vue|coffee))(?: \([\d.]+ ?m?s.*\))?$`)
	jestDuration = regexp.MustCompile(` \(\d+ ?m?s\)$`)
	jestMarks    = map[string]testlog.Status{
		"✓": testlog.Passed, "√": testlog.Passed, "✕": testlog.Failed, "×": testlog.Failed, "○": testlog.Absent, "✎": testlog.Absent,
	}
)

func (p *jestParser) Read(line string) {
	switch {
	case scan.HasPrefix(line, "PASS ", "FAIL ", " PASS ", " FAIL "):
		if match := jestFile.FindStringSubmatch(line); match != nil && !strings.Contains(line, testlog.Nested) {
			p.startFile(strings.Join(strings.Fields(match[2]), " "), match[1] == "FAIL")
		}
	case strings.HasPrefix(line, "Test Suites: "):
		p.endRun(line)
	case strings.HasPrefix(line, "No tests found"):
		p.record.EndRun(testlog.Absent)
	case p.file == "":
	case strings.HasPrefix(line, "  ● "):
		p.inList = false
		p.readTitle(strings.TrimPrefix(line, "  ● "))
	case p.inList:
		p.readList(line)
	case scan.Indent(line) >= 4:
		p.details.AddError(line)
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
	if suite := p.record.Suite(file); suite.Others == "" {
		suite.Others = testlog.Inferred
	}
}

// readList reads --verbose, which is also on when there is only one file.
func (p *jestParser) readList(line string) {
	if scan.Indent(line) == 0 {
		p.inList = false
		return
	}
	mark, title, _ := strings.Cut(scan.Content(line), " ")
	status := jestMarks[mark]
	if status == "" {
		p.groups.Enter(scan.Indent(line), scan.Content(line))
		return
	}
	if status == testlog.Absent {
		_, title, _ = strings.Cut(title, " ") // "skipped" or "todo"
	}
	p.record.Suite(p.file).Others = testlog.Absent
	p.record.Note(p.file, p.groups.Name(scan.Indent(line), jestDuration.ReplaceAllString(title, "")), status)
}

func (p *jestParser) readTitle(title string) {
	p.details = nil
	switch {
	case !p.fileFailed || title == "Console" || strings.HasPrefix(title, " "):
	case title == "Test suite failed to run":
		p.record.Unbuilt()
		p.record.Suite(p.file).Others = testlog.NotReached
	default:
		p.details = p.record.Fail(p.file, strings.ReplaceAll(title, " › ", testlog.Nested))
	}
}

// endRun reads a line such as "Test Suites: 1 failed, 1 of 2 total".
func (p *jestParser) endRun(line string) {
	others := testlog.Absent
	switch ended := scan.Count(line, "failed") + scan.Count(line, "passed") + scan.Count(line, "skipped"); {
	case ended < scan.Count(line, "total"):
		others = testlog.NotReached
	case p.passed < scan.Count(line, "passed"):
		others = testlog.Inferred // Some reporters name only the files that fail.
	}
	if p.file == "" && scan.Count(line, "failed") > 0 {
		others = testlog.Unknown
	}
	p.record.EndRun(others)
	*p = jestParser{record: p.record}
}

func (p *jestParser) End() {}
