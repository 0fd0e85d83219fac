package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// maxParts is how many parts of one commit are tried.
const maxParts = 16

// inPart is for a check that passes nowhere, as it needs something that came along with the bug.
//
// Say that commit 20 gave a function one more argument, and broke it. The user's test passes that
// argument, so it fails from 20 on, and 19 cannot even run it. But 19 passes with all of 20 except a few lines.
// Those are the cause, so 20 is the culprit, and 19 is tried in that way for the proof.
func inPart(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	isAllowed := c.looksBack() && c.Question != nil && !c.isFlaky() && !c.settings().NoRepair
	isWanted := isAllowed && !c.isSideline && !slices.ContainsFunc(c.Commits.Edits(state.RepairEdit), changesProduct)
	if err != nil || !isWanted || found.Is(bisect.Found) || c.hasPassed(l) || found.Case.hasPassed(l) {
		return found, err
	}
	c = c.in(found.Case.Commits) // Its tests may have been fitted to reach further back.
	for _, edge := range edgesOf(l, c) {
		cured, err := withPassingPart(ctx, l, c, edge)
		if err != nil {
			return Finding{}, err
		}
		if cured != nil {
			return next(ctx, *cured)
		}
	}
	return found, nil
}

// edgesOf returns failing runs on the commits where the check begins to fail as it does today, and to fail at all.
func edgesOf(l *lab.Lab, c Case) (edges ledger.Runs) {
	for _, asked := range []Case{c.asking(sameKind), c} {
		oldest, hasFailed := asked.oldestFailure(l)
		if !hasFailed || oldest.Facts.Evidence == nil || oldest.Facts.Onto != "" || len(edges.On(oldest.Commit)) > 0 {
			continue
		}
		parents := c.Commits.History().Graph.Parents(c.number(oldest.Commit))
		if len(parents) == 1 && asked.runs(l).On(c.hash(parents[0])).OnlySkips() {
			edges = append(edges, oldest)
		}
	}
	return edges
}

// withPassingPart returns the case in which the parent of a run's commit has a part of it, and passes. It
// returns nil if no such part is found.
//
// It leaves out half of the change at a time. If the failure stays as it was, the cause is in the other half. If
// it does not, the check needs some of that half too, which is then halved again.
func withPassingPart(ctx context.Context, l *lab.Lab, c Case, edge ledger.Run) (*Case, error) {
	pieces, err := c.Source.Pieces(ctx, edge.Commit)
	if err != nil {
		return nil, fmt.Errorf("take %s apart: %w", text.Short(edge.Commit), err)
	}
	parent := c.Commits.History().Graph.Parents(c.number(edge.Commit))[0]
	asOnEdge := c.aboutRun(edge).about(edge.Failing(c.namedTests())...).asking(sameWords)
	waiting := halvesOf(pieces)
	for tried := range maxParts {
		if tried == len(waiting) {
			break
		}
		l.Note(fmt.Sprintf("No commit passes the check, which may need something that came with %s. "+
			"Trying parts of that commit; --no-repair turns that off.", text.Short(edge.Commit)))
		part := c.in(c.Commits.WithOn(edits.AllBut(edge.Commit, waiting[tried]), []bisect.Commit{parent}).Above(c.hash(parent)))
		run, err := part.try(l, c.hash(parent), bisect.Search)
		switch {
		case err != nil:
			return nil, err
		case isPass(run):
			return &part, nil
		case l.All(asOnEdge.Question)[run.Index].Sighting != ledger.Shows:
			waiting = append(waiting, halvesOf(waiting[tried])...)
		}
	}
	return nil, nil
}

func halvesOf(pieces []int) [][]int {
	if len(pieces) < 2 {
		return nil
	}
	return [][]int{pieces[:len(pieces)/2], pieces[len(pieces)/2:]}
}
