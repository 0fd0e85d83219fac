package failure

import (
	"encoding/json"
	"strings"
)

// maxOpen bounds the packages and the tests that are followed while they run.
const maxOpen = 1000

// A goParser reads go test. A package is named only after its tests, so their
// results wait in a goPackage.
type goParser struct {
	record    *recorder
	plain     *goPackage
	byName    map[string]*goPackage // with -json, where packages take turns
	room      room                  // for names that wait
	anyFailed bool
}

type goPackage struct {
	statuses map[string]Status
	failed   []string
	logs     map[string]*details
	// spokeLast holds the tests that printed a line after their last failing subtest.
	spokeLast map[string]bool

	verbose  bool
	running  string  // whose lines follow, with -v
	reports  outline // whose lines follow, without
	finished bool    // the last test has run
	panicked bool
	crashed  string // the test that panicked, if it is known
	timedOut bool   // the list of running tests follows
}

func newGoParser(all *results) *goParser {
	return &goParser{
		record: all.recorder(goRunner),
		plain:  newGoPackage(),
		byName: map[string]*goPackage{},
		room:   nameBudget,
	}
}

func newGoPackage() *goPackage {
	return &goPackage{statuses: map[string]Status{}, logs: map[string]*details{}, spokeLast: map[string]bool{}}
}

// readEvent reads a line of go test -json, and returns the output in it.
func (p *goParser) readEvent(line string) (output string, isEvent bool) {
	if !hasAnyPrefix(line, `{"Time":`, `{"Action":`, `{"ImportPath":`) {
		return "", false
	}
	var event struct{ Action, Package, Test, Output string }
	if json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
		return "", false
	}
	output = strings.TrimRight(withoutEscapes(event.Output), " \t\r\n")
	if event.Action != "output" {
		return output, true
	}
	pkg := p.byName[event.Package]
	if pkg == nil {
		pkg = newGoPackage()
	}
	pkg.running = event.Test
	if p.readIn(pkg, output) {
		delete(p.byName, event.Package)
	} else if len(p.byName) < maxOpen {
		p.byName[event.Package] = pkg
	}
	return output, true
}

func (p *goParser) read(line string) {
	if p.readIn(p.plain, line) {
		p.plain = newGoPackage()
	}
}

// readIn reports whether the line ended the package.
func (p *goParser) readIn(pkg *goPackage, line string) bool {
	content := unindented(line)
	switch {
	case hasAnyPrefix(line, "ok  \t", "FAIL\t", "?   \t"):
		p.endPackage(pkg, line)
		return true
	case hasAnyPrefix(line, "=== RUN ", "=== CONT ", "=== NAME "):
		pkg.verbose = true
		pkg.running = unindented(line[len("=== RUN "):])
		pkg.reports.leave(0)
	case strings.HasPrefix(content, "--- ") && p.readResult(pkg, line):
	case line == "PASS" || line == "FAIL":
		pkg.finished = line == "PASS" || len(pkg.failed) > 0
	case hasAnyPrefix(line, "panic: ", "fatal error: "):
		pkg.finished = false
		pkg.timedOut = strings.HasPrefix(line, "panic: test timed out")
		// Only a panic that package testing has caught belongs to the last report.
		if !pkg.panicked && strings.Contains(line, "[recovered") && len(pkg.reports.titles) > 0 {
			pkg.lastFailure().add(line)
			pkg.crashed = pkg.reports.titles[len(pkg.reports.titles)-1]
		}
		pkg.panicked = true
	case pkg.timedOut && strings.HasPrefix(line, "\t\t"):
		name, _, _ := strings.Cut(content, " ")
		p.note(pkg, name, Failed)
		pkg.log(name).add("test timed out")
	case pkg.panicked:
		pkg.timedOut = pkg.timedOut && line != ""
		if strings.HasPrefix(line, "\t") && pkg.crashed != "" {
			pkg.log(pkg.crashed).locate(line)
		}
	case strings.HasPrefix(line, "    "):
		pkg.readLog(line)
	case line != "" && len(pkg.reports.titles) > 0 && strings.HasPrefix(pkg.reports.titles[0], "Example"):
		pkg.lastFailure().add(line)
	}
	// A test's own output may lack its last line break.
	if start := strings.Index(content, "--- FAIL: Test"); start > 0 && content == line {
		p.readResult(pkg, content[start:])
	}
	return false
}

var goStatuses = map[string]Status{"--- PASS": Passed, "--- FAIL": Failed, "--- SKIP": Absent}

// readResult reads a line such as "--- FAIL: TestSum/zero (0.01s)".
func (p *goParser) readResult(pkg *goPackage, line string) bool {
	word, rest, _ := strings.Cut(unindented(line), ": ")
	name, _, _ := strings.Cut(rest, " ")
	status := goStatuses[word]
	if status == "" || !hasAnyPrefix(name, "Test", "Example", "Fuzz", "Benchmark") {
		return false
	}
	// An indented result that is of no subtest is something that a test logged.
	indent := indentOf(line)
	top, _, isSubtest := strings.Cut(name, "/")
	if indent > 0 && (!isSubtest || len(pkg.reports.titles) == 0 || pkg.reports.titles[0] != top) {
		return false
	}
	p.note(pkg, name, status)
	pkg.reports.enter(indent, name)
	if status != Failed && pkg.statuses[name] != Failed {
		delete(pkg.logs, name)
	}
	for _, parent := range pkg.reports.titles {
		delete(pkg.spokeLast, parent)
	}
	return true
}

func (p *goParser) note(pkg *goPackage, name string, status Status) {
	known := pkg.statuses[name]
	if known == "" && !p.room.take(len(name)) {
		if status == Passed {
			p.record.passRoom = -1
			return
		}
		if !p.record.otherRoom.take(len(name)) {
			return
		}
	}
	name = strings.Clone(name)
	pkg.statuses[name] = heavier(known, status)
	if status == Failed && known != Failed {
		pkg.failed = append(pkg.failed, name)
	}
}

func (pkg *goPackage) log(name string) *details {
	if pkg.logs[name] == nil && len(pkg.logs) < maxOpen {
		pkg.logs[name] = &details{}
	}
	return pkg.logs[name]
}

// lastFailure is the test that a panic is from, as that is reported just before.
func (pkg *goPackage) lastFailure() *details {
	return pkg.log(pkg.reports.titles[len(pkg.reports.titles)-1])
}

func (pkg *goPackage) readLog(line string) {
	name := pkg.running
	pkg.reports.leave(indentOf(line))
	if depth := len(pkg.reports.titles); depth > 0 && !pkg.verbose {
		name = pkg.reports.titles[depth-1]
		if pkg.statuses[name] == Failed {
			pkg.spokeLast[name] = true
		}
	}
	if name == "" {
		return
	}
	d := pkg.log(name)
	d.add(line)
	// Logs come first and the fatal message last.
	place, _, _ := strings.Cut(unindented(line), ": ")
	place = strings.TrimSuffix(place, ":")
	if d != nil && strings.Contains(place, "_test.go:") && !strings.ContainsAny(place, " \t") {
		d.at = place
	}
}

// endPackage reads a line such as "ok  \tapp/auth\t0.1s".
func (p *goParser) endPackage(pkg *goPackage, line string) {
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return
	}
	name := fields[1]
	passed := fields[0] != "FAIL"
	if passed {
		pkg.failed = nil // They were only text that a test printed.
	}
	p.store(pkg, name, passed)
	p.anyFailed = p.anyFailed || !passed
	suite := p.record.suite(name)
	others := NotReached
	switch {
	case containsAny(line, "[build failed]", "[setup failed]"):
		p.record.all.unbuilt = true
	case containsAny(line, "[no tests to run]", "[no test files]"):
		others = Absent
	case passed || pkg.finished && !p.record.all.failFast:
		others = unlisted(pkg.verbose)
	}
	// Of two runs of one package, the one that got less far may be the one with the test.
	if others == NotReached || suite.Others == NotReached {
		suite.Others = NotReached
	} else {
		suite.Others = heavier(suite.Others, others)
	}
}

func (p *goParser) store(pkg *goPackage, suite string, passed bool) {
	for name, status := range pkg.statuses {
		if status != Failed || !passed {
			p.record.note(suite, name, status)
		}
	}
	isParent := map[string]bool{}
	for _, name := range pkg.failed {
		for i := range len(name) {
			if name[i] == '/' {
				isParent[name[:i]] = true
			}
		}
	}
	// With -v the list is exact. Without, the order of two failures is all that is known.
	if !pkg.verbose {
		p.record.suite(suite).EndedBy = safeName(pkg.crashed)
	}
	for _, name := range pkg.failed {
		if d := pkg.log(name); d != nil && name != pkg.crashed {
			d.before = safeName(pkg.crashed)
		}
		if !isParent[name] {
			p.record.failWith(suite, name, pkg.logs[name])
		}
		// A test that fails by itself may have ended before its other subtests.
		if !isParent[name] || pkg.spokeLast[name] {
			p.record.note(suite, name+"/", NotReached)
		}
	}
}

func (p *goParser) end() {
	// A test binary that is run by itself names no package.
	if pkg := p.plain; pkg.finished && len(pkg.statuses) > 0 {
		p.store(pkg, "", false)
		if len(pkg.failed) == 0 || !p.record.all.failFast {
			p.record.suite("").Others = unlisted(pkg.verbose)
		}
	}
	for name, pkg := range p.byName {
		p.store(pkg, name, false)
	}
	cutShort := len(p.byName) > 0 || !p.plain.finished && (p.plain.verbose || len(p.plain.failed) > 0)
	switch {
	case cutShort || p.anyFailed:
		p.record.endRun(NotReached)
	case p.record.current != nil:
		p.record.endRun(Absent)
	}
}
