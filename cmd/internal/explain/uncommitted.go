package explain

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
)

// NewForEdit takes the user's uncommitted changes apart, which lead from one commit to
// another. The first has the files of the bad end, once Alter has been applied.
func NewForEdit(ctx context.Context, c Config, from, to string) (*Explainer, error) {
	x := newExplainer(c)
	if searched := c.Session.Standing.Question; searched != nil {
		// The failing test may be one of the changes.
		x.start.Question = new(*searched)
		x.start.Question.AbsentPasses = true
	}
	x.start.Culprit = to
	x.start.Parent = c.Session.New.Commit
	x.start.Tip = x.start.Parent
	x.from = from
	x.outermost.Commit = x.start.Parent
	if err := x.readDiff(ctx); err != nil {
		return nil, err
	}
	// With no commit to revert, the tip is the bad end as it is.
	base := bisect.Target{Commit: x.number(x.start.Parent)}
	opt := bisect.ExplainOptions{Options: c.Options, Base: base, Files: x.diff.Files(), Ties: x.diff.Ties()}
	opt.New = base.Commit
	x.strategy = bisect.NewExplanation(opt)
	x.untracked = x.diff.In(c.Session.Work.Untracked)
	if !c.Session.Settings.ConfirmGiven || opt.Confirm >= repeatsToShow {
		opt.Confirm = max(opt.Confirm, repeatsToShow)
		x.longProof = bisect.NewExplanation(opt)
	}
	return x, nil
}

// repeatsToShow is how often the proof is repeated before an untracked file's content is
// shown. A check that fails half the time gets through one time in 4 to the power of this.
const repeatsToShow = 4

// blamesUntracked reports that the last plan has found an untracked file guilty.
func (x *Explainer) blamesUntracked() bool {
	c := x.last.Conclusion
	return c != nil && c.Ending == bisect.Found && slices.ContainsFunc(c.Explanation.Hunks, func(hunk int) bool {
		return slices.Contains(x.untracked, hunk) && !slices.Contains(c.Explanation.Props, hunk)
	})
}

// toShow splits the hunks that are left into those whose content may be shown, and the
// untracked files that are not proven guilty. Those may hold secrets.
func (x *Explainer) toShow(c *bisect.Conclusion) (shown, withheld []int) {
	for _, hunk := range c.Explanation.Hunks {
		isProven := c.Ending == bisect.Found && x.longProof != nil && !slices.Contains(c.Explanation.Props, hunk)
		if isProven || !slices.Contains(x.untracked, hunk) {
			shown = append(shown, hunk)
		} else {
			withheld = append(withheld, hunk)
		}
	}
	return shown, withheld
}
