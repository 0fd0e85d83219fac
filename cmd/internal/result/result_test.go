package result

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/testrepo"
	"github.com/git-culprit/git-culprit/state"
)

// defaults returns the settings of a check that was given no option.
func defaults(t *testing.T, repo testrepo.Repo) state.Settings {
	t.Helper()
	sources, err := config.Load(t.Context(), repo.Git, config.Place{Root: repo.Git.Root})
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := sources.Resolve(config.Given{Command: []string{"make", "test"}}, false)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Settings
}

func TestACommandToPasteHasEveryOption(t *testing.T) {
	repo := testrepo.New(t, `commit a; commit b`)
	plain := defaults(t, repo)
	rerun := func(settings state.Settings) advice.Command {
		return description{session: repo.Session("a", "b", settings), settings: &settings}.rerun(true, "b", "a")
	}
	if got := rerun(plain).String(); got != "git culprit run a..b -- make test" {
		t.Errorf("with no option it is %s", got)
	}
	samples := map[config.Kind][]string{
		config.Switch: {"true", "false"}, config.Integer: {"7"}, config.Number: {"0.9"}, config.Duration: {"7s"},
		config.Text: {"bad", "7", "time"}, config.List: {"x"},
	}
	for _, o := range config.Options {
		if o.Group != config.Search || slices.Contains([]string{"check", "exec"}, o.Name) {
			continue
		}
		isKept := func(sample string) bool {
			c := config.Config{Settings: plain}
			config.Layer{{Option: o, Values: []string{sample}}}.Apply(&c)
			return len(rerun(c.Settings).Options) == 1
		}
		if !slices.ContainsFunc(samples[o.Kind], isKept) {
			t.Errorf("--%s is lost", o.Name)
		}
	}
}

func TestAWrongEndGetsAdviceAsData(t *testing.T) {
	repo := testrepo.New(t, `commit a; commit b`)
	s := repo.Session("a", "b", defaults(t, repo))
	s.Settings.FirstParent = true
	s.Standing = state.Standing{Status: state.Failed, Reason: string(bisect.GoodIsBad), Witness: repo.Hash("a")}
	s.Standing.Failure = &state.Failure{Run: "b.log", Tests: []string{"sum"}}
	s.Probes = []state.Probe{{Trial: state.Trial{Commit: repo.Hash("b")}, ExitCode: new(1), Output: "b.log", Evidence: &state.Evidence{}}}
	r, err := Describe(t.Context(), repo.Git, s)
	if err != nil || !strings.HasPrefix(r.Message, "The check fails on the good end a (") {
		t.Fatalf("got %+v: %v", r, err)
	}
	older := r.Hints[len(r.Hints)-1].Command
	if older.Verb != "run" || older.Session != "" || !slices.Contains(older.Options, advice.Switch("first-parent")) {
		t.Errorf("the search for an older bug is %s", older)
	}
}

func TestAFixHasItsEndsAndProofTheRightWayRound(t *testing.T) {
	repo := testrepo.New(t, `commit a; commit b`)
	a, b := repo.Hash("a"), repo.Hash("b")
	s := repo.Session("a", "b", defaults(t, repo))
	s.Settings.FindFix = true
	s.Probes = []state.Probe{{Trial: state.Trial{Commit: a}, ExitCode: new(1)}, {Trial: state.Trial{Commit: b}, ExitCode: new(0)}, {Trial: state.Trial{Commit: b}, Discarded: true}}
	s.Standing = state.Standing{Status: state.Found, Culprit: &state.Culprit{Commit: b, Parent: a}}
	r := Summary(repo.Git, s)
	proof := r.Culprit.Proof
	if r.Bad != a || r.Good[0] != b || proof.Culprit != (state.Rate{Runs: 1}) || proof.Parent != (state.Rate{Failures: 1, Runs: 1}) {
		t.Errorf("good %v, bad %s, proof %+v", r.Good, r.Bad, proof)
	}
}
