package rust

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// nextest writes a report only if the project's settings ask for one, and lists every test.
var nextest = toolchain.Runner{
	Name:   "nextest",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &nextestParser{record: record} },
	Select: &toolchain.Select{Find: findNextest, Args: selectNextest, Filters: "run"},
}

type nextestParser struct {
	record  *testlog.Recorder
	details *testlog.Details
	// passes counts those that are listed. With --status-level fail, none is.
	passes    int
	inMessage bool
}

var (
	nextestStart = regexp.MustCompile(`^Starting \d+ tests? across \d+ binar`)
	// nextestResult matches "TRY 2 FAIL [   0.164s] (3/5) shop tests::login".
	nextestResult = regexp.MustCompile(`^(?:TRY \d+ )?([A-Z][A-Z+ -]*?) \[ *(?:[\d.]+s)? *\] (?:\(.*?\) )?(\S+) +(\S.*)`)
)

func (p *nextestParser) Read(line string) {
	content := scan.Content(line)
	switch {
	case strings.HasPrefix(content, "Starting ") && nextestStart.MatchString(content):
		*p = nextestParser{record: p.record}
		p.record.Run()
	case !p.record.IsRunning():
	case strings.HasPrefix(content, "Summary ["):
		p.endRun(content)
	case strings.Contains(content, "] ") && p.readResult(content):
	case strings.HasPrefix(content, "thread '") && p.details != nil:
		if match := cargoPanic.FindStringSubmatch(content); match != nil {
			*p.details = testlog.Details{At: scan.Place(match[2])}
			p.inMessage = true
		}
	case content == "" || scan.HasPrefix(content, "stack backtrace:", "note: run with", "Cancel"):
		p.inMessage = false
	case p.inMessage:
		p.details.Add(line)
	}
}

func (p *nextestParser) readResult(content string) bool {
	match := nextestResult.FindStringSubmatch(content)
	if match == nil {
		return false
	}
	p.details = nil
	p.inMessage = false
	switch result, binary, name := match[1], match[2], match[3]; {
	case result == "PASS" || result == "LEAK":
		p.passes++
		p.record.Note(binary, name, testlog.Passed)
	case result == "SKIP":
		p.record.Note(binary, name, testlog.Absent)
	case scan.Contains(result, "FAIL", "SIG", "ABORT", "TIMEOUT"):
		p.details = p.record.Fail(binary, name)
		if result != "FAIL" {
			p.details.Add(result)
		}
	}
	return true
}

// endRun reads "Summary [   0.192s] 4/5 tests run: 2 passed, 2 failed, 1 skipped".
func (p *nextestParser) endRun(summary string) {
	others := testlog.Unlisted(p.passes >= scan.Count(summary, "passed"))
	if strings.Contains(summary, "/") {
		others = testlog.NotReached
	}
	p.record.EndRun(others)
}

func (p *nextestParser) End() {}

func findNextest(args []string) int {
	if verb := toolchain.Subcommand("cargo", "nextest")(args); verb > 0 && slices.Contains(args[verb:], "run") {
		return slices.Index(args, "run") + 1
	}
	return 0
}

// selectNextest uses an expression, in which a name that no test has is no error.
func selectNextest(args []string, tests []state.Test) []string {
	names := toolchain.Each(tests, func(t state.Test) string {
		return "test(/^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name), "/", `\/`) + "$/)"
	})
	return slices.Insert(args, 0, "-E", strings.Join(names, " | "))
}
