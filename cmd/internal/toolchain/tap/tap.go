// Package tap reads the Test Anything Protocol, which runners of many languages print.
package tap

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
)

// Setup only names its harnesses, and Perl, whose protocol it is.
var Setup = toolchain.Setup{
	Programs:     shell.Named("prove", "bats"),
	RunsAnything: true,
	Wrappers:     []shell.Wrapper{{Program: shell.Named("perl"), Valued: "-I", Inline: "-c -e -E"}},
	SearchPaths:  []string{"PERL5LIB"},
}

// Tests has the one runner that stands for all whose output only says that it is TAP.
var Tests = toolchain.Tests{
	Runners: []*toolchain.Runner{{Name: "tap", Parser: newTAPParser}},
	Output:  toolchain.Output{Alarms: []string{"not ok"}},
}

// maxNesting is how many open subtests are remembered.
const maxNesting = 32

// A tapParser reads the Test Anything Protocol, as node --test, Perl, bats, tape and
// Git's tests print it. A result is recorded only after the lines that belong to it.
type tapParser struct {
	record    *testlog.Recorder
	tap, node *testlog.Recorder

	suite       string
	groups      testlog.Groups
	failedBelow int // the indentation of the last failure in the groups that are open
	// announced holds the titles of the subtests that are open. Any other result is an assertion,
	// and assertedAt is the indentation of the last result if it was one.
	announced  []string
	assertedAt int
	result     *tapResult
	inYAML     bool
	inMessage  bool

	hasHeader bool
	comment   string // tape names a test so, and its results are only assertions
	planned   int
	seen      int
	cutShort  bool
}

type tapResult struct {
	indent      int
	name, title string
	// file is where node says that a failing test is.
	file    string
	status  testlog.Status
	details testlog.Details
	// hasAssertions says that the results inside it are no tests. One may be made only to fail.
	hasAssertions bool
}

func newTAPParser(tap *testlog.Recorder) testlog.Parser {
	return &tapParser{record: tap, tap: tap, node: tap.For("node"), planned: -1}
}

var (
	tapLine      = regexp.MustCompile(`^(not )?ok \d+( -)?(?: (.*))?$`)
	tapDirective = regexp.MustCompile(`(?i)(^| )# *(skip|todo)`)
	tapTime      = regexp.MustCompile(` (# time=\S+|in \d+m?s(ec)?)$`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)( #.*)?$`)
	// tapScript matches how prove and Git's Makefile announce a file.
	tapScript    = regexp.MustCompile(`^(?:(\S+) \.{2,}|\*\*\* (\S+) \*\*\*)$`)
	nodeFile     = regexp.MustCompile(`^\S+\.[cm]?[jt]s$`)
	tapUnescaper = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

func (p *tapParser) Read(line string) {
	indent := scan.Indent(line)
	content := line[indent:]
	switch {
	case p.inYAML && (indent > p.result.indent || line == ""):
		p.readYAML(line)
	case content == "---" && p.result != nil:
		p.inYAML = true
	case scan.HasPrefix(content, "ok ", "not ok "):
		p.readResult(indent, content)
	case strings.HasPrefix(content, "# Subtest: "):
		p.endResult()
		title := tapUnescaper.Replace(strings.TrimPrefix(content, "# Subtest: "))
		p.groups.Enter(indent, title)
		p.announced = append(p.announced[max(0, len(p.announced)-maxNesting):], title)
	case strings.HasPrefix(content, "1.."):
		p.endResult()
		if match := tapPlan.FindStringSubmatch(line); match != nil {
			p.readPlan(match[1])
		}
	case strings.HasPrefix(line, "TAP version "):
		p.End()
		p.hasHeader = true
	case strings.HasPrefix(content, "Bail out!"):
		p.cutShort = true
	case p.hasHeader && strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "#  "):
		p.endResult()
		p.comment = line[len("# "):]
	case strings.HasSuffix(line, "..") || strings.HasPrefix(line, "*** "):
		if match := tapScript.FindStringSubmatch(line); match != nil && strings.Contains(match[1]+match[2], ".") {
			p.End()
			p.suite = match[1] + match[2]
		}
	case p.result == nil || p.result.status != testlog.Failed || strings.HasPrefix(content, "# Looks like"):
	case strings.HasPrefix(content, "#"):
		p.result.details.Locate(content)
		p.result.details.Add(content[1:])
	case indent > p.result.indent:
		p.result.details.AddError(line)
	}
}

func (p *tapParser) readResult(indent int, content string) {
	match := tapLine.FindStringSubmatch(content)
	if match == nil {
		return
	}
	p.endResult()
	if indent == 0 {
		p.seen++
	}
	result := &tapResult{indent: indent, title: tapTime.ReplaceAllString(match[3], ""), status: testlog.Passed}
	if match[1] != "" {
		result.status = testlog.Failed
	}
	if directive := tapDirective.FindStringIndex(result.title); directive != nil {
		result.title = result.title[:directive[0]]
		result.status = testlog.Absent
	}
	result.title = tapUnescaper.Replace(result.title)
	if isAssertion := match[2] == "" && p.comment != ""; isAssertion {
		result.details.Add(result.title)
		result.title = p.comment
	}
	result.name = p.groups.Name(indent, result.title)
	result.hasAssertions = p.assertedAt > indent
	p.assertedAt = indent
	if at := slices.Index(p.announced, result.title); at >= 0 {
		p.announced = p.announced[:at]
		p.assertedAt = 0
	}
	p.result = result
}

func (p *tapParser) readYAML(line string) {
	content := scan.Content(line)
	d := &p.result.details
	if content == "..." {
		p.inYAML = false
		return
	}
	if scan.Indent(line) != p.result.indent+2 && p.record == p.node {
		if p.inMessage {
			d.Add(line)
		} else {
			d.Locate(line)
		}
		return
	}
	key, value, _ := strings.Cut(content, ": ")
	p.inMessage = key == "error" || key == "message"
	switch key {
	case "duration_ms":
		p.record = p.node
	case "failureType":
		if value == "'cancelledByParent'" || value == "'hookFailed'" {
			p.result.status = testlog.NotReached
		}
	case "location":
		file, _, _ := strings.Cut(scan.Place(value), ":")
		p.result.file = p.record.FromCheck(file)
	case "at":
		d.Locate(value)
	case "error", "message":
		if !scan.HasPrefix(value, "|", ">") {
			d.Add(strings.Trim(value, `'"`))
		}
	case "expected", "actual":
		if p.record != p.node {
			d.Add(content)
		}
	}
}

func (p *tapParser) endResult() {
	result := p.result
	if result == nil {
		return
	}
	p.result = nil
	p.inYAML = false
	isParent := p.failedBelow > result.indent
	p.failedBelow = min(p.failedBelow, result.indent)
	p.record.Run()
	switch {
	case result.title == "":
		// A number is no name, as it changes from commit to commit.
	case result.status != testlog.Failed || isParent:
		p.record.Note(p.suite, result.name, result.status)
		if result.hasAssertions && result.status == testlog.Passed {
			p.record.Note(p.suite, result.name+testlog.Nested, testlog.Passed)
		}
	case p.record == p.node && result.indent == 0 && nodeFile.MatchString(result.title):
		p.cutShort = true // The file did not load, or its process ended early.
	default:
		p.failedBelow = result.indent
		suite := cmp.Or(p.suite, result.file)
		p.record.FailWith(suite, result.name, &result.details)
		p.record.Note(suite, result.name+testlog.Nested, testlog.NotReached)
	}
}

// readPlan reads the count of tests, which comes before them or after.
func (p *tapParser) readPlan(count string) {
	if p.planned >= 0 {
		p.End()
	}
	p.planned, _ = strconv.Atoi(count) // One that is too large is as good as none.
	if p.seen > 0 {
		p.End()
	}
}

func (p *tapParser) End() {
	p.endResult()
	if p.seen > 0 || p.planned >= 0 {
		p.record.EndRun(testlog.AfterList(p.cutShort || p.seen != p.planned))
	}
	*p = tapParser{record: p.tap, tap: p.tap, node: p.node, planned: -1}
}
