package result

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
)

// pullRequest matches the subjects that forges give a merged or a squashed pull request.
var pullRequest = regexp.MustCompile(`\([#!](\d{1,9})\)\s*$|(?i)^merged? .*pull request #(\d{1,9})\b|^Merged PR (\d{1,9}):`)

// addOrigin says how a culprit got to its users: by which pull request, and in which release.
func (d description) addOrigin(ctx context.Context, c *Culprit) {
	c.ReleasedIn, _ = revgraph.ReleasedIn(ctx, d.repo, c.Commit) // The culprit stands without it.
	subjects := []string{c.Subject}
	for _, merge := range slices.Backward(c.MergedBy) {
		subjects = append(subjects, d.result.Subjects[merge])
	}
	for _, subject := range subjects {
		if m := pullRequest.FindStringSubmatch(subject); m != nil {
			c.PullRequest, _ = strconv.Atoi(strings.Join(m[1:], ""))
			return
		}
	}
}
