package git

import (
	"context"
	"strconv"
	"strings"
)

// Blame counts, for each commit of a range, the lines of a file that the range's tip has from it.
// It fetches nothing, and so fails for a file whose past a partial clone lacks.
func (r *Repo) Blame(ctx context.Context, span Range, path string) (map[string]int, error) {
	args := []string{"blame", "--incremental", "--ignore-revs-file=", span.Tips[0]}
	for _, hidden := range span.Hidden {
		args = append(args, "^"+hidden)
	}
	git := r.git.withEnv("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	lines, err := git.split(ctx, "\n", append(args, "--", path)...)
	counts := map[string]int{}
	for _, line := range lines {
		// An entry begins with the commit, two line numbers and the count.
		if fields := strings.Fields(line); len(fields) == 4 && hashPattern.MatchString(fields[0]) {
			count, _ := strconv.Atoi(fields[3])
			counts[fields[0]] += count
		}
	}
	return counts, err
}
