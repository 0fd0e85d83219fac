package render

import (
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// hunks says how far a culprit was narrowed.
func hunks(r *result.Result, x *result.Explanation) string {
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

// revert says what undoing a culprit does, if that is known.
func revert(r *result.Result, x *result.Explanation) string {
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

// Cure says what fix has found, without the patch.
func (s Style) Cure(cure *state.Cure) string {
	var f facts
	headline := Fact{Label: "Fix:", Text: cure.Message}
	switch {
	case cure.Patch == "":
		headline.Label = "No fix:"
	case cure.Passes:
		headline.Text += " The whole check passes."
	default:
		headline.Text += " The whole check still fails."
		f.quote("Breaks", text.List(cure.Breaks))
		f.quote("Left", text.List(cure.StillFailing))
	}
	p := &page{Style: s}
	p.block(Block{Fact: headline, Facts: f})
	return p.String()
}
