package search

import (
	"context"
	"fmt"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
)

// startDistances are how far back a check that cannot start is tried once more, if the
// history gives no better place. The first that exists is taken.
var startDistances = []int{16, 4, 1}

// doubtStart deals with a check that cannot start on the failing end. That is the bug if
// it could start before, but far more often it is a typo or a missing tool. So one older
// commit is tried, and the search ends if the check cannot start there either.
func (x *Search) doubtStart(ctx context.Context, q inquiry) (o outcome, isHopeless bool) {
	other, ending := x.passingEnd(), bisect.GoodIsBad
	if other == "" {
		other = x.likelyToStart(ctx)
		ending = bisect.NoGoodCommit
	}
	if x.history.Commit(other) == bisect.None {
		return outcome{}, false
	}
	run, hasRun := x.runsOf(q).Counting().Of(other, "").Last()
	switch {
	case !hasRun:
		return x.wanting(x.endProbe(other), q), true
	case run.CannotStart():
		return x.ending(q, ending, other), true
	}
	return outcome{}, false
}

// doubtMetricStart does the same for a metric search, as long as its check has never started.
func (x *Search) doubtMetricStart(ctx context.Context) (o outcome, isHopeless bool) {
	runs := x.runsOf(inquiry{}).Counting()
	neverStarted := len(runs) > 0 && len(runs.Where(ledger.Run.CannotStart)) == len(runs)
	switch {
	case !x.options.Metric || !neverStarted:
		return outcome{}, false
	case len(runs.Of(x.bounds.New, "")) == 0:
		return x.wanting(x.endProbe(x.bounds.New), inquiry{}), true
	}
	return x.doubtStart(ctx, inquiry{})
}

// likelyToStart returns the commit before the last change to a program that the check runs,
// or else one a little way back. It returns "" if there is no older commit.
func (x *Search) likelyToStart(ctx context.Context) string {
	var revisions []string
	if programs := inputs.Programs(x.repo, x.session); len(programs) > 0 {
		// Without git's answer there is one guess fewer.
		touching, _ := x.repo.Touching(ctx, x.bounds.Range(), literally(programs))
		if len(touching) > 0 {
			revisions = append(revisions, touching[0]+"^")
		}
	}
	for _, distance := range startDistances {
		revisions = append(revisions, fmt.Sprintf("%s~%d", x.bounds.New, distance))
	}
	for _, revision := range revisions {
		if commit, err := x.repo.Resolve(ctx, revision); err == nil {
			return commit
		}
	}
	return ""
}

func literally(paths []string) []string {
	var pathspecs []string
	for _, name := range paths {
		pathspecs = append(pathspecs, ":(top,literal)"+name)
	}
	return pathspecs
}
