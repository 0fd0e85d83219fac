package tactic

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/state"
)

// daysBack are how much older than the bad end the commits are that get the packages of their day,
// if none is known to have passed.
var daysBack = []int{30, 365}

// notACommit looks outside the repository when no commit passes. It sets the clock back, and then
// the packages. If neither helps, the finding says what is left.
func notACommit(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	found, err := next(ctx, c)
	passesNowhere := found.Is(bisect.GoodIsBad) || found.Is(bisect.NoGoodCommit)
	if err != nil || !passesNowhere || len(found.AllCauses()) > 0 || !c.mayLookOutside() {
		return found, err
	}
	// passed is a commit that passed in its day, as far as is known.
	end, passed := c.Commits.New(), cmp.Or(found.TestAddedBy, c.Commits.PassingEnd())
	leads := state.Leads{Clock: c.Outside.Clock(ctx)}
	if leads.Clock == "" {
		if found.Causes, leads.Clock, err = clock(ctx, l, c, cmp.Or(passed, end), end); err != nil || len(found.Causes) > 0 {
			return found, err
		}
	}

	commits, err := ofOtherDays(ctx, c, passed, c.hash(found.Plan.Conclusion.Witness))
	if err != nil {
		return found, err
	}
	clues := cluesOf(c)
	for _, commit := range commits {
		older, err := withOlderPackages(ctx, l, c, c.Commits.At(commit), commit, clues)
		if err != nil {
			return found, err
		}
		if older != nil {
			return blameDrift(ctx, l, c, found, *older, next)
		}
		clues = nil
	}
	leads.Packages = slices.ContainsFunc(c.Session.Probes, func(p state.Probe) bool {
		return p.HasKind(state.PackagesEdit) && p.Verdict == string(bisect.Bad)
	})
	leads.Toolchains, err = c.Outside.PinnedToolchains(ctx)
	found.Leads = &leads
	return found, err
}

// ofOtherDays returns the commits to try with the packages of their day, the bad end first.
func ofOtherDays(ctx context.Context, c Case, passed, oldest string) ([]string, error) {
	end := c.Commits.New()
	if passed != "" {
		return []string{end, passed}, nil
	}
	date, err := c.Outside.DateOf(ctx, end)
	commits := []string{end}
	for _, days := range daysBack {
		if err == nil {
			var commit string
			commit, err = c.Outside.LastBefore(ctx, end, date.AddDate(0, 0, -days))
			commits = append(commits, cmp.Or(commit, oldest, end))
		}
	}
	return commits, err
}
