package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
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
func (db Database) Tags(ctx context.Context, containing string) ([]Tag, error) {
	// Of each pair, only one field has a value, or the second is what an annotated tag points at.
	const format = "%(refname:lstrip=2) %(committerdate:unix)%(*committerdate:unix) %(objectname) %(*objectname)"
	args := []string{"for-each-ref", "--sort=version:refname", "--format=" + format}
	if containing != "" {
		args = append(args, "--contains="+containing)
	}
	records, err := db.git.split(ctx, "\n", append(args, "refs/tags")...)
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

// Tagged lists the commits that have a tag.
func (db Database) Tagged(ctx context.Context) ([]string, error) {
	return db.git.split(ctx, "\n", "rev-list", "--no-walk=unsorted", "--tags")
}

// RefNames returns the short names of branches, tags and remote branches.
func (db Database) RefNames(ctx context.Context) ([]string, error) {
	return db.git.split(ctx, "\n", "for-each-ref", "--format=%(refname:lstrip=2)",
		"refs/heads", "refs/tags", "refs/remotes")
}

// DeleteRefs deletes the refs under prefix that selects picks by their full names.
func (db Database) DeleteRefs(ctx context.Context, prefix string, selects func(name string) bool) error {
	refs, err := listRefs(ctx, db.git, prefix)
	var deletes []string
	for name := range refs {
		if selects(name) {
			deletes = append(deletes, "delete "+name)
		}
	}
	return errors.Join(err, db.updateRefs(ctx, deletes))
}

func (db Database) updateRefs(ctx context.Context, commands []string) error {
	if len(commands) == 0 {
		return nil
	}
	return db.git.shelter().reading(lines(commands)).run(ctx, "update-ref", "--stdin")
}

// listRefs maps the refs that the arguments of for-each-ref select to their objects.
func listRefs(ctx context.Context, git runner, which ...string) (map[string]string, error) {
	args := append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, which...)
	records, err := git.split(ctx, "\n", args...)
	refs := map[string]string{}
	for _, record := range records {
		hash, name, _ := strings.Cut(record, " ")
		refs[name] = hash
	}
	return refs, err
}

// BisectHead is where git bisect --no-checkout puts the commit to test.
const BisectHead = "BISECT_HEAD"

// ErrBisecting is returned for a change that would disturb a git bisect in progress.
var ErrBisecting = errors.New("a git bisect is in progress")

// SetBisectHead points the worktree's BISECT_HEAD at a revision.
func (t *Tree) SetBisectHead(ctx context.Context, rev string) error {
	return t.git.shelter().run(ctx, "update-ref", "--no-deref", BisectHead, rev)
}

// SetBisectHead points the checkout's BISECT_HEAD at a commit, or with "" deletes it.
func (r *Repo) SetBisectHead(ctx context.Context, commit string) error {
	if _, err := os.Stat(filepath.Join(r.GitDir, "BISECT_START")); err == nil {
		return ErrBisecting
	}
	git := r.git.setting("core.logAllRefUpdates=false").shelter()
	if commit == "" {
		return git.run(ctx, "update-ref", "--no-deref", "-d", BisectHead)
	}
	return git.run(ctx, "update-ref", "--no-deref", BisectHead, commit)
}
