package toolchain

import (
	"io"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// Tests is what a toolchain knows of running tests, and of what its tools print.
type Tests struct {
	Runners []*Runner
	Caches  []Cache
	Output  Output
	// Script, if set, recognises a call that runs one of the project's scripts and passes
	// further arguments on to it. It returns the script's text, and a function that gives the
	// call with such arguments. For any other call the text is "".
	Script func(args []string, files Files) (script string, passing func(more []string) []string)
	// TakesNames lists the programs to which a runner's name is only an argument.
	TakesNames []string
	// Directive, if set, starts the lines that look like imports, and change how a whole file is read.
	Directive string
	// Fit, if set, returns the source of a carried file with what its compiler insists on.
	Fit func(c Carried) string
}

// Carried is a file of tests on its way to an old commit.
type Carried struct {
	Name, Source string
	// LeftOut holds the lines that have been taken out of it.
	LeftOut string
	// Today and Old have the files of the two commits, by their paths from the top.
	Today, Old Files
}

// Files are those of a commit, by their paths from the check's folder.
type Files interface {
	Has(name string) bool
	// Read returns "" for a file that is not there.
	Read(name string) string
}

// A Runner is a tool that runs tests. Only Name is needed.
type Runner struct {
	// Name is for [state.Test].Runner. Sessions store it.
	Name string
	// Parser reads what it prints.
	Parser func(record *testlog.Recorder) testlog.Parser
	// Report is a file that it writes. What that says is added to what Parser has read.
	Report *Report
	Select *Select

	// Subtests stands between a test's name and its subtest's, unless that is [testlog.Nested].
	Subtests string
	// RunsPrograms says that each of its tests is a program, which may hold many tests itself.
	RunsPrograms bool
	// Folders returns where the file may be that a failure of the test names without its folder.
	Folders func(t state.Test) []string
	// Renamed returns the name that a suite has among those of a run that lacks it, or "".
	Renamed func(suite string, listed []string) string
	// Spell rewrites a name as the runner prints or takes it into suite and name with a separator between.
	Spell func(typed string) string
}

// A Report is a runner's own record of its tests.
type Report struct {
	// Switch, if set, returns the NAME=value entries that make the runner write the report into
	// a folder. They add to the user's settings. If that cannot be done, it returns none.
	Switch func(c Switching) []string
	// Notice is what the runner then prints beside the folder's path. That line is left out.
	Notice string
	// Refusal is what it prints beside the path if it will not start so. The check is then run as it is.
	Refusal string

	// Wrote, if set, reports whether a JUnit file that turned up is this runner's. It is given the
	// file's path, with slashes, and the names of the suites around its first test.
	Wrote func(file string, suites []string) bool
	// Name names a test of a JUnit file as Parser would. If it is nil, the class is the suite.
	// It reports false for an entry that only says that tests did not load.
	Name func(c *testlog.Case, files Files) (test state.Test, isTest bool)

	// Read is for another format than JUnit. The report is then each file whose name ends in Suffix.
	Read   func(file ReportFile, record *testlog.Recorder) error
	Suffix string
}

// Switching is what [Report].Switch goes by.
type Switching struct {
	// Dir is an empty folder, with slashes.
	Dir string
	// Check is the command as one text.
	Check string
	// Getenv looks up the variables that the check gets.
	Getenv func(name string) string
	// Files are the probe's.
	Files Files
}

// Adding returns the entry that adds words to those in a variable.
func (c Switching) Adding(variable string, words ...string) []string {
	return []string{variable + "=" + strings.TrimSpace(c.Getenv(variable)+" "+text.Quote(words...))}
}

// Setting returns the entry that sets a variable, unless the user has.
func (c Switching) Setting(variable, value string) []string {
	if c.Getenv(variable) != "" {
		return nil
	}
	return []string{variable + "=" + value}
}

// A ReportFile is a report to read.
type ReportFile struct {
	io.Reader
	// Path is where it is.
	Path string
	// Clean takes colours and the checkout's path out of a line.
	Clean func(line string) string
}

// A Cache is a tool's store of test results, from which it answers a repeated run.
type Cache struct {
	Tool string
	// Mark is in its output when it does.
	Mark string
	// Runner, if set, always has this cache.
	Runner string
	// Defeat, if set, returns the NAME=value entry that makes it run the tests again, or "" if the
	// check has seen to that. env is what is added to the check's environment so far.
	Defeat func(check string, env []string) string
	// Option does the same on the command line.
	Option string
}

// Output is the shapes of the lines that a toolchain's programs print.
type Output struct {
	// BuildErrors are patterns for the errors of its compilers and loaders. Every line that one
	// matches has one of the texts in BuildErrorHints, which are much quicker to look for.
	BuildErrors     []string
	BuildErrorHints []string
	// Extensions, with spaces between, are those of the files that such errors name.
	Extensions string

	// Steps, with spaces between, are the first words of lines that an incremental build prints
	// on some commits only.
	Steps string
	// Noise starts the lines that tell nothing of a failure, and IsNoise recognises more.
	Noise   []string
	IsNoise func(content string) bool
	// Alarms start the lines that report one.
	Alarms []string

	// IsFrame recognises a line of a stack trace that starts with the innermost call.
	IsFrame func(line, content string) bool
	// IsRuntimeFrame recognises the frames that any crash has, or that only give a place.
	IsRuntimeFrame func(line string) bool
	// Traceback starts each frame of a trace that ends with the innermost call, and quotes its source.
	Traceback string
}
