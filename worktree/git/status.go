package git

import (
	"context"
	"path"
	"slices"
	"strings"
)

// A Status is how a checkout differs from its HEAD. Each list holds files and folders from
// the top, none inside another. An ignored one may lie in an untracked folder.
type Status struct {
	// Edited are tracked or staged, and may have been deleted.
	Edited             []string
	Untracked, Ignored []string
}

// Status looks at the checkout, and writes nothing.
func (r *Repo) Status(ctx context.Context) (status Status, err error) {
	if r.Root == "" {
		return status, nil
	}
	git := r.git.setting(slices.Concat(withoutLFSFilter, withoutAnnexFilter)...)
	records, err := git.split(ctx, "\x00", "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=normal", "--ignored=matching", "--ignore-submodules=untracked")
	for _, record := range records {
		switch code, name := record[:2], path.Clean(record[3:]); code {
		case "??":
			status.Untracked = append(status.Untracked, name)
		case "!!":
			status.Ignored = append(status.Ignored, name)
		default:
			status.Edited = append(status.Edited, name)
		}
	}
	return status, err
}

// StagedAlike lists the files that the tree's index has just as the checkout's does.
func (t *Tree) StagedAlike(ctx context.Context, checkout *Repo) (names []string, err error) {
	theirs, err := checkout.git.split(ctx, "\x00", "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	ours, err := t.git.split(ctx, "\x00", "ls-files", "-z", "--stage")
	slices.Sort(theirs)
	for _, entry := range ours {
		if _, isAlike := slices.BinarySearch(theirs, entry); isAlike {
			_, name, _ := strings.Cut(entry, "\t")
			names = append(names, name)
		}
	}
	return names, err
}

// Refresh tells the index of files whose times have changed. Otherwise the next checkout would
// write them all again.
func (t *Tree) Refresh(ctx context.Context) error {
	return t.git.run(ctx, "update-index", "-q", "--ignore-submodules", "--ignore-missing", "--refresh")
}
