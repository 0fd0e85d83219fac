package explain

import (
	"context"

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
	return x, nil
}
