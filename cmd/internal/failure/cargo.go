package failure

import (
	"regexp"
	"strings"
)

// A cargoParser reads cargo test. Each test binary is a run of its own.
type cargoParser struct {
	record *recorder

	suite   string // "" with --quiet, which names no binary
	running bool
	listed  bool
	results int
	started string // the test whose result is still to come
	inNames bool   // the names of the failing tests follow

	reports map[string]*details
	details *details
	titled  bool // the report has a title, so a panic in it is that test's
}

func newCargoParser(all *results) *cargoParser {
	return &cargoParser{record: all.recorder(cargoRunner)}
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

func (p *cargoParser) read(line string) {
	content := unindented(line)
	switch {
	case strings.HasPrefix(content, "Running ") && content != line:
		if match := cargoBinary.FindStringSubmatch(content); match != nil {
			p.end()
			p.suite = match[1] + match[2]
		}
	case strings.HasPrefix(content, "Doc-tests ") && content != line:
		p.end()
		p.suite = strings.TrimPrefix(content, "Doc-tests ") + " (doc)"
	case strings.HasPrefix(line, "running ") && cargoStart.MatchString(line):
		p.running = true
		p.reports = map[string]*details{}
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
	case p.inNames && indentOf(line) == 4:
		p.record.failWith(p.suite, cargoName(content), p.reports[cargoName(content)])
	case strings.HasPrefix(line, "thread '"):
		p.readPanic(line)
	case hasAnyPrefix(line, "stack backtrace:", "note: run with `RUST_BACKTRACE"):
		p.details = nil
	case !p.titled && p.readProgress(line):
		p.details = nil
	default:
		p.details.add(line)
	}
}

func (p *cargoParser) startReport(name string) {
	p.details = &details{}
	if len(p.reports) < maxFailed {
		p.reports[unindented(name)] = p.details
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
		*p.details = details{at: placeIn(match[2])}
		if !strings.HasSuffix(line, ":") {
			p.details.add(match[2]) // Before Rust 1.73 the message is on this line.
		}
	}
}

// readProgress reads "test login ... ok". With --nocapture, output comes before "ok".
func (p *cargoParser) readProgress(line string) bool {
	result := line
	if title, rest, found := strings.Cut(line, " ..."); found && strings.HasPrefix(line, "test ") {
		p.listed = true
		p.started = cargoName(strings.TrimPrefix(title, "test "))
		result = unindented(rest)
	}
	switch {
	case p.started == "":
		return false
	case result == "ok":
		p.record.note(p.suite, p.started, Passed)
	case result == "FAILED":
		p.record.fail(p.suite, p.started)
	case strings.HasPrefix(result, "ignored"):
		p.record.note(p.suite, p.started, Absent)
	default:
		return result != line
	}
	p.started = ""
	p.results++
	return true
}

// endRun reads a line such as "test result: ok. 4 passed; 0 failed; 1 ignored".
func (p *cargoParser) endRun(counts string) {
	passed := countOf(counts, "passed")
	// The output of tests that run side by side can garble the list.
	isWhole := p.results >= passed+countOf(counts, "failed")+countOf(counts, "ignored")
	others := unlisted(p.listed && isWhole || passed == 0)
	if p.suite != "" {
		p.record.suite(p.suite).Others = others
		// Cargo starts no more binaries after one that fails.
		others = afterList(countOf(counts, "failed") > 0)
	}
	p.record.endRun(others)
	*p = cargoParser{record: p.record, suite: p.suite}
}

// end deals with a binary that crashed.
func (p *cargoParser) end() {
	if p.running {
		p.record.suite(p.suite).Others = NotReached
		p.record.endRun(NotReached)
	}
	*p = cargoParser{record: p.record}
}
