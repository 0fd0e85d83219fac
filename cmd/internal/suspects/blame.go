package suspects

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	// Blaming a file can take half a second, so it is done only for a check that takes
	// blameSeconds, and for at most maxBlamed files.
	blameSeconds = 1
	maxBlamed    = 4
)

// weighByBlame divides anew the shares of the commits that change a source file which the
// failure names, as in its stack trace. Each counts by the root of its lines that the bad end
// still has there, since what was overwritten can no longer fail.
func (c *corpus) weighByBlame(ctx context.Context, repo *git.Repo, scope Scope, t *textScore, shares []float64) {
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(t.named)), func(id int) bool { return c.files[id].kind != sourceFile })
	surviving := map[string]int{}
	var blamed []int
	for _, id := range named[:min(len(named), maxBlamed)] {
		lines, err := repo.Blame(ctx, scope.Range, c.files[id].path)
		if err != nil {
			continue // The file is gone, or a partial clone lacks its past.
		}
		blamed = append(blamed, id)
		for commit, count := range lines {
			surviving[commit] += count
		}
	}

	var changing []int
	var before, after float64
	for i, commit := range c.commits {
		if slices.ContainsFunc(commit.files, func(id int) bool { return slices.Contains(blamed, id) }) {
			changing = append(changing, i)
			before += shares[i]
			shares[i] *= math.Sqrt(float64(1 + surviving[commit.hash])) // Deleting lines can break things too.
			after += shares[i]
		}
	}
	for _, i := range changing {
		if after > 0 {
			shares[i] *= before / after
		}
	}
}
