package tactic

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// bump goes on from guilty hunks that move dependencies to the package and its release.
func bump(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	x, options := found.Explained, c.Commits.Options()
	if err != nil || c.Outside == nil || options.Metric || options.FindFix || !slices.ContainsFunc(x.Paths, project.IsManifest) {
		return found, err
	}
	moves, err := c.Outside.Bumps(ctx, x.Parent, found.Subject())
	if err != nil {
		return found, fmt.Errorf("compare the packages: %w", err)
	}
	if len(moves) == 0 {
		return found, nil
	}
	l.Note("Those hunks move " + text.Count(len(moves), "package") + ". Looking for the release at fault; --no-setup turns that off.")

	// The rest of the culprit may not work with the old packages, where its guilty hunks do.
	bases := []state.Trial{x.With}
	if found.Uncommitted == nil {
		culprit, _ := found.Sides()
		bases = slices.Insert(bases, 0, c.Commits.Trial(culprit))
	}
	for _, base := range bases {
		m := mixes{lab: l, c: c, base: base, commit: found.Subject(), moves: moves}
		verdict, err := m.verdict(m.holding(moves))
		if err != nil {
			return found, err
		}
		if verdict == bisect.Good {
			causes, _, err := m.blame(ctx)
			found.Causes = slices.Concat(found.Causes, causes)
			return found, err
		}
	}
	l.Note("The check does not pass with only the packages taken back, so none of them is named.")
	return found, nil
}
