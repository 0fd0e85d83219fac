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

var cargoTest = toolchain.Runner{
	Name:   "cargo",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &cargoParser{record: record} },
	Select: &toolchain.Select{Find: toolchain.Subcommand("cargo", "test"), Args: selectCargo, Filters: "test"},
}

// A cargoParser reads cargo test. Each test binary is a run of its own.
type cargoParser struct {
	record *testlog.Recorder

	suite   string // "" with --quiet, which names no binary
	running bool
	listed  bool
	results int
	started string // the test whose result is still to come
	inNames bool   // the names of the failing tests follow

	reports map[string]*testlog.Details
	details *testlog.Details
	titled  bool // the report has a title, so a panic in it is that test's
}

var (
	cargoBinary = regexp.MustCompile(`^Running (?:unittests )?\S+ \(.*[/\\](.+)-[[:xdigit:]]{16}(?:\.exe)?\)$|` +
		"^Running `.*[/\\\\](.+)-[[:xdigit:]]{16}\\b")
	cargoStart = regexp.MustCompile(`^running \d+ tests?$`)
	cargoPanic = regexp.MustCompile(`^thread '(.*?)' (?:\(\d+\) )?panicked at (.*)`)
	// cargoExtras matches what follows a name. A doc test's line moves from commit to commit.
	cargoExtras = regexp.MustCompile(`( \(line \d+\))?( - (should panic|compile fail|compile))?$`)
)

func cargoName(title string) string { return cargoExtras.ReplaceAllString(title, "") }

func (p *cargoParser) Read(line string) {
	content := scan.Content(line)
	switch {
	case strings.HasPrefix(content, "Running ") && content != line:
		if match := cargoBinary.FindStringSubmatch(content); match != nil {
			p.End()
			p.suite = match[1] + match[2]
		}
	case strings.HasPrefix(content, "Doc-tests ") && content != line:
		p.End()
		p.suite = strings.TrimPrefix(content, "Doc-tests ") + " (doc)"
	case strings.HasPrefix(line, "running ") && cargoStart.MatchString(line):
		p.running = true
		p.reports = map[string]*testlog.Details{}
	case !p.running:
	case strings.HasPrefix(line, "test result: "):
		p.endRun(line)
	case line == "failures:":
		p.inNames = true
		p.details = nil
	case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
		p.inNames = false
		p.titled = true
		p.startReport(cargoName(strings.TrimSuffix(line[len("----"):], " stdout ----")))
	case p.inNames && scan.Indent(line) == 4:
		p.record.FailWith(p.suite, cargoName(content), p.reports[cargoName(content)])
	case strings.HasPrefix(line, "thread '"):
		p.readPanic(line)
	case scan.HasPrefix(line, "stack backtrace:", "note: run with `RUST_BACKTRACE"):
		p.details = nil
	case !p.titled && p.readProgress(line):
		p.details = nil
	default:
		p.details.Add(line)
	}
}

func (p *cargoParser) startReport(name string) {
	p.details = &testlog.Details{}
	if len(p.reports) < testlog.MaxDetailed {
		p.reports[scan.Content(name)] = p.details
	}
}

// readPanic drops what the test printed before, as the message follows.
func (p *cargoParser) readPanic(line string) {
	match := cargoPanic.FindStringSubmatch(line)
	if match == nil {
		return
	}
	if !p.titled {
		p.startReport(match[1])
	}
	if p.details != nil {
		*p.details = testlog.Details{At: scan.Place(match[2])}
		if !strings.HasSuffix(line, ":") {
			p.details.Add(match[2]) // Before Rust 1.73 the message is on this line.
		}
	}
}

// readProgress reads "test login ... ok". With --nocapture, output comes before "ok".
func (p *cargoParser) readProgress(line string) bool {
	result := line
	if title, rest, found := strings.Cut(line, " ..."); found && strings.HasPrefix(line, "test ") {
		p.listed = true
		p.started = cargoName(strings.TrimPrefix(title, "test "))
		result = scan.Content(rest)
	}
	switch {
	case p.started == "":
		return false
	case result == "ok":
		p.record.Note(p.suite, p.started, testlog.Passed)
	case result == "FAILED":
		p.record.Fail(p.suite, p.started)
	case strings.HasPrefix(result, "ignored"):
		p.record.Note(p.suite, p.started, testlog.Absent)
	default:
		return result != line
	}
	p.started = ""
	p.results++
	return true
}

// endRun reads a line such as "test result: ok. 4 passed; 0 failed; 1 ignored".
func (p *cargoParser) endRun(counts string) {
	passed := scan.Count(counts, "passed")
	// The output of tests that run side by side can garble the list.
	isWhole := p.results >= passed+scan.Count(counts, "failed")+scan.Count(counts, "ignored")
	others := testlog.Unlisted(p.listed && isWhole || passed == 0)
	if p.suite != "" {
		p.record.Suite(p.suite).Others = others
		// Cargo starts no more binaries after one that fails.
		others = testlog.AfterList(scan.Count(counts, "failed") > 0)
	}
	p.record.EndRun(others)
	*p = cargoParser{record: p.record, suite: p.suite}
}

// end deals with a binary that crashed.
func (p *cargoParser) End() {
	if p.running {
		p.record.Suite(p.suite).Others = testlog.NotReached
		p.record.EndRun(testlog.NotReached)
	}
	*p = cargoParser{record: p.record}
}

// selectCargo names a doc test by its item, as its full name holds a line number.
func selectCargo(args []string, tests []state.Test) []string {
	if !slices.Contains(args, "--") {
		args = append(args, "--")
	}
	hasDocTest := slices.ContainsFunc(tests, func(t state.Test) bool { return strings.Contains(t.Name, " ") })
	if !hasDocTest && !slices.Contains(args, "--exact") {
		args = append(args, "--exact")
	}
	return append(args, toolchain.Each(tests, func(t state.Test) string {
		return strings.TrimLeft(t.Name[strings.LastIndexByte(t.Name, ' ')+1:], "-")
	})...)
}
