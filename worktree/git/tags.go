package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
)

// A Tag names a commit.
type Tag struct {
	Name, Commit string
	// committed is the commit's date, in seconds.
	committed int64
}

// Tags lists the tags of commits, the oldest commit first, and else by version. If containing
// is set, they are only those that have that commit.
func (r *Repo) Tags(ctx context.Context, containing string) ([]Tag, error) {
	// Of each pair, only one field has a value, or the second is what an annotated tag points at.
	const format = "%(refname:lstrip=2) %(committerdate:unix)%(*committerdate:unix) %(objectname) %(*objectname)"
	args := []string{"for-each-ref", "--sort=version:refname", "--format=" + format}
	if containing != "" {
		args = append(args, "--contains="+containing)
	}
	records, err := r.git.split(ctx, "\n", append(args, "refs/tags")...)
	var tags []Tag
	for _, record := range records {
		fields := strings.Fields(record)
		if committed, err := strconv.ParseInt(fields[1], 10, 64); err == nil {
			tags = append(tags, Tag{Name: fields[0], Commit: fields[len(fields)-1], committed: committed})
		}
	}
	slices.SortStableFunc(tags, func(a, b Tag) int { return cmp.Compare(a.committed, b.committed) })
	return tags, err
}
