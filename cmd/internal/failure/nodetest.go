package failure

import (
	"regexp"
	"slices"
	"strings"
)

// A nodeParser reads the spec reporter of node --test. Its TAP is read by a tapParser.
type nodeParser struct {
	record *recorder

	groups outline
	// failedBelow is the indentation of the last failure in the groups that are open.
	failedBelow int
	details     *details
	cutShort    bool

	// After the counts all failures come again, and newer versions give details only there.
	inSummary bool
	failed    []nodeFailure
}

type nodeFailure struct {
	title   string
	details *details
}

func newNodeParser(all *results) *nodeParser { return &nodeParser{record: all.recorder(nodeRunner)} }

var (
	nodeResult = regexp.MustCompile(`^(✔|✖|﹣|⚠|▶) (.*?)( \([\d.]+ms\))?( # .*)?$`)
	nodeFile   = regexp.MustCompile(`^\S+\.[cm]?[jt]s$`)
)

func (p *nodeParser) read(line string) {
	content := unindented(line)
	switch {
	case line == "✖ failing tests:":
		p.inSummary = true
	case hasAnyPrefix(content, "✔ ", "✖ ", "﹣ ", "⚠ ", "▶ "):
		p.details = nil
		if match := nodeResult.FindStringSubmatch(content); match != nil {
			p.readResult(indentOf(line), match[1], match[2], match[3], match[4])
		}
	case strings.HasPrefix(line, "ℹ tests "):
		p.details = nil
		p.record.endRun(afterList(p.cutShort))
		p.cutShort = false
	case indentOf(line) > 0:
		p.details.addJS(line)
	}
}

// afterList is the status of the tests that a list of all results lacks.
func afterList(cutShort bool) Status {
	if cutShort {
		return NotReached
	}
	return Absent
}

func (p *nodeParser) readResult(indent int, mark, title, duration, directive string) {
	if p.inSummary && mark == "✖" {
		p.readAgain(title)
		return
	}
	if mark == "▶" && duration == "" {
		p.groups.enter(indent, title)
		p.failedBelow = min(p.failedBelow, indent)
		return
	}
	// Mocha has the same marks, with whole milliseconds.
	if !strings.Contains(duration, ".") && p.record.current == nil {
		return
	}
	p.inSummary = false
	name := p.groups.name(indent, title)
	isParent := p.failedBelow > indent
	p.failedBelow = min(p.failedBelow, indent)
	switch {
	case mark == "▶": // This is how older versions end a group.
	case directive != "" || mark == "﹣" || mark == "⚠":
		p.record.note("", name, Absent)
	case mark == "✔":
		p.record.note("", name, Passed)
	case indent == 0 && nodeFile.MatchString(title):
		p.cutShort = true // The file did not load, or its process ended early.
		p.record.run()
	case duration == "":
		p.record.note("", name, NotReached) // Its parent ended before it began.
		p.failedBelow = indent
	case isParent:
		p.record.note("", name, Failed)
	default:
		p.failedBelow = indent
		p.details = p.record.fail("", name)
		p.record.note("", name+nested, NotReached)
		if p.details != nil {
			p.failed = append(p.failed, nodeFailure{title: title, details: p.details})
			p.failed = p.failed[max(0, len(p.failed)-maxFailed):]
		}
	}
}

// readAgain reads a title in the summary.
func (p *nodeParser) readAgain(title string) {
	for i, f := range p.failed {
		if f.title == title {
			p.failed = slices.Delete(p.failed, i, i+1)
			if len(f.details.lines) == 0 {
				p.details = f.details
			}
			break
		}
	}
}

func (p *nodeParser) end() {}
