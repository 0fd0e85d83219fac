package tactic

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
)

const (
	// fruitlessProbes is how many commits are tried without a pass before the search doubts that older ones will bring one.
	fruitlessProbes = 6
	// maxReleases is how many are then tried, each at least releaseSpacing times as far back as the last.
	maxReleases    = 5
	releaseSpacing = 1.25
)

// recentReleases looks for a pass where a search that goes ever further back has stepped over it.
//
// Say that a feature came 250 commits ago, and broke 160 ago. Without it the test fails in the same words, so probes
// at 40, 260 and beyond all fail. But whoever reports a regression has seen it work, most likely in a recent release.
func recentReleases(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	if c.Commits.PassingEnd() != "" || !c.looksBack() || c.isFlaky() || c.isSideline || c.hasPassed(l) {
		return next(ctx, c)
	}
	tried := map[string]bool{}
	for _, r := range c.runs(l) {
		tried[r.Commit] = true
	}
	if len(tried) <= fruitlessProbes {
		if found, err := next(ctx, c); err != nil || !found.Is(bisect.NoGoodCommit) {
			return found, err
		}
	}
	for _, release := range releasesToTry(c) {
		if _, err := c.try(l, release, bisect.Search); err != nil {
			return Finding{}, err
		}
	}
	return next(ctx, c)
}

func releasesToTry(c Case) (releases []string) {
	options, least := c.Commits.Options(), 1.0
	for _, release := range slices.Backward(slices.Sorted(slices.Values(options.Releases))) {
		if depth := float64(options.New - release); release < options.New && depth >= least && len(releases) < maxReleases {
			releases = append(releases, c.hash(release))
			least = releaseSpacing * depth
		}
	}
	return releases
}
