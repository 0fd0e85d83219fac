package failure

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// junitFormat stands for the runner of a JUnit file that no known one wrote.
const junitFormat = "junit"

// A reportReader adds what reports say to what a run's output has shown.
type reportReader struct {
	reader *Reader
	files  toolchain.Files
	// recorders holds one for each runner, as all its reports are of one run.
	recorders map[string]*reportRecorder
	// takesStrangers says that a JUnit file of unknown origin counts without being asked for.
	takesStrangers bool
}

type reportRecorder struct {
	*testlog.Recorder
	// isAlone says that the runner's output has shown nothing. Otherwise that says better what
	// holds for the tests that are not named.
	isAlone            bool
	failed, isComplete bool
}

// readReports returns the runners whose reports named tests, and the first problem with a file
// that was asked for. Any other may be anything, or half written.
func (r *Reader) readReports(reports []reportFile, files toolchain.Files) (runners []string, problem error) {
	r.endOutput()
	rr := &reportReader{reader: r, files: files, recorders: map[string]*reportRecorder{}}
	// A project's tests may write JUnit files as data, so those come in only for lack of better.
	for _, lastResort := range []bool{false, true} {
		rr.takesStrangers = lastResort && !r.log.HasFailures()
		var strangers []reportFile
		for _, report := range reports {
			err := rr.read(report)
			if errors.Is(err, errStranger) {
				strangers = append(strangers, report)
			} else if err != nil && report.isAsked && problem == nil {
				problem = fmt.Errorf("read %s: %w", report.name, err)
			}
		}
		reports = strangers
	}
	for _, name := range slices.Sorted(maps.Keys(rr.recorders)) {
		if record := rr.recorders[name]; record.IsRunning() {
			runners = append(runners, name)
			// After a failure, other programs or modules may not have been started.
			if record.isAlone && record.isComplete && !record.failed {
				record.EndRun(Absent)
			}
		}
	}
	return runners, problem
}

func (rr *reportReader) recorderFor(runner string) *reportRecorder {
	if rr.recorders[runner] == nil {
		record := &reportRecorder{Recorder: rr.reader.log.Resume(runner), isComplete: true}
		if record.Recorder == nil {
			record.Recorder = rr.reader.log.Recorder(runner)
			record.isAlone = true
		}
		rr.recorders[runner] = record
	}
	return rr.recorders[runner]
}

func (rr *reportReader) read(report reportFile) error {
	file, err := os.Open(report.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if report.runner == nil || report.runner.Report.Read == nil {
		return rr.readJUnit(file, report)
	}
	record := rr.recorderFor(report.runner.Name)
	err = report.runner.Report.Read(toolchain.ReportFile{Reader: file, Path: report.path, Clean: rr.reader.clean}, record.Recorder)
	record.failed = rr.reader.log.HasFailures()
	record.isComplete = record.isComplete && err == nil
	return err
}

var errStranger = errors.New("no known runner wrote it")

func (rr *reportReader) readJUnit(file io.Reader, report reportFile) error {
	var record *reportRecorder
	runner := report.runner
	suites := map[string]bool{}
	var last Status
	err := testlog.ReadJUnit(file, func(c *testlog.Case) error {
		if runner == nil {
			runner = claimant(report.name, c.Suites)
		}
		if runner.Name == junitFormat && !report.isAsked && !rr.takesStrangers {
			return errStranger
		}
		record = rr.recorderFor(runner.Name)
		last = c.Status()
		record.failed = record.failed || last == Failed
		if suite, isTest := rr.note(record, runner, c); isTest && !suites[suite] && record.HasRoom(len(suite)) {
			suites[suite] = true
		}
		return nil
	})
	if record == nil {
		return err
	}
	record.isComplete = record.isComplete && err == nil
	// A run that stops at a failure has that last.
	for suite := range suites {
		if record.isAlone && err == nil && last != Failed && runner.Name != junitFormat {
			record.Suite(suite).Others = Absent
		}
	}
	return err
}

// claimant returns the runner that wrote a JUnit file.
func claimant(name string, suites []string) *toolchain.Runner {
	for _, runner := range all.Runners() {
		if report := runner.Report; report != nil && report.Wrote != nil && report.Wrote("/"+name, suites) {
			return runner
		}
	}
	return &toolchain.Runner{Name: junitFormat, Report: &toolchain.Report{Name: strangersCase}}
}

// strangersCase falls back on the enclosing suites where a class says nothing.
func strangersCase(c *testlog.Case, _ toolchain.Files) (state.Test, bool) {
	t := state.Test{Suite: c.ClassName, Name: c.Name}
	switch c.ClassName {
	case c.Name:
		t.Suite = ""
	case "", "test":
		t.Suite = strings.Join(slices.DeleteFunc(slices.Clone(c.Suites), func(name string) bool { return name == "" }), testlog.Nested)
	}
	return t, true
}

// note records one case, and returns its suite.
func (rr *reportReader) note(record *reportRecorder, runner *toolchain.Runner, c *testlog.Case) (string, bool) {
	clean := rr.reader.clean
	t, isTest := state.Test{Suite: c.ClassName, Name: c.Name}, true
	if name := runner.Report.Name; name != nil {
		t, isTest = name(c, rr.files)
	}
	suite, name := clean(t.Suite), clean(t.Name)
	switch status := c.Status(); {
	case !isTest:
		record.Run()
		record.Unbuilt()
	case status != Failed:
		record.Note(suite, name, status)
	case runner.RunsPrograms:
		d := record.Fail(suite, name)
		for line := range (c.Output + "\n" + c.ErrOutput).Lines(clean) {
			record.AddOutput(d, line)
		}
	default:
		d := detailsOf(c, clean)
		d.InSetup = t.InSetup
		record.FailWith(record.Respell(suite, name), name, d)
	}
	return suite, isTest
}

func detailsOf(c *testlog.Case, clean func(string) string) *testlog.Details {
	d := &testlog.Details{}
	f := c.Failure()
	message := f.Message
	// A trace that starts with the message has its type too.
	first, _, _ := strings.Cut(strings.TrimSpace(string(f.Trace)), "\n")
	if strings.TrimSpace(string(message)) == "" || strings.HasSuffix(first, ": "+string(message)) {
		message = cmp.Or(testlog.Text(strings.TrimSpace(string(f.Trace))), c.Output)
	}
	for line := range message.Lines(clean) {
		if strings.HasPrefix(scan.Content(line), "at ") {
			break
		}
		d.AddError(line)
	}
	// Of the frames, only those in the test's own class are surely the project's.
	own := "at " + c.ClassName + "."
	hasOwn := strings.Contains(string(f.Trace), own)
	for line := range f.Trace.Lines(clean) {
		if !hasOwn || strings.Contains(line, own) {
			d.Locate(line)
		}
	}
	d.Locate(clean(c.File) + ":" + c.Line)
	return d
}
