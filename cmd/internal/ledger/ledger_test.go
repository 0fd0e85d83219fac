package ledger

import (
	"slices"
	"testing"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

func exited(code int) worktree.Result {
	return worktree.Result{Outcome: worktree.Exited, ExitCode: code}
}

func TestHowARunEndedDecidesItsVerdict(t *testing.T) {
	hung := worktree.Result{Outcome: worktree.TimedOut}
	matched := worktree.Result{Outcome: worktree.Exited, ExitCode: 127, Matched: true}
	measured := worktree.Result{Outcome: worktree.Exited, Captured: "1,200"}
	for name, c := range map[string]struct {
		settings state.Settings
		result   worktree.Result
		question Question
		want     bisect.Verdict
	}{
		"pass":              {state.Settings{}, exited(0), Plain, bisect.Good},
		"crash":             {state.Settings{}, exited(139), Plain, bisect.Bad},
		"asked to skip":     {state.Settings{}, exited(125), CannotStart{Of: Plain}, bisect.Skip},
		"missing":           {state.Settings{}, exited(127), Plain, bisect.Skip},
		"missing is bug":    {state.Settings{}, exited(127), CannotStart{Of: Plain}, bisect.Bad},
		"hang":              {state.Settings{}, hung, Plain, bisect.Skip},
		"hang is bug":       {state.Settings{OnTimeout: "bad"}, hung, Plain, bisect.Bad},
		"other hang":        {state.Settings{OnTimeout: "bad", BadIf: "x"}, hung, Plain, bisect.Skip},
		"no match":          {state.Settings{BadIf: "x"}, exited(1), Plain, bisect.Skip},
		"no match, failed":  {state.Settings{BadIf: "x"}, exited(1), Passes{}, bisect.Bad},
		"match":             {state.Settings{BadIf: "x"}, matched, Plain, bisect.Bad},
		"measured":          {state.Settings{Metric: "(.*)"}, measured, Plain, bisect.Good},
		"no number":         {state.Settings{Metric: "(.*)"}, exited(0), Plain, bisect.Skip},
		"not a number":      {state.Settings{Metric: "(.*)"}, worktree.Result{Outcome: worktree.Exited, Captured: "NaN"}, Plain, bisect.Skip},
		"infinite":          {state.Settings{Metric: "(.*)"}, worktree.Result{Outcome: worktree.Exited, Captured: "-Inf"}, Plain, bisect.Skip},
		"failed to measure": {state.Settings{Metric: "time"}, exited(1), Plain, bisect.Skip},
		"unbuilt":           {state.Settings{}, worktree.Result{Outcome: worktree.BuildFailed, ExitCode: 2}, Plain, bisect.Skip},
	} {
		facts := Facts(&c.settings, c.result)
		if got := c.question.Answer(&facts).Verdict; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// sessionOf makes a session with one run for each exit code, on commits a, b, c and so on.
func sessionOf(codes ...int) *state.Session {
	s := &state.Session{Settings: state.Settings{Exec: "check", Jobs: 3, Confirm: 1}}
	for i, code := range codes {
		facts := Facts(&s.Settings, exited(code))
		facts.Commit = string(rune('a' + i))
		facts.Purpose = string(bisect.Search)
		Add(s, facts)
	}
	return s
}

func commits(runs Runs) (list string) {
	for _, r := range runs {
		list += r.Commit
	}
	return list
}

func TestWhichRunsCount(t *testing.T) {
	s := sessionOf(0, 1, 1, 1, 125)
	s.Probes[1].Discarded = true
	s.Probes[2].Explains = "c"
	s.Probes[3].Elsewhere = state.InCache
	AddByHand(s, "x", "", bisect.Skip, 1)
	AddByHand(s, "y", "", bisect.Skip, 1)
	AddByHand(s, "y", "", bisect.Good, 2)

	runs := Read(s)
	if got := commits(runs.Counting()) + " " + commits(runs.ForSearch()); got != "ae adex" {
		t.Errorf("the runs that count, and those to observe, are %q", got)
	}
	if got := runs.Counting().Rate(); got != (state.Rate{Runs: 1}) {
		t.Errorf("the rate is %+v", got)
	}
	Remove(s, runs.LastGiven())
	if got := commits(Read(s).LastGiven()); got != "xy" {
		t.Errorf("the last command gave %q", got)
	}
}

func TestAWorktreesLastVerdictFollowsTheQuestion(t *testing.T) {
	s := sessionOf(0, 1, 125)
	s.Probes[1].Cause = state.OtherFailure
	if got := Ask(s, Plain)[2].After; got != bisect.Good {
		t.Errorf("a skip changed the last verdict to %s", got)
	}
	if got := Ask(s, Passes{}).LastIn(0, ""); got != bisect.Bad {
		t.Errorf("the last verdict is %s", got)
	}
}

func TestAdjustmentsLeaveWhatWasAsked(t *testing.T) {
	s := sessionOf(0, 1)
	s.Settings.Launchers = []string{"one", "two"}
	s.Probes[1].Alone = true
	s.Probes[1].Slot = 1
	Adjust(s, bisect.Plan{Remedy: bisect.RunAlone, SoundSlot: 2})

	got := InForce(s)
	if got.Jobs != 1 || got.Confirm != confirmAfterRemedy || !slices.Equal(got.Launchers, []string{"two", "one"}) {
		t.Errorf("in force: %+v", got)
	}
	if s.Settings.Jobs != 3 || s.Settings.Launchers[0] != "one" || commits(Read(s).Counting()) != "b" {
		t.Errorf("asked: %+v, with the runs %s", s.Settings, commits(Read(s).Counting()))
	}
	if Lift(s, "fresh"); InForce(s).Jobs != 1 {
		t.Error("another option lifted the adjustment")
	}
	if Lift(s, "jobs"); InForce(s).Jobs != 3 {
		t.Error("the adjustment was not lifted")
	}
}

func TestANewTimeoutVoidsOnlyWhatItCouldChange(t *testing.T) {
	for flaky, want := range map[bool]int{false: 1, true: 2} {
		s := sessionOf(0, 1)
		s.Probes[1].Seconds = 5
		s.Settings.Timeout = time.Second
		s.Settings.Flaky = flaky
		if got := Void(s, config.VoidsTimeouts, false); got != want {
			t.Errorf("flaky %v: %d runs were set aside, want %d", flaky, got, want)
		}
	}
}
