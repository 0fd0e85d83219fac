package suspects

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A change is one commit of a test's history. A file that starts with a dash is deleted,
// and what follows an equals sign is written into it.
type change struct{ message, file string }

type project struct {
	dir string
	// hashes[0] is the good end.
	hashes []string
}

func run(t *testing.T, dir, input string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return string(out)
}

// newProject has 40 commits that each change one of eight modules, but for the given ones.
func newProject(t *testing.T, special map[int]change) project {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	var stream strings.Builder
	for n := range 41 {
		c, ok := special[n]
		if !ok {
			c = change{fmt.Sprint("Tidy up, step ", n), fmt.Sprintf("m%d/code.py", n%8)}
		}
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\n", 1_700_000_000+n)
		fmt.Fprintf(&stream, "data %d\n%s\n", len(c.message), c.message)
		if file, deleted := strings.CutPrefix(c.file, "-"); deleted {
			fmt.Fprintf(&stream, "D %s\n", file)
		} else if file != "" {
			file, content, _ := strings.Cut(file, "=")
			fmt.Fprintf(&stream, "M 644 inline %s\ndata <<END\n%s%d\nEND\n", file, content, n)
		}
	}
	p := project{dir: t.TempDir()}
	run(t, p.dir, "", "init", "-q", "-b", "main")
	run(t, p.dir, stream.String(), "fast-import", "--quiet")
	p.hashes = strings.Fields(run(t, p.dir, "", "rev-list", "--reverse", "main"))
	return p
}

func (p project) guess(t *testing.T, clues Clues) state.Guess {
	t.Helper()
	repo, err := git.Open(t.Context(), p.dir)
	if err != nil {
		t.Fatal(err)
	}
	count := len(p.hashes) - 1
	scope := Scope{Range: git.Range{Tips: p.hashes[count:], Hidden: p.hashes[:1]}, Count: count}
	guess, err := Guess(t.Context(), repo, scope, clues)
	if err != nil {
		t.Fatal(err)
	}
	wantAQuarterUniform(t, count, guess.Suspects)
	return guess
}

func wantAQuarterUniform(t *testing.T, count int, suspects []state.Suspect) {
	t.Helper()
	total := float64(count)
	for _, s := range suspects {
		total += s.Weight - 1
	}
	if uniform := float64(count) / total; uniform < 0.2499 {
		t.Errorf("only %.3f of the weight is uniform", uniform)
	}
}

func failing(test string, lines ...string) Clues {
	return Clues{Failures: []Failure{{Test: test, Lines: lines}}}
}

// numbers gives the suspects' places in the history.
func (p project) numbers(suspects []state.Suspect) []int {
	var numbers []int
	for _, s := range suspects {
		numbers = append(numbers, slices.Index(p.hashes, s.Commit))
	}
	return numbers
}

func TestTheLikeliestSuspect(t *testing.T) {
	p := newProject(t, map[int]change{
		5:  {"Describe how dates are parsed", "docs/dates.md"},
		11: {"Speed up parse_date", "m1/code.py"},
		17: {"Rework", "net/socket.py"},
		19: {"", "vendor/other/socket.py"},
		23: {"Größe berechnen", ":odd \x01name"},
		29: {"Nothing", ""},
	})
	for name, tc := range map[string]struct {
		clues  Clues
		want   int
		reason string
	}{
		"a test's name": {failing("TestParseDate"), 11, "shares words with the failure: "},
		"a message":     {failing("", "cannot parse the dates"), 11, "parse"},
		"other letters": {failing("", "GRÖßE stimmt nicht"), 23, "GRÖßE"},
		"a stack trace": {
			failing("", `File "/home/rework/.git/culprit/wt/0/net/socket.py", line 3`),
			17, "changes net/socket.py, which the failure names",
		},
		"a trace on Windows": {failing("", `at C:\src\net\socket.py:3`), 17, "changes net/socket.py"},
		"a file read":        {Clues{Read: []string{":odd \x01name"}}, 23, "which the check read"},
	} {
		got := p.guess(t, tc.clues).Suspects
		if len(got) == 0 || got[0].Commit != p.hashes[tc.want] {
			t.Errorf("%s: suspects are %v, want %d first", name, p.numbers(got), tc.want)
		} else if !strings.Contains(strings.Join(got[0].Reasons, "; "), tc.reason) {
			t.Errorf("%s: reasons are %q, want %q", name, got[0].Reasons, tc.reason)
		}
	}
}

func TestEachFailingTestHasItsSuspect(t *testing.T) {
	p := newProject(t, map[int]change{
		11: {"Speed up parse_date for leap years", "m1/code.py"},
		30: {"Round half up", "m2/code.py"},
	})
	got := p.guess(t, Clues{Failures: []Failure{{Test: "TestParseDateInLeapYears"}, {Test: "TestRounding"}}}).Suspects
	if first := p.numbers(got[:2]); !slices.Equal(first, []int{11, 30}) || got[1].Weight < got[0].Weight/2 {
		t.Errorf("suspects are %v, weighing %v and %v, want 11 and 30 alike", first, got[0].Weight, got[1].Weight)
	}
}

func TestOverwrittenLinesOfANamedFileCountForLess(t *testing.T) {
	p := newProject(t, map[int]change{
		10: {"Rework", "a/dates.py=first "},
		20: {"Rework", "a/dates.py=second "},
	})
	clues := failing("", `File "a/dates.py", line 1, in parse`)
	quick := p.guess(t, clues).Suspects
	clues.Seconds = blameSeconds
	slow := p.guess(t, clues).Suspects
	if quick[0].Weight != quick[1].Weight || slow[0].Commit != p.hashes[20] || slow[0].Weight <= slow[1].Weight {
		t.Errorf("without blame %+v, and with it %+v", quick[:2], slow[:2])
	}
}

func TestCluesThatTellNothingGiveNoSuspects(t *testing.T) {
	p := newProject(t, map[int]change{7: {"Fix the failing test: expected 7", "README.md"}})
	var all []string
	for i := range 8 {
		all = append(all, fmt.Sprintf("m%d/code.py", i))
	}
	for name, clues := range map[string]Clues{
		"none":                 {},
		"unknown words":        failing("TestZebra", "giraffe is too tall"),
		"words of any failure": failing("", "FAILED: test expected 7, got 12"),
		"words of any commit":  failing("", "tidy step"),
		"all files":            {Read: all},
		"unchanged files":      {Read: []string{"check.sh"}},
	} {
		if guess := p.guess(t, clues); len(guess.Suspects)+len(guess.From) > 0 {
			t.Errorf("%s: got %+v", name, guess)
		}
	}
}

func TestFilesReadWeighTheirCommitsAlike(t *testing.T) {
	p := newProject(t, map[int]change{0: {"Begin", "m3/helper.py"}, 30: {"Drop it", "-m3/helper.py"}})
	got := p.guess(t, Clues{Read: []string{"m3/code.py"}}).Suspects
	if diff := cmp.Diff([]int{35, 30, 27, 19, 11, 3}, p.numbers(got)); diff != "" {
		t.Fatal(diff)
	}
	if got[0].Weight != 21 || got[5].Weight != 21 {
		t.Errorf("weights run from %v to %v, want 21", got[0].Weight, got[5].Weight)
	}
}

func TestARevertedCommitIsNoSuspect(t *testing.T) {
	p := newProject(t, map[int]change{11: {"Speed up parse_date", "m1/code.py"}, 21: {"Parse less", "m2/code.py"}})
	run(t, p.dir, "", "-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty",
		"-m", "Undo", "-m", "This reverts commit "+p.hashes[11]+".")
	p.hashes = strings.Fields(run(t, p.dir, "", "rev-list", "--reverse", "main"))
	got := p.numbers(p.guess(t, failing("TestParseDate")).Suspects)
	if len(got) == 0 || got[0] != 21 || slices.Contains(got, 11) {
		t.Errorf("suspects are %v, want 21 first and no 11", got)
	}
}

func TestEarlierSessions(t *testing.T) {
	p := newProject(t, nil)
	gone := Earlier{Session: "gone", Culprits: []string{strings.Repeat("1", len(p.hashes[0]))}}
	before := Earlier{Session: "before", Culprits: []string{p.hashes[0]}}
	found := Earlier{Session: "found", Culprits: []string{p.hashes[9]}}
	paused := Earlier{Session: "paused", Bad: p.hashes[24], Good: []string{p.hashes[20]}}
	for name, tc := range map[string]struct {
		earlier []Earlier
		want    []int
	}{
		"a culprit":         {[]Earlier{found, paused}, []int{9}},
		"a paused search":   {[]Earlier{paused, found}, []int{24, 23, 22, 21}},
		"a pass alone":      {[]Earlier{{Session: "passed", Good: p.hashes[38:39]}}, []int{40, 39}},
		"outside the range": {[]Earlier{gone, before}, nil},
		"behind those":      {[]Earlier{gone, before, found}, []int{9}},
	} {
		if got := p.numbers(p.guess(t, Clues{Earlier: tc.earlier}).Suspects); !slices.Equal(got, tc.want) {
			t.Errorf("%s: suspects are %v, want %v", name, got, tc.want)
		}
	}
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	origin := newProject(t, map[int]change{11: {"Speed up parse_date", "m1/code.py"}})
	run(t, origin.dir, "", "config", "uploadpack.allowFilter", "true")
	for _, filter := range []string{"blob:none", "tree:0"} {
		p := project{dir: t.TempDir(), hashes: origin.hashes}
		url := "file://" + filepath.ToSlash(origin.dir)
		run(t, p.dir, "", "clone", "-q", "--no-checkout", "--filter="+filter, url, ".")
		before := run(t, p.dir, "", "count-objects", "-v")
		if got := p.numbers(p.guess(t, failing("TestParseDate")).Suspects); len(got) == 0 || got[0] != 11 {
			t.Errorf("%s: suspects are %v, want 11 first", filter, got)
		}
		if after := run(t, p.dir, "", "count-objects", "-v"); after != before {
			t.Errorf("%s: objects were fetched:\n%s", filter, after)
		}
	}
}

func TestTheUsersHintsComeFirst(t *testing.T) {
	guessed := []state.Suspect{{Commit: "guessed", Weight: 200}, {Commit: "both", Weight: 100}}
	got := Rank(100, guessed, Hints{Named: []string{"named"}, Touching: []string{"touching", "both"}})
	wantAQuarterUniform(t, 100, got)
	var order []string
	for _, s := range got {
		order = append(order, s.Commit)
	}
	if diff := cmp.Diff([]string{"named", "both", "guessed", "touching"}, order); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyWhatIsWorthItIsRanked(t *testing.T) {
	for _, tc := range []struct {
		count   int
		seconds float64
		want    int
	}{{1000, 0, 2000}, {40_000, 0, 0}, {40_000, 10, 22_000}, {400_000, 600, 50_000}, {1_000_000, 600, 0}} {
		scope := Scope{Range: git.Range{Hidden: []string{"good"}}, Count: tc.count}
		if got := worthRanking(scope, tc.seconds); got != tc.want {
			t.Errorf("%d commits and a check of %v s: %d are ranked, want %d", tc.count, tc.seconds, got, tc.want)
		}
	}
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"TestParseURLs":        "pars url parseurl",
		"parse_url, parsing":   "pars url parseurl pars",
		"HTTPServer --dry-run": "http server httpserver dry run dryrun",
		"got 12, want 3.5":     "",
	} {
		var terms []string
		eachWord(text, func(term, _ string) { terms = append(terms, term) })
		if got := strings.Join(terms, " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
