package golang

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

var goTest = toolchain.Runner{
	Name:   "go",
	Parser: newGoParser,
	// gotestsum prints in forms of its own.
	Report: &toolchain.Report{
		Switch:  func(c toolchain.Switching) []string { return c.Setting("GOTESTSUM_JUNITFILE", c.Dir+"/tests.xml") },
		Refusal: "JUnit file",
		Name: func(c *testlog.Case, _ toolchain.Files) (state.Test, bool) {
			return state.Test{Suite: c.ClassName, Name: c.Name}, c.Name != "TestMain"
		},
	},
	Select: &toolchain.Select{
		Find: toolchain.Subcommand("go", "test"), Args: selectGo, Variable: "GOFLAGS", Value: goOption, Filters: "-run", List: "-v",
		Lacks: isOutsideModule,
	},
	Subtests: "/",
	Folders:  packageFolders,
	Renamed:  inOtherModule,
	Spell:    strings.NewReplacer("^", "", "$", "").Replace,
}

// A goParser reads go test. A package is named only after its tests, so their
// results wait in a goPackage.
type goParser struct {
	record    *testlog.Recorder
	plain     *goPackage
	byName    map[string]*goPackage // with -json, where packages take turns
	room      testlog.Room          // for names that wait
	anyFailed bool
	// missing holds the packages that the command names, and that are not there.
	missing []string
}

type goPackage struct {
	statuses map[string]testlog.Status
	failed   []string
	logs     map[string]*testlog.Details
	// spokeLast holds the tests that printed a line after their last failing subtest.
	spokeLast map[string]bool

	verbose  bool
	running  string         // whose lines follow, with -v
	reports  testlog.Groups // whose lines follow, without
	finished bool           // the last test has run
	panicked bool
	crashed  string // the test that panicked, if it is known
	timedOut bool   // the list of running tests follows
}

func newGoParser(record *testlog.Recorder) testlog.Parser {
	return &goParser{
		record: record,
		plain:  newGoPackage(),
		byName: map[string]*goPackage{},
		room:   testlog.NameBudget,
	}
}

func newGoPackage() *goPackage {
	return &goPackage{statuses: map[string]testlog.Status{}, logs: map[string]*testlog.Details{}, spokeLast: map[string]bool{}}
}

// Unwrap reads a line of go test -json, and returns the output in it.
func (p *goParser) Unwrap(line string) (output string, isEvent bool) {
	if !scan.HasPrefix(line, `{"Time":`, `{"Action":`, `{"ImportPath":`) {
		return "", false
	}
	var event struct{ Action, Package, Test, Output string }
	if json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
		return "", false
	}
	output = strings.TrimRight(text.Plain(event.Output), " \t\r\n")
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
	} else if len(p.byName) < testlog.MaxOpen {
		p.byName[event.Package] = pkg
	}
	return output, true
}

func (p *goParser) Read(line string) {
	if p.readIn(p.plain, line) {
		p.plain = newGoPackage()
	}
}

// readIn reports whether the line ended the package.
func (p *goParser) readIn(pkg *goPackage, line string) bool {
	content := scan.Content(line)
	switch {
	case scan.HasPrefix(line, "ok  \t", "FAIL\t", "?   \t"):
		p.endPackage(pkg, line)
		return true
	case scan.HasPrefix(line, "package ", "no required ") && len(p.missing) < testlog.MaxOpen && missingPackage.MatchString(line):
		match := missingPackage.FindStringSubmatch(line)
		p.missing = append(p.missing, match[1]+match[2])
	case scan.HasPrefix(line, "=== RUN ", "=== CONT ", "=== NAME "):
		pkg.verbose = true
		pkg.running = scan.Content(line[len("=== RUN "):])
		pkg.reports.Leave(0)
	case strings.HasPrefix(content, "--- ") && p.readResult(pkg, line):
	case line == "PASS" || line == "FAIL":
		pkg.finished = line == "PASS" || len(pkg.failed) > 0
	case scan.HasPrefix(line, "panic: ", "fatal error: "):
		pkg.finished = false
		pkg.timedOut = strings.HasPrefix(line, "panic: test timed out")
		// Only a panic that package testing has caught belongs to the last report.
		if !pkg.panicked && strings.Contains(line, "[recovered") && len(pkg.reports.Titles) > 0 {
			pkg.lastFailure().Add(line)
			pkg.crashed = pkg.reports.Titles[len(pkg.reports.Titles)-1]
		}
		pkg.panicked = true
	case pkg.timedOut && strings.HasPrefix(line, "\t\t"):
		name, _, _ := strings.Cut(content, " ")
		p.note(pkg, name, testlog.Failed)
		pkg.log(name).Add("test timed out")
	case pkg.panicked:
		pkg.timedOut = pkg.timedOut && line != ""
		if strings.HasPrefix(line, "\t") && pkg.crashed != "" {
			pkg.log(pkg.crashed).Locate(line)
		}
	case strings.HasPrefix(line, "    "):
		pkg.readLog(line)
	case line != "" && len(pkg.reports.Titles) > 0 && strings.HasPrefix(pkg.reports.Titles[0], "Example"):
		pkg.lastFailure().Add(line)
	}
	// A test's own output may lack its last line break.
	if start := strings.Index(content, "--- FAIL: Test"); start > 0 && content == line {
		p.readResult(pkg, content[start:])
	}
	return false
}

var missingPackage = regexp.MustCompile(`^package (\S+) is not in |^no required module provides package ([^\s;]+)`)

var goStatuses = map[string]testlog.Status{"--- PASS": testlog.Passed, "--- FAIL": testlog.Failed, "--- SKIP": testlog.Absent}

// readResult reads a line such as "--- FAIL: TestSum/zero (0.01s)".
func (p *goParser) readResult(pkg *goPackage, line string) bool {
	word, rest, _ := strings.Cut(scan.Content(line), ": ")
	name, _, _ := strings.Cut(rest, " ")
	status := goStatuses[word]
	if status == "" || !scan.HasPrefix(name, "Test", "Example", "Fuzz", "Benchmark") {
		return false
	}
	// An indented result that is of no subtest is something that a test logged.
	indent := scan.Indent(line)
	top, _, isSubtest := strings.Cut(name, "/")
	if indent > 0 && (!isSubtest || len(pkg.reports.Titles) == 0 || pkg.reports.Titles[0] != top) {
		return false
	}
	p.note(pkg, name, status)
	pkg.reports.Enter(indent, name)
	if status != testlog.Failed && pkg.statuses[name] != testlog.Failed {
		delete(pkg.logs, name)
	}
	for _, parent := range pkg.reports.Titles {
		delete(pkg.spokeLast, parent)
	}
	return true
}

func (p *goParser) note(pkg *goPackage, name string, status testlog.Status) {
	known := pkg.statuses[name]
	if known == "" && !p.room.Take(len(name)) {
		if status == testlog.Passed {
			p.record.DropPass()
			return
		}
		if !p.record.HasRoom(len(name)) {
			return
		}
	}
	name = strings.Clone(name)
	pkg.statuses[name] = testlog.Heavier(known, status)
	if status == testlog.Failed && known != testlog.Failed {
		pkg.failed = append(pkg.failed, name)
	}
}

func (pkg *goPackage) log(name string) *testlog.Details {
	if pkg.logs[name] == nil && len(pkg.logs) < testlog.MaxOpen {
		pkg.logs[name] = &testlog.Details{}
	}
	return pkg.logs[name]
}

// lastFailure is the test that a panic is from, as that is reported just before.
func (pkg *goPackage) lastFailure() *testlog.Details {
	return pkg.log(pkg.reports.Titles[len(pkg.reports.Titles)-1])
}

func (pkg *goPackage) readLog(line string) {
	name := pkg.running
	pkg.reports.Leave(scan.Indent(line))
	if depth := len(pkg.reports.Titles); depth > 0 && !pkg.verbose {
		name = pkg.reports.Titles[depth-1]
		if pkg.statuses[name] == testlog.Failed {
			pkg.spokeLast[name] = true
		}
	}
	if name == "" {
		return
	}
	d := pkg.log(name)
	d.Add(line)
	// Logs come first and the fatal message last.
	place, _, _ := strings.Cut(scan.Content(line), ": ")
	place = strings.TrimSuffix(place, ":")
	if d != nil && strings.Contains(place, "_test.go:") && !strings.ContainsAny(place, " \t") {
		d.At = place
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
	suite := p.record.Suite(name)
	others := testlog.NotReached
	switch {
	case slices.Contains(p.missing, name):
		others = testlog.Absent
	case scan.Contains(line, "[build failed]", "[setup failed]"):
		p.record.Unbuilt()
	case scan.Contains(line, "[no tests to run]", "[no test files]"):
		others = testlog.Absent
	case passed || pkg.finished:
		// After a failure, -failfast prints the same as a whole run.
		others = testlog.Unlisted(pkg.verbose && passed)
	}
	// Of two runs of one package, the one that got less far may be the one with the test.
	if others == testlog.NotReached || suite.Others == testlog.NotReached {
		suite.Others = testlog.NotReached
	} else {
		suite.Others = testlog.Heavier(suite.Others, others)
	}
}

func (p *goParser) store(pkg *goPackage, suite string, passed bool) {
	for name, status := range pkg.statuses {
		if status != testlog.Failed || !passed {
			p.record.Note(suite, name, status)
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
	for _, name := range pkg.failed {
		if !isParent[name] {
			p.record.FailWith(suite, name, pkg.logs[name])
		}
		// A test that fails by itself may have ended before its other subtests.
		if !isParent[name] || pkg.spokeLast[name] {
			p.record.Note(suite, name+"/", testlog.NotReached)
		}
	}
}

func (p *goParser) End() {
	// A test binary that is run by itself names no package.
	if pkg := p.plain; pkg.finished && len(pkg.statuses) > 0 {
		p.store(pkg, "", false)
		p.record.Suite("").Others = testlog.Unlisted(pkg.verbose && len(pkg.failed) == 0)
	}
	for name, pkg := range p.byName {
		p.store(pkg, name, false)
	}
	cutShort := len(p.byName) > 0 || !p.plain.finished && (p.plain.verbose || len(p.plain.failed) > 0)
	switch {
	case cutShort || p.anyFailed:
		p.record.EndRun(testlog.NotReached)
	case p.record.IsRunning():
		p.record.EndRun(testlog.Absent)
	}
}

// packageFolders lists the tails of a package's path, one of which is its folder.
func packageFolders(t state.Test) (folders []string) {
	for tail := t.Suite; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		folders = append(folders, tail)
	}
	return folders
}

var goSwitch = regexp.MustCompile(`^--?(v|x|a|race|short|cover|json|failfast|trimpath|fullpath)$`)

// selectGo also leaves out the other packages, which would be built for nothing.
func selectGo(args []string, tests []state.Test) []string {
	own := slices.Index(args, "-args")
	if own < 0 {
		own = len(args)
	}
	options := args[:own]
	packages := toolchain.Each(tests, func(t state.Test) string { return t.Suite })
	if toolchain.ArePlain(packages...) {
		isWildcard := func(arg string) bool { return strings.HasSuffix(arg, "...") }
		options, _ = toolchain.ReplaceOperands(options, packages, goSwitch, isWildcard)
	}
	return slices.Concat(options, []string{goOption(tests)}, args[own:])
}

// manyTests are too many for a pattern each, which package testing compiles anew for every test.
const manyTests = 50

func goOption(tests []state.Test) string {
	if len(tests) > manyTests {
		top := toolchain.Each(tests, func(t state.Test) string { return regexp.QuoteMeta(strings.Split(t.Name, "/")[0]) })
		return "-run=^(" + strings.Join(top, "|") + ")$"
	}
	return "-run=" + strings.Join(toolchain.Each(tests, func(t state.Test) string {
		return "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name), "/", "$/^") + "$"
	}), "|")
}
