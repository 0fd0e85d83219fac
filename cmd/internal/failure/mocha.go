package failure

import (
	"regexp"
	"strconv"
	"strings"
)

// A mochaParser reads mocha's spec and dot reporters. Nothing marks their start, so
// what looks like a list of tests counts only once "3 passing" follows.
type mochaParser struct {
	record *recorder

	groups         outline
	listed         bool
	endedInFailure bool // the last test failed, as it does with --bail

	ended           bool
	passes, failing int
	reports         int
	titles          []string // of the report that is starting
	details         *details
	aborted         bool
}

func newMochaParser(all *results) *mochaParser {
	return &mochaParser{record: all.recorder(mochaRunner)}
}

var (
	mochaPassing  = regexp.MustCompile(`^  \d+ passing \(\d+\w+\)$`)
	mochaFailing  = regexp.MustCompile(`^  \d+ failing$`)
	mochaDuration = regexp.MustCompile(` \(\d+ms\)$`)
	mochaHook     = regexp.MustCompile(`^"(before|after) (all|each)" hook`)
)

func (p *mochaParser) read(line string) {
	content := unindented(line)
	if p.titles != nil {
		// Each further title is indented by two more.
		if indentOf(line) == 5+2*len(p.titles) && len(p.titles) < maxDepth {
			p.titles = append(p.titles, content)
			return
		}
		p.endTitle()
	}
	mark, title, _ := strings.Cut(content, " ")
	isPass := indentOf(line) >= 2 && (mark == "✔" || mark == "✓" || mark == "√")
	switch {
	case strings.HasPrefix(title, "passing (") && mochaPassing.MatchString(line):
		if p.ended {
			p.endRun()
		}
		p.ended = true
		p.passes = countOf(line, "passing")
	case !p.ended:
		p.readList(line, isPass)
	case title == "failing" && mochaFailing.MatchString(line):
		p.failing = countOf(line, "failing")
	case p.reports < p.failing && indentOf(line) == 2 && mark == strconv.Itoa(p.reports+1)+")":
		p.reports++
		p.titles = []string{title}
	case isPass && p.reports == p.failing:
		p.endRun()
		p.readList(line, isPass)
	default:
		p.details.addJS(line)
		if p.reports == p.failing && indentOf(line) >= 2 && title != "pending" {
			p.groups.enter(indentOf(line), content) // The next run may be starting.
		}
	}
}

func (p *mochaParser) readList(line string, isPass bool) {
	indent := indentOf(line)
	content := line[indent:]
	mark, title, _ := strings.Cut(content, " ")
	switch {
	case content == "":
	case strings.Trim(content, ".,!․") == "":
		p.endedInFailure = strings.HasSuffix(content, "!")
	case indent < 2 || indent%2 == 1:
	case isPass:
		p.listed = true
		p.endedInFailure = false
		p.record.note("", p.groups.name(indent, mochaDuration.ReplaceAllString(title, "")), Passed)
	case mark == "-":
		p.record.note("", p.groups.name(indent, title), Absent)
	case len(mark) > 1 && strings.TrimLeft(mark, "0123456789") == ")":
		p.listed = true
		p.endedInFailure = true
	default:
		p.groups.enter(indent, content)
	}
}

// endTitle starts a report. A failing hook is no test, and ends its group.
func (p *mochaParser) endTitle() {
	last := len(p.titles) - 1
	title := strings.TrimSuffix(p.titles[last], ":")
	group := strings.Join(append(p.titles[:last], ""), nested)
	p.titles = nil
	p.details = nil
	switch isHook := mochaHook.MatchString(title); {
	case isHook && group != "":
		p.record.note("", group, NotReached)
	case isHook || strings.HasPrefix(title, "Uncaught error outside test suite"):
		p.aborted = true
	default:
		p.details = p.record.fail("", group+title)
	}
}

func (p *mochaParser) endRun() {
	others := unlisted(p.listed || p.passes == 0)
	mayHaveBailed := p.failing == 1 && p.endedInFailure || p.failing > 0 && p.record.all.failFast
	if p.aborted || mayHaveBailed || p.reports < p.failing {
		others = NotReached
	}
	p.record.endRun(others)
	*p = mochaParser{record: p.record, groups: p.groups}
}

func (p *mochaParser) end() {
	if p.titles != nil {
		p.endTitle()
	}
	if p.ended {
		p.endRun()
	} else {
		p.record.dropRun()
	}
}
