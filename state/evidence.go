package state

import (
	"strings"
	"unicode"
)

// Evidence is what one run's output showed. It is bounded, whatever the output's
// size, and all its text is safe to print.
type Evidence struct {
	// Failed holds the failing tests in the order of the output. A test that fails
	// only because its subtest does is left out.
	Failed []Test `json:"failed,omitempty"`
	// Runs says what became of the other tests.
	Runs []TestRun `json:"runs,omitempty"`
	// Order holds the tests that ran, for a run that was to list them.
	Order []Test `json:"order,omitempty"`
	// Stopped says that something failed, so later steps of the check may not have run.
	Stopped bool `json:"stopped,omitempty"`

	// Unbuilt says that some code did not compile, link or load. ErrorFiles are the
	// files that the errors name.
	Unbuilt    bool     `json:"unbuilt,omitempty"`
	ErrorFiles []string `json:"error_files,omitempty"`
	// Places holds each "file:line" that a run of carried tests names.
	Places []string `json:"places,omitempty"`
	// Signal names the signal that ended the check or a program in it, as in "SIGSEGV".
	Signal string `json:"signal,omitempty"`

	// Lines is the excerpt that shows the failure.
	Lines     []string  `json:"lines,omitempty"`
	Signature Signature `json:"signature,omitzero"`
	Sketch    Sketch    `json:"sketch,omitzero"`
	// CheckBytes is how much the check printed, after any set-up and build. It is nil if it did not run.
	CheckBytes *int64 `json:"check_bytes,omitempty"`
	// Reports names the runners whose own reports were read unasked, and Caches the tools that
	// answered from a cache of test results.
	Reports []string `json:"reports,omitempty"`
	Caches  []string `json:"caches,omitempty"`
	// Problem says why files with test results could not be read.
	Problem string `json:"problem,omitempty"`
}

// A Test is one failing test.
type Test struct {
	// Runner names the tool that ran it, or else the format that told of it.
	Runner string `json:"runner"`
	// Suite is the package, file or class, if the runner names one.
	Suite string `json:"suite,omitempty"`
	Name  string `json:"name"`
	// Run counts the earlier times that the check started the same runner.
	Run int `json:"run,omitempty"`
	// InSetup says that it failed before its own code ran.
	InSetup bool `json:"in_setup,omitempty"`
	// HasTwin says that a test of the same name fails in another suite.
	HasTwin bool `json:"has_twin,omitempty"`
	// At is "file:line", from the top of the checkout if the file was found there.
	At string `json:"at,omitempty"`
	// Lines shows its assertion.
	Lines []string `json:"lines,omitempty"`
}

// ID is the same for one test on all commits.
func (t Test) ID() string { return t.Runner + ":" + t.Suite + ":" + t.Name }

// String is a short name for people. Two tests may have the same; their IDs differ.
func (t Test) String() string {
	class := t.Suite[strings.LastIndexAny(t.Suite, `.\`)+1:]
	isClass := class != "" && unicode.IsUpper(rune(class[0])) || t.Runner == "junit"
	switch {
	case t.Suite == "":
		return t.Name
	case t.Name == "":
		return t.Suite
	case t.HasTwin || t.Runner == "junit" && strings.ContainsAny(t.Suite, "/ "):
		return t.Suite + " > " + t.Name
	case isClass && !strings.Contains(class, " ") && (class == t.Suite || !strings.Contains(t.Suite, "/")):
		return class + "." + t.Name
	}
	return t.Name
}

// IsCalled reports whether a name is this test's String, in this run or in one with a twin.
func (t Test) IsCalled(name string) bool { return name == t.String() || name == t.Suite+" > "+t.Name }

// A TestStatus is what became of one test in one run.
type TestStatus string

// A TestRun is one start of a test runner.
type TestRun struct {
	Runner string            `json:"runner"`
	Suites map[string]*Suite `json:"suites,omitempty"`
	// Others holds for the tests that Suites says nothing about.
	Others TestStatus `json:"others"`
	// Unreached holds the modules and classes whose tests could not start.
	Unreached []string `json:"unreached,omitempty"`
}

// A Suite is a package, file or class in a TestRun.
type Suite struct {
	// Tests holds those that the output names. A name that ends in a separator, as
	// "TestSum/" does, stands for the subtests that have no entry.
	Tests map[string]TestStatus `json:"tests,omitempty"`
	// Others, if set, holds for the rest of the suite.
	Others TestStatus `json:"others,omitempty"`
}

// A Signature tells one failure from another when no test is named.
type Signature struct {
	// Keys has four bytes for each distinct line, in the order of the output: how
	// alarming it is, and a hash of what stays the same from run to run.
	Keys []byte `json:"keys,omitempty"`
	// Texts holds the lines that are most likely to be shown, by their keys.
	Texts map[uint32]string `json:"texts,omitempty"`
	// Alarms counts the lines that announce a failure, those that repeat too, and adds the failures that the runner counts.
	Alarms int `json:"alarms,omitempty"`
}

// A Sketch stands for a whole output without its times, paths and addresses.
type Sketch struct {
	Digest string `json:"digest,omitempty"`
	// Sample holds the lowest hashes of its lines, four bytes each.
	Sample []byte `json:"sample,omitempty"`
	// Tail holds those of its last lines, in order.
	Tail []byte `json:"tail,omitempty"`
}
