package node

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

var mocha = toolchain.Runner{
	Name:   "mocha",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &mochaParser{record: record} },
	Select: &toolchain.Select{
		Find: toolchain.Called("mocha", "_mocha"), Args: selectMocha,
		Variable: "MOCHA_OPTIONS", Value: mochaOption, Filters: "-g --grep",
	},
}

// A mochaParser reads mocha's spec and dot reporters. Nothing marks their start, so
// what looks like a list of tests counts only once "3 passing" follows.
type mochaParser struct {
	record *testlog.Recorder

	groups         testlog.Groups
	listed         bool
	endedInFailure bool // the last test failed, as it does with --bail
	// failed holds the names in the list. Before version 4, a report joins its titles with spaces.
	failed []string

	ended           bool
	passes, failing int
	reports         int
	titles          []string // of the report that is starting
	details         *testlog.Details
	aborted         bool
}

var (
	mochaPassing  = regexp.MustCompile(`^  \d+ passing \(\d+\w+\)$`)
	mochaFailing  = regexp.MustCompile(`^  \d+ failing$`)
	mochaDuration = regexp.MustCompile(` \(\d+ms\)$`)
	mochaHook     = regexp.MustCompile(`^"(before|after) (all|each)" hook`)
)

func (p *mochaParser) Read(line string) {
	content := scan.Content(line)
	if p.titles != nil {
		// Each further title is indented by two more.
		if scan.Indent(line) == 5+2*len(p.titles) && len(p.titles) < testlog.MaxDepth {
			p.titles = append(p.titles, content)
			return
		}
		p.endTitle()
	}
	mark, title, _ := strings.Cut(content, " ")
	isPass := scan.Indent(line) >= 2 && (mark == "✔" || mark == "✓" || mark == "√")
	switch {
	case strings.HasPrefix(title, "passing (") && mochaPassing.MatchString(line):
		if p.ended {
			p.endRun()
		}
		p.ended = true
		p.passes = scan.Count(line, "passing")
	case !p.ended:
		p.readList(line, isPass)
	case title == "failing" && mochaFailing.MatchString(line):
		p.failing = scan.Count(line, "failing")
	case p.reports < p.failing && scan.Indent(line) == 2 && mark == strconv.Itoa(p.reports+1)+")":
		p.reports++
		p.titles = []string{title}
	case isPass && p.reports == p.failing:
		p.endRun()
		p.readList(line, isPass)
	default:
		p.details.AddError(line)
		if p.reports == p.failing && scan.Indent(line) >= 2 && title != "pending" {
			p.groups.Enter(scan.Indent(line), content) // The next run may be starting.
		}
	}
}

func (p *mochaParser) readList(line string, isPass bool) {
	indent := scan.Indent(line)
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
		p.record.Note("", p.groups.Name(indent, mochaDuration.ReplaceAllString(title, "")), testlog.Passed)
	case mark == "-":
		p.record.Note("", p.groups.Name(indent, title), testlog.Absent)
	case len(mark) > 1 && strings.TrimLeft(mark, "0123456789") == ")":
		p.listed = true
		p.endedInFailure = true
		p.failed = append(p.failed, p.groups.Name(indent, title))
	default:
		p.groups.Enter(indent, content)
	}
}

// endTitle starts a report. A failing hook is no test, and ends its group.
func (p *mochaParser) endTitle() {
	last := len(p.titles) - 1
	title := strings.TrimSuffix(p.titles[last], ":")
	group := strings.Join(append(p.titles[:last], ""), testlog.Nested)
	p.titles = nil
	p.details = nil
	switch isHook := mochaHook.MatchString(title); {
	case isHook && group != "":
		p.record.Note("", group, testlog.NotReached)
	case isHook || strings.HasPrefix(title, "Uncaught error outside test suite"):
		p.aborted = true
	default:
		name := group + title
		if p.reports <= len(p.failed) && strings.ReplaceAll(p.failed[p.reports-1], testlog.Nested, " ") == name {
			name = p.failed[p.reports-1]
		}
		p.details = p.record.Fail("", name)
	}
}

func (p *mochaParser) endRun() {
	others := testlog.Unlisted(p.listed || p.passes == 0)
	mayHaveBailed := p.failing == 1 && p.endedInFailure
	if p.aborted || mayHaveBailed || p.reports < p.failing {
		others = testlog.NotReached
	}
	p.record.EndRun(others)
	*p = mochaParser{record: p.record, groups: p.groups}
}

func (p *mochaParser) End() {
	if p.titles != nil {
		p.endTitle()
	}
	if p.ended {
		p.endRun()
	} else {
		p.record.DropRun()
	}
}

func selectMocha(args []string, tests []state.Test) []string {
	return append(args, "--grep="+titlesPattern(tests))
}

var escapeJS = regexp.MustCompile(`\\(s|x..)`)

// mochaOption lets any character pass for a sign, as some versions drop the backslashes
// in MOCHA_OPTIONS.
func mochaOption(tests []state.Test) string {
	return "--grep=" + escapeJS.ReplaceAllString(strings.Replace(titlesPattern(tests), `\s*`, "", 1), ".")
}
