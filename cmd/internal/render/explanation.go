package render

import (
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// Hunks says in words how far a result's culprit was narrowed.
func Hunks(r *result.Result) string {
	x := r.Explanation
	part, runs := fmt.Sprintf("%s of %s", text.Number(x.Hunks), text.Number(x.Of)), text.Count(x.Runs, "run")
	switch {
	case x.Status == state.Unproven:
		return "none is to blame by itself: the parent, with and without them, did not behave as the search saw"
	case x.Status == state.Unfinished:
		return fmt.Sprintf("down to %s after %s, and not finished", part, runs)
	case x.Status == state.Partial:
		return fmt.Sprintf("down to %s after %s, the limit; fewer may do", part, runs)
	case x.Of == 0:
		return "none, as the commit changes no file"
	}
	effect := "the parent fail"
	if r.Strategy == result.StrategyMetric {
		effect = "at least half of the change"
	} else if r.FindFix {
		effect = "the parent pass"
	}
	if x.Hunks == 1 {
		return fmt.Sprintf("%s makes %s (%s)", part, effect, runs)
	}
	words := fmt.Sprintf("%s together make %s (%s)", part, effect, runs)
	if x.Supporting > 0 && x.Supporting < x.Hunks {
		words += fmt.Sprintf("; %d of them only for the check to work", x.Supporting)
	}
	return words
}

// Revert says in words what undoing a result's culprit does, if that is known.
func Revert(r *result.Result) string {
	x := r.Explanation
	end := text.Short(x.RevertOn) + " without it"
	cures, stays := "cures: "+end+" passes", "still bad: "+end+" fails, so there is a second cause"
	if r.Strategy == result.StrategyMetric {
		cures, stays = "cures: "+end+" loses at least half of the change", "still bad: "+end+" keeps most of the change, so there is a second cause"
	} else if r.FindFix {
		cures, stays = end+" fails again", end+" still passes, so there is a second fix"
	}
	words := map[state.Revert]string{
		state.Cures: cures, state.StillBad: stays, state.Untested: "untested: " + end + " gives no verdict",
		state.Conflicts: "conflicts with other changes in " + text.Short(x.RevertOn),
	}[x.Revert]
	if x.RevertWhy != "" {
		words += " (" + x.RevertWhy + ")"
	}
	return words
}

func (p *page) explanation() {
	x := p.r.Explanation
	if x == nil {
		return
	}
	p.field("Hunks", p.wrap(Hunks(p.r), labelWidth))
	if x.Revert != "" {
		p.field("Revert", p.wrap(Revert(p.r), labelWidth))
	}
	if x.Patch != "" {
		p.field("Patch", text.Line(x.PatchFile))
	}
}
