package cbuild

import (
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

var ctest = toolchain.Runner{
	Name:   "ctest",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &ctestParser{record: record} },
	// Unless it is asked to, ctest does not show what a test printed. Its log has that.
	Report:       &toolchain.Report{Suffix: "Temporary/LastTest.log", Read: readCTestLog},
	Select:       &toolchain.Select{Find: toolchain.Called("ctest"), Args: selectCTest, Filters: "-R"},
	RunsPrograms: true,
}

// A ctestParser reads CMake's ctest.
type ctestParser struct {
	record *testlog.Recorder

	active   bool
	finished bool                        // the last test has ended
	outputs  map[string]*testlog.Details // by the test's number, with --verbose
	details  *testlog.Details
}

var (
	ctestResult = regexp.MustCompile(`^ *(?:(\d+)/(\d+) +)?Test +#(\d+): (.+?) \.*(?: {3}|\*\*\*)(\S.*?) +[\d.]+ sec$`)
	ctestStart  = regexp.MustCompile(`^ +Start +\d+: `)
	ctestOutput = regexp.MustCompile(`^(\d+): (.*)`)
)

func (p *ctestParser) Read(line string) {
	switch {
	case strings.HasPrefix(line, "Test project "):
		*p = ctestParser{record: p.record, active: true, outputs: map[string]*testlog.Details{}}
		p.record.Run()
	case !p.active:
	case strings.HasSuffix(line, " sec") && p.readResult(line):
	case strings.HasPrefix(line, "No tests were found") || strings.Contains(line, "% tests passed"):
		p.record.EndRun(testlog.AfterList(!p.finished && !strings.HasPrefix(line, "No")))
		p.active = false
	case ctestStart.MatchString(line):
		p.details = nil
	default:
		p.readOutput(line)
	}
}

func (p *ctestParser) readOutput(line string) {
	match := ctestOutput.FindStringSubmatch(line)
	if match == nil {
		p.record.AddOutput(p.details, line)
		return
	}
	number := match[1]
	if strings.HasPrefix(match[2], "Test timeout computed") && len(p.outputs) < testlog.MaxOpen {
		p.outputs[number] = &testlog.Details{}
		p.details = nil
		return
	}
	p.record.AddOutput(p.outputs[number], match[2])
}

// readResult reads a line such as "2/6 Test #2: login .....***Failed    0.01 sec".
func (p *ctestParser) readResult(line string) bool {
	match := ctestResult.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	number := match[3]
	name := match[4]
	result := match[5]
	p.finished = p.finished || match[1] != "" && match[1] == match[2]
	output := p.outputs[number]
	delete(p.outputs, number)
	p.details = nil
	switch {
	case result == "Passed":
		p.record.Note("", name, testlog.Passed)
	case scan.Contains(result, "Disabled", "Skipped"):
		p.record.Note("", name, testlog.Absent)
	case strings.HasPrefix(result, "Not Run"):
		p.record.Note("", name, testlog.NotReached) // Its program is missing, or its fixture failed.
	case output != nil:
		p.record.FailWith("", name, output)
	default:
		p.details = p.record.Fail("", name)
		if result != "Failed" {
			p.details.Add(result)
		}
	}
	return true
}

func (p *ctestParser) End() {}

var ctestLogStart = regexp.MustCompile(`^\d+/\d+ Test: (.*)`)

// readCTestLog adds to the failures that the output has named. The log cannot tell them from
// tests that were skipped, nor passes from those that are disabled.
func readCTestLog(file toolchain.ReportFile, record *testlog.Recorder) error {
	var name string
	var output *testlog.Details
	inOutput := false
	return scan.Lines(file, func(line string) {
		line = file.Clean(line)
		last, isLast := strings.CutSuffix(line, "<end of output>")
		switch match := ctestLogStart.FindStringSubmatch(line); {
		case inOutput && strings.Trim(line, "-") != "":
			record.AddOutput(output, last)
			inOutput = !isLast
		case match != nil:
			name = match[1]
			output = &testlog.Details{}
		case line == "Output:":
			inOutput = true
		case line == "Test Failed." && record.HasFailed("", name):
			record.FailWith("", name, output)
		}
	})
}

func selectCTest(args []string, tests []state.Test) []string {
	names := toolchain.Each(tests, func(t state.Test) string { return regexp.QuoteMeta(t.Name) })
	return append(args, "-R", "^("+strings.Join(names, "|")+")$")
}
