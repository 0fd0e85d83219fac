package cbuild

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// automake is the harness behind `make check`. For each test it writes the result to a .trs
// file, and the output to a .log file beside that.
var automake = toolchain.Runner{
	Name:         "automake",
	Report:       &toolchain.Report{Suffix: ".trs", Read: readAutomake},
	Select:       &toolchain.Select{Find: findMakeCheck, Args: selectAutomake},
	RunsPrograms: true,
}

var automakeStatuses = map[string]testlog.Status{
	"PASS": testlog.Passed, "FAIL": testlog.Failed, "XPASS": testlog.Failed, "ERROR": testlog.Failed,
	"SKIP": testlog.Absent, "XFAIL": testlog.Absent,
}

func readAutomake(file toolchain.ReportFile, record *testlog.Recorder) error {
	var status testlog.Status
	err := scan.Lines(file, func(line string) {
		if result, found := strings.CutPrefix(line, ":global-test-result: "); found {
			status = automakeStatuses[result]
		}
	})
	stem := strings.TrimSuffix(file.Path, ".trs")
	if status == "" || err != nil {
		return err
	}
	if status != testlog.Failed {
		record.Note("", automakeName(stem), status)
		return nil
	}
	output := record.Fail("", automakeName(stem))
	log, err := os.Open(stem + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	return scan.Lines(log, func(line string) {
		if !strings.Contains(line, " (exit status: ") {
			record.AddOutput(output, file.Clean(line))
		}
	})
}

// automakeName returns a test's path from its Makefile, beside which all logs are summed up.
func automakeName(stem string) string {
	for dir := filepath.Dir(stem); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if files.Exists(filepath.Join(dir, "test-suite.log")) {
			return filepath.ToSlash(stem[len(dir)+1:])
		}
	}
	return filepath.Base(stem)
}

func findMakeCheck(args []string) int {
	if shell.IsMake(shell.Call{Words: args}) && slices.Contains(args, "check") {
		return 1
	}
	return 0
}

// selectAutomake takes only plain names, as make hands them to a shell.
func selectAutomake(args []string, tests []state.Test) []string {
	logs := toolchain.Each(tests, func(t state.Test) string { return t.Name + ".log" })
	if !toolchain.ArePlain(logs...) {
		return nil
	}
	return append(args, "TEST_LOGS="+strings.Join(logs, " "))
}
