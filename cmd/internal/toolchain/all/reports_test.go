package all

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

const rspecReport = `{"examples":[
{"full_description":"sum adds","status":"failed","file_path":"./a_spec.rb","exception":{"class":"RSpec::Unmet","message":"café"}},
{"full_description":"sum is kind","status":"passed","file_path":"./a_spec.rb"}
]}`

// readReport has a runner read its report, beside which lies the log of a test named "sum adds".
func readReport(t *testing.T, runner, report, output string) ([]state.Test, []state.TestRun, error) {
	t.Helper()
	stem := filepath.Join(t.TempDir(), "sum adds")
	if err := os.WriteFile(stem+".log", []byte(output), 0o666); err != nil {
		t.Fatal(err)
	}
	log := &testlog.Log{Tells: func(string) bool { return false }}
	file := toolchain.ReportFile{Reader: strings.NewReader(report), Path: stem + ".trs", Clean: strings.TrimSpace}
	err := Runner(runner).Report.Read(file, log.Recorder(runner))
	failed, runs := log.Results()
	return failed, runs, err
}

func TestReportsReadAlikeHoweverSaved(t *testing.T) {
	forms := map[string]func(string) string{
		"BOM":  func(s string) string { return "\ufeff" + s },
		"CRLF": strings.NewReplacer("\n", "\r\n").Replace,
		"CR":   strings.NewReplacer("\n", "\r").Replace,
		"UTF-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		},
	}
	reports := map[string]string{"rspec": rspecReport, "automake": ":global-test-result: FAIL\n:recheck: yes\n"}
	for runner, report := range reports {
		for name, saved := range forms {
			failed, _, err := readReport(t, runner, saved(report), saved("café\nFAIL a (exit status: 1)\n"))
			if err != nil || len(failed) != 1 || failed[0].Name != "sum adds" || !cmp.Equal(failed[0].Lines, []string{"café"}) {
				t.Errorf("%s with %s: got %+v, %v", runner, name, failed, err)
			}
		}
	}
}

func TestAReportThatIsCutOffIsNoWholeRun(t *testing.T) {
	for size := range strings.LastIndex(rspecReport, "]") {
		_, runs, err := readReport(t, "rspec", rspecReport[:size], "")
		if err == nil || len(runs) > 0 && runs[0].Others != testlog.NotReached {
			t.Errorf("after %d bytes: got %+v, %v", size, runs, err)
		}
	}
}
