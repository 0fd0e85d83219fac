package tactic

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// hasUnclearBranch reports that the culprit is a merge with a parent that was taken for good
// although it fails. The failure may well have come with that parent.
func hasUnclearBranch(l *lab.Lab, found Finding) bool {
	c, merge := found.Case, found.Plan.Conclusion.Culprit
	parents := c.Commits.History().Graph.Parents(merge.Commit)
	if len(parents) < 2 || merge.Onto != bisect.None || c.isFlaky() || c.settings().FindFix || c.Question.ByOutput {
		return false
	}
	return slices.ContainsFunc(parents, func(parent bisect.Commit) bool {
		question := c.Question
		if len(question.Tests) == 0 {
			question = nil // With no names, only a check that succeeds is clear beyond doubt.
		}
		runs := l.RunsAt(c.Commits, bisect.Target{Commit: parent}, question)
		return runs.Any(ledger.Run.Decided) && !runs.Any(saw(ledger.Clear))
	})
}
