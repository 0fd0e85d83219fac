package tactic

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// giveUp ends a search for a pass that older commits do not promise. But the failure may have been mended
// and broken again, above all that were tried. So each stretch from the new end to the oldest
// failure is tried first, and each reaches twice as deep as the one before.
func giveUp(l *lab.Lab, c Case, witness string) (Finding, error) {
	oldest, _ := c.oldestFailure(l)
	line := c.Commits.History().Graph.FirstParents(c.Commits.Options().New)
	for depth := 1; depth < len(line) && line[depth] > c.number(oldest.Commit); depth *= 2 {
		stretch := line[depth:min(2*depth, len(line))]
		if !c.runs(l).Any(func(r ledger.Run) bool { return slices.Contains(stretch, c.number(r.Commit)) }) {
			return Finding{}, l.Want(c.Commits.At(c.hash(line[depth])), bisect.Probe{Purpose: bisect.Search})
		}
	}
	return ruled(l, c, bisect.NoGoodCommit, witness), nil
}
