package php

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// phpunit takes the option for its report from no variable, so its output is read.
var phpunit = toolchain.Runner{
	Name:   "phpunit",
	Parser: func(record *testlog.Recorder) testlog.Parser { return &phpunitParser{record: record} },
	Select: &toolchain.Select{
		Find: toolchain.Called("phpunit", "phpunit.phar", "simple-phpunit"), Args: selectPHPUnit, Filters: "--filter",
	},
}

type phpunitParser struct {
	record *testlog.Recorder
	// inFailures is false in the lists of skipped and risky tests, and of warnings.
	inFailures bool
	failures   int
	details    *testlog.Details
}

var (
	phpunitStart   = regexp.MustCompile(`^PHPUnit \d+\.\S+ .*by Sebastian`)
	phpunitSection = regexp.MustCompile(`^There (?:was|were) \d+ (.*?)s?:$|^\d+ tests? triggered`)
	// phpunitTitle matches a test, and leaves out the values that follow the name of a data set.
	phpunitTitle = regexp.MustCompile(`^\d+\) (\S+)::(\w+(?: with data set (?:#\d+|".*?"(?:$| \())|[#@].*? with data)?)`)
	phpunitPlace = regexp.MustCompile(`^\S+:\d+$`)
)

func (p *phpunitParser) Read(line string) {
	switch {
	case strings.HasPrefix(line, "PHPUnit ") && phpunitStart.MatchString(line):
		*p = phpunitParser{record: p.record}
		p.record.Run()
	case !p.record.IsRunning() || line == "":
	case scan.HasPrefix(line, "OK (", "Tests: "):
		p.endRun(line)
	case line == "No tests executed!":
		p.record.EndRun(testlog.Absent)
	case line == "--" || line == "FAILURES!" || line == "ERRORS!":
		p.details = nil
	case phpunitPlace.MatchString(line):
		p.details.Locate(line)
	default:
		p.readReport(line)
	}
}

func (p *phpunitParser) readReport(line string) {
	if section := phpunitSection.FindStringSubmatch(line); section != nil {
		p.inFailures = section[1] == "failure" || section[1] == "error"
		p.details = nil
		return
	}
	title := phpunitTitle.FindStringSubmatch(line)
	if title == nil || !p.inFailures {
		p.details.Add(line)
		return
	}
	p.failures++
	p.details = p.record.Fail(title[1], strings.TrimSuffix(strings.TrimSuffix(title[2], " ("), " with data"))
}

// endRun reads a line such as "Tests: 6, Assertions: 4, Errors: 1, Failures: 1, Skipped: 1."
func (p *phpunitParser) endRun(counts string) {
	if p.failures == 0 && scan.Contains(counts, "Errors:", "Failures:") {
		p.record.EndRun(testlog.Unknown) // Another printer has named them.
		return
	}
	p.record.EndRun(testlog.Inferred)
}

func (p *phpunitParser) End() {}

// selectPHPUnit takes a method with all its data sets, as versions spell those differently.
func selectPHPUnit(args []string, tests []state.Test) []string {
	names := toolchain.Each(tests, func(t state.Test) string {
		method := t.Name[:strings.IndexAny(t.Name+" ", " #@")]
		return strings.ReplaceAll(regexp.QuoteMeta(t.Suite+"::"+method), "/", `\/`)
	})
	return slices.Insert(args, 0, "--filter", `/^(`+strings.Join(names, "|")+`)\b/`)
}
