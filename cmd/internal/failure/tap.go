package failure

import (
	"regexp"
	"strconv"
	"strings"
)

// A tapParser reads the Test Anything Protocol, as node --test, Perl, bats, tape and
// Git's tests print it. A result is recorded only after the lines that belong to it.
type tapParser struct {
	record    *recorder
	tap, node *recorder

	suite       string
	groups      outline
	failedBelow int // the indentation of the last failure in the groups that are open
	result      *tapResult
	inYAML      bool
	inMessage   bool

	hasHeader bool
	comment   string // tape names a test so, and its results are only assertions
	planned   int
	seen      int
	cutShort  bool
}

type tapResult struct {
	indent      int
	name, title string
	status      Status
	details     details
}

func newTAPParser(all *results) *tapParser {
	tap := all.recorder(tapRunner)
	return &tapParser{record: tap, tap: tap, node: all.recorder(nodeRunner), planned: -1}
}

var (
	tapLine      = regexp.MustCompile(`^(not )?ok \d+( -)?(?: (.*))?$`)
	tapDirective = regexp.MustCompile(`(?i)(^| )# *(skip|todo)`)
	tapTime      = regexp.MustCompile(` (# time=\S+|in \d+m?s(ec)?)$`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)( #.*)?$`)
	// tapScript matches how prove and Git's Makefile announce a file.
	tapScript    = regexp.MustCompile(`^(?:(\S+) \.{2,}|\*\*\* (\S+) \*\*\*)$`)
	tapUnescaper = strings.NewReplacer(`\#`, "#", `\\`, `\`)
)

func (p *tapParser) read(line string) {
	indent := indentOf(line)
	content := line[indent:]
	switch {
	case p.inYAML && (indent > p.result.indent || line == ""):
		p.readYAML(line)
	case content == "---" && p.result != nil:
		p.inYAML = true
	case hasAnyPrefix(content, "ok ", "not ok "):
		p.readResult(indent, content)
	case strings.HasPrefix(content, "# Subtest: "):
		p.endResult()
		p.groups.enter(indent, tapUnescaper.Replace(strings.TrimPrefix(content, "# Subtest: ")))
	case strings.HasPrefix(content, "1.."):
		p.endResult()
		if match := tapPlan.FindStringSubmatch(line); match != nil {
			p.readPlan(match[1])
		}
	case strings.HasPrefix(line, "TAP version "):
		p.end()
		p.hasHeader = true
	case strings.HasPrefix(content, "Bail out!"):
		p.cutShort = true
	case p.hasHeader && strings.HasPrefix(line, "# ") && !strings.HasPrefix(line, "#  "):
		p.endResult()
		p.comment = line[len("# "):]
	case strings.HasSuffix(line, "..") || strings.HasPrefix(line, "*** "):
		if match := tapScript.FindStringSubmatch(line); match != nil && strings.Contains(match[1]+match[2], ".") {
			p.end()
			p.suite = match[1] + match[2]
		}
	case p.result == nil || p.result.status != Failed || strings.HasPrefix(content, "# Looks like"):
	case strings.HasPrefix(content, "#"):
		p.result.details.locate(content)
		p.result.details.add(content[1:])
	case indent > p.result.indent:
		p.result.details.addJS(line)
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
	result := &tapResult{indent: indent, title: tapTime.ReplaceAllString(match[3], ""), status: Passed}
	if match[1] != "" {
		result.status = Failed
	}
	if directive := tapDirective.FindStringIndex(result.title); directive != nil {
		result.title = result.title[:directive[0]]
		result.status = Absent
	}
	result.title = tapUnescaper.Replace(result.title)
	if isAssertion := match[2] == "" && p.comment != ""; isAssertion {
		result.details.add(result.title)
		result.title = p.comment
	}
	result.name = p.groups.name(indent, result.title)
	p.result = result
}

func (p *tapParser) readYAML(line string) {
	content := unindented(line)
	d := &p.result.details
	if content == "..." {
		p.inYAML = false
		return
	}
	if indentOf(line) != p.result.indent+2 && p.record == p.node {
		if p.inMessage {
			d.add(line)
		} else {
			d.locate(line)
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
			p.result.status = NotReached
		}
	case "at":
		d.locate(value)
	case "error", "message":
		if !hasAnyPrefix(value, "|", ">") {
			d.add(strings.Trim(value, `'"`))
		}
	case "expected", "actual":
		if p.record != p.node {
			d.add(content)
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
	p.record.run()
	switch {
	case result.title == "":
		// A number is no name, as it changes from commit to commit.
	case result.status != Failed || isParent:
		p.record.note(p.suite, result.name, result.status)
	case p.record == p.node && result.indent == 0 && nodeFile.MatchString(result.title):
		p.cutShort = true // The file did not load, or its process ended early.
	default:
		p.failedBelow = result.indent
		p.record.failWith(p.suite, result.name, &result.details)
		p.record.note(p.suite, result.name+nested, NotReached)
	}
}

// readPlan reads the count of tests, which comes before them or after.
func (p *tapParser) readPlan(count string) {
	if p.planned >= 0 {
		p.end()
	}
	p.planned, _ = strconv.Atoi(count) // One that is too large is as good as none.
	if p.seen > 0 {
		p.end()
	}
}

func (p *tapParser) end() {
	p.endResult()
	if p.seen > 0 || p.planned >= 0 {
		p.record.endRun(afterList(p.cutShort || p.seen != p.planned))
	}
	*p = tapParser{record: p.tap, tap: p.tap, node: p.node, planned: -1}
}
