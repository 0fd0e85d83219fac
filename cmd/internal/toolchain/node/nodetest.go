package node

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// nodeTest has no report here. Its output lists every test already, and a reporter in
// NODE_OPTIONS would clash with any that the user names.
var nodeTest = toolchain.Runner{
	Name:   "node",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &nodeParser{record: record} },
	Select: &toolchain.Select{Find: toolchain.Called("--test"), Args: selectNode, Filters: "--test-name-pattern", Lacks: toolchain.LacksFile},
}

// A nodeParser reads the spec reporter of node --test. Its TAP is read by package tap.
// Both name the file of a test that fails, and not of one that passes.
type nodeParser struct {
	record *testlog.Recorder

	groups testlog.Groups
	// failedBelow is the indentation of the last failure in the groups that are open.
	failedBelow int
	details     *testlog.Details
	cutShort    bool

	// After the counts all failures come again, with their files. Newer versions give details
	// only there. So failures are recorded when the next run starts.
	counted, inSummary bool
	failed             []*nodeFailure
	file               string
}

type nodeFailure struct {
	name, title, file string
	details           testlog.Details
	repeated          bool
}

var (
	nodeResult = regexp.MustCompile(`^(✔|✖|﹣|⚠|▶) (.*?)( \([\d.]+ms\))?( # .*)?$`)
	nodeFile   = regexp.MustCompile(`^\S+\.[cm]?[jt]s$`)
)

func (p *nodeParser) Read(line string) {
	content := scan.Content(line)
	switch {
	case line == "✖ failing tests:":
		p.inSummary = true
	case scan.HasPrefix(content, "✔ ", "✖ ", "﹣ ", "⚠ ", "▶ "):
		p.details = nil
		if match := nodeResult.FindStringSubmatch(content); match != nil {
			p.readResult(scan.Indent(line), match[1], match[2], match[3], match[4])
		}
	case strings.HasPrefix(line, "ℹ tests "):
		p.details = nil
		if p.counted {
			p.End()
		}
		p.record.Run()
		p.counted = true
	case p.inSummary && strings.HasPrefix(line, "test at "):
		p.file, _, _ = strings.Cut(scan.Place(line), ":")
	case scan.Indent(line) > 0:
		p.details.AddError(line)
	}
}

func (p *nodeParser) readResult(indent int, mark, title, duration, directive string) {
	if p.inSummary && mark == "✖" {
		p.readAgain(title)
		return
	}
	if p.counted {
		p.End()
	}
	if mark == "▶" && duration == "" {
		p.groups.Enter(indent, title)
		p.failedBelow = min(p.failedBelow, indent)
		return
	}
	// Mocha has the same marks, with whole milliseconds.
	if !strings.Contains(duration, ".") && !p.record.IsRunning() {
		return
	}
	name := p.groups.Name(indent, title)
	isParent := p.failedBelow > indent
	p.failedBelow = min(p.failedBelow, indent)
	switch {
	case mark == "▶": // This is how older versions end a group.
	case directive != "" || mark == "﹣" || mark == "⚠":
		p.record.Note("", name, testlog.Absent)
	case mark == "✔":
		p.record.Note("", name, testlog.Passed)
	case indent == 0 && nodeFile.MatchString(title):
		p.cutShort = true // The file did not load, or its process ended early.
		p.record.Run()
	case duration == "":
		p.record.Note("", name, testlog.NotReached) // Its parent ended before it began.
		p.failedBelow = indent
	case isParent:
		p.record.Note("", name, testlog.Failed)
	default:
		p.failedBelow = indent
		p.record.Run()
		if p.record.HasRoom(len(name)) {
			f := &nodeFailure{name: name, title: title}
			p.failed = append(p.failed, f)
			p.details = &f.details
		}
	}
}

// readAgain reads a title in the summary.
func (p *nodeParser) readAgain(title string) {
	if i := slices.IndexFunc(p.failed, func(f *nodeFailure) bool { return f.title == title && !f.repeated }); i >= 0 {
		f := p.failed[i]
		f.repeated = true
		f.file = p.file
		if len(f.details.Lines) == 0 {
			p.details = &f.details
		}
	}
	p.file = ""
}

func (p *nodeParser) End() {
	for _, f := range p.failed {
		p.record.FailWith(f.file, f.name, &f.details)
		p.record.Note(f.file, f.name+testlog.Nested, testlog.NotReached)
	}
	if p.record.IsRunning() {
		p.record.EndRun(testlog.AfterList(p.cutShort || !p.counted))
	}
	*p = nodeParser{record: p.record}
}

var nodeSwitch = regexp.MustCompile(`^--(test-only|experimental-[\w-]+|no-[\w-]+|enable-source-maps)$`)

// selectNode puts the filter first, as options after a file are not read. It names the tests'
// files, as another may have a test of the same title.
func selectNode(args []string, tests []state.Test) []string {
	files := toolchain.FilesOf(tests)
	if !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
		return slices.Concat(args, []string{nodeOption(tests)}, files)
	}
	if len(files) > 0 {
		args, _ = toolchain.ReplaceOperands(args, files, nodeSwitch, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	}
	return slices.Insert(args, 0, nodeOption(tests))
}

// nodeOption names each title by itself, as a subtest runs only if its parent does.
func nodeOption(tests []state.Test) string {
	return "--test-name-pattern=^(" + strings.Join(toolchain.Each(tests, func(t state.Test) string {
		return strings.ReplaceAll(quoteJS(t.Name), quoteJS(" > "), "|")
	}), "|") + ")$"
}
