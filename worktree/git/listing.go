package git

import "context"

// Tracked returns the files in the checkout's index that match the pathspecs, from Root.
func (r *Repo) Tracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	if r.Root == "" {
		return nil, nil
	}
	return tracked(ctx, r.git, pathspecs)
}

// Tracked returns the files in the tree's index that match the pathspecs.
func (t *Tree) Tracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	return tracked(ctx, t.git, pathspecs)
}

func tracked(ctx context.Context, git runner, pathspecs []string) ([]string, error) {
	return git.split(ctx, "\x00", append([]string{"ls-files", "-z", "--"}, pathspecs...)...)
}

// Others returns what is in the tree and not tracked. A folder with no tracked file
// is one entry, which ends in a slash.
func (t *Tree) Others(ctx context.Context) ([]string, error) {
	return t.git.split(ctx, "\x00", "ls-files", "-z", "--others", "--directory")
}
