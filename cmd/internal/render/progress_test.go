package render

import (
	"io"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

func TestLiveLineHasThePhaseAndCountsTheProof(t *testing.T) {
	p := NewProgress(io.Discard, Style{}, true, false)
	r := &result.Result{Status: state.Open, Strategy: result.StrategyExact, Candidates: 8, Settings: state.Settings{Confirm: 1}}
	p.Began(r)
	p.Learned(r)
	p.Probed(result.Probe{Purpose: "search", Seconds: 10}, 4)
	p.now = schedule.Progress{Remaining: 4, Slots: []schedule.SlotProgress{{Commit: "abcdef012"}}}
	p.Entered(0, worktree.Building)
	// Two probes find it, and five prove it.
	if got, want := p.live()[0], "about 1m10s with the proof   abcdef0 build "; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}
