package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
)

const sample = `timeout = 30
check = "unit"
abort-on = [3, "130-131"]

[checks.unit]
exec = """
make
./test"""
on-timeout = "bad"
copy = [".env", "a,b"]
`

func resolveFile(t *testing.T, content string) (*Resolved, error) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, ".culprit.toml")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	s := &Sources{at: Place{Root: dir}, checks: map[string]Layer{}}
	if err := s.addTOML(path, true); err != nil {
		return nil, err
	}
	return s.Resolve(Given{}, true)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	var want Config
	want.Timeout, want.Check, want.AbortOn = 30*time.Second, "unit", []int{3, 130, 131}
	want.TimeoutGiven = true
	want.Exec, want.OnTimeout, want.Copy = "make\n./test", "bad", []string{".env", "a,b"}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"clean":  sample,
		"BOM":    "\ufeff" + sample,
		"CRLF":   strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16": string(wide),
		"case":   strings.NewReplacer("on-timeout", "onTimeout", "timeout", "TIMEOUT", "checks.unit", "Checks.Unit", "abort-on", "abort_on", `"bad"`, `"Bad"`).Replace(sample),
	} {
		r, err := resolveFile(t, content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(want, r.Config); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"timout = 3":                   `unknown key "timout" did you mean "timeout"?`,
		"jobs = 2\nJobs = 3":           `key "Jobs" is set twice`,
		"jobs = -1":                    `jobs: bad value "-1"`,
		"jobs = 1.5":                   `jobs: bad value "1.5"`,
		`exec = ["make", "test"]`:      "want one value, not a list",
		`copy = ["../secret"]`:         "outside the checkout",
		"[unit]\nexec = 'x'":           `unknown table in "unit"`,
		"[check.unit]\nexec = 'x'":     "the only tables are [checks.<name>]",
		"[checks]\nunit = 'make'":      "write [checks.<name>]",
		"[[checks]]\nexec = 'x'":       `key "checks"`,
		"[checks.a]\ncheck = 'a'":      "a check cannot name another",
		"timeout = 5m":                 "line 1",
		strings.Repeat("#", 1<<20+100): "larger than the limit of 1 MiB",
	} {
		_, err := resolveFile(t, content)
		if err == nil || !strings.Contains(err.Error(), ".culprit.toml") || !strings.Contains(err.Error()+" "+strings.Join(advice.Lines(advice.Of(err)), " "), want) {
			t.Errorf("%.40q: got %v %q, want the file's name and %q", content, err, advice.Of(err), want)
		}
	}
}

func FuzzTOML(f *testing.F) {
	f.Add(sample)
	f.Add("checks = {a = {exec = 'x', copy = [{b = 1}]}}\nchecks.'' = 1")
	f.Fuzz(func(t *testing.T, content string) {
		if r, err := resolveFile(t, content); err == nil && (len(r.Launchers) > 0 || r.WorkerPath != "" || r.Jobs > maxJobs || r.Timeout < 0) {
			t.Errorf("accepted %+v", r.Config)
		}
	})
}
