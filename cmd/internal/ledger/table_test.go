package ledger_test

import (
	"testing"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

var total = state.Test{Runner: "tap", Name: "total", Lines: []string{"AssertionError: the sum is wrong"}}

// ran returns a run with an exit code in which the test had a status.
func ran(code int, status failure.Status, lines ...string) state.Probe {
	e := &state.Evidence{Stopped: code != 0}
	if status == failure.Failed {
		e.Failed = []state.Test{{Runner: total.Runner, Name: total.Name, Lines: lines}}
	}
	suites := map[string]*state.Suite{"": {Tests: map[string]state.TestStatus{total.Name: status}}}
	e.Runs = []state.TestRun{{Runner: total.Runner, Suites: suites, Others: failure.Unknown}}
	return state.Probe{Trial: state.Trial{Commit: "asked"}, ExitCode: &code, Evidence: e}
}

func TestWhatARunMeans(t *testing.T) {
	unbuilt := ran(2, failure.NotReached)
	unbuilt.Evidence.Unbuilt = true
	skipped := ran(125, failure.Unknown)
	skipped.Cause = state.Asked
	alone := ran(1, failure.Failed, total.Lines...)
	alone.Only = &state.Selection{ID: "alone"}
	whole := ran(1, failure.Failed, total.Lines...)

	// Each of these is a column of the table.
	columns := []struct {
		name     string
		question state.Question
		before   *state.Probe
	}{
		{name: "as it is"},
		{name: "others pass", question: state.Question{Others: state.OthersPass}},
		{name: "others fail", question: state.Question{Others: state.OthersFail, SameKind: true}},
		{name: "absent passes", question: state.Question{AbsentPasses: true}},
		{name: "seen only", question: state.Question{SeenOnly: true, SameKind: true}},
		{name: "it fails alone there", question: state.Question{Others: state.OthersPass, SameKind: true}, before: &alone},
		{name: "it failed there before", question: state.Question{Others: state.OthersPass}, before: &whole},
	}
	const good, bad, skip = bisect.Good, bisect.Bad, bisect.Skip
	for _, row := range []struct {
		name     string
		run      state.Probe
		sighting ledger.Sighting
		verdicts []bisect.Verdict
	}{
		{"the test fails", whole, ledger.Shows, []bisect.Verdict{bad, bad, bad, bad, bad, bad, bad}},
		{"it fails otherwise", ran(1, failure.Failed, "KeyError: no such column"), ledger.Shows, []bisect.Verdict{bad, bad, bad, bad, skip, bad, bad}},
		{"it is forgiven", ran(0, failure.Failed), ledger.Clear, []bisect.Verdict{good, good, good, good, good, good, good}},
		{"it is listed as passed", ran(1, failure.Passed), ledger.Clear, []bisect.Verdict{good, good, good, good, good, good, good}},
		{"the check succeeds", ran(0, failure.Inferred), ledger.Clear, []bisect.Verdict{good, good, good, good, good, good, good}},
		{"only others fail", ran(1, failure.Inferred), ledger.Inferred, []bisect.Verdict{good, good, good, good, skip, skip, good}},
		{"it is absent", ran(0, failure.Absent), ledger.Absent, []bisect.Verdict{skip, good, skip, good, skip, skip, skip}},
		{"it has no turn", ran(1, failure.NotReached), ledger.NoTurn, []bisect.Verdict{skip, good, skip, skip, skip, skip, skip}},
		{"nothing builds", unbuilt, ledger.Untestable, []bisect.Verdict{skip, skip, skip, skip, skip, skip, skip}},
		{"the check asks for a skip", skipped, ledger.Untestable, []bisect.Verdict{skip, skip, skip, skip, skip, skip, skip}},
	} {
		for i, column := range columns {
			end := ran(1, failure.Failed, total.Lines...)
			end.Commit = "end"
			end.Output = "end.log"
			s := &state.Session{Probes: []state.Probe{end}}
			if column.before != nil {
				s.Probes = append(s.Probes, *column.before)
			}
			s.Probes = append(s.Probes, row.run)
			question := column.question
			question.Failures = []string{end.Output}
			question.Tests = []state.Test{total}

			got, _ := ledger.Ask(s, ledger.Asking(s, &question)).Last()
			if got.Verdict != row.verdicts[i] || i == 0 && got.Sighting != row.sighting {
				t.Errorf("%s, %s: got %s for sighting %d, want %s", row.name, column.name, got.Verdict, got.Sighting, row.verdicts[i])
			}
		}
	}
}
