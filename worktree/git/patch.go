package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Patch makes a change in the files, unless they have it. The change is merged in if
// its commit, which may be "", is here: that follows renames, and cannot take one
// block of code for another that looks the same. If that conflicts, the diff is tried
// as it is. Lines that are only added beside others that differ are no conflict.
func (t *Tree) Patch(ctx context.Context, commit string, diff []byte) error {
	if commit != "" {
		if picked, err := t.pick(ctx, commit); picked || err != nil {
			return err
		}
	}
	err := t.patchPlainly(ctx, diff)
	if errors.Is(err, ErrConflict) {
		return t.settleAdditions(ctx)
	}
	return err
}

// pick cherry-picks a commit. If that is not here or conflicts, it changes nothing.
func (t *Tree) pick(ctx context.Context, commit string) (picked bool, err error) {
	if known, err := t.git.ask(ctx, "rev-parse", "-q", "--verify", commit+"^1^{tree}"); !known {
		return false, err
	}
	before, err := t.git.text(ctx, "write-tree")
	if err != nil {
		return false, err
	}
	err = t.combine(ctx, "cherry-pick", "--no-commit", "--mainline=1", commit)
	if errors.Is(err, ErrConflict) {
		err = t.settleAdditions(ctx)
	}
	if !errors.Is(err, ErrConflict) {
		return err == nil, err
	}
	return false, t.git.run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", before)
}

func (t *Tree) patchPlainly(ctx context.Context, diff []byte) error {
	check := func(option string) (bool, error) {
		return t.git.reading(bytes.NewReader(diff)).ask(ctx, "apply", "--check", "--cached", option)
	}
	if has, err := check("--reverse"); err != nil {
		return err
	} else if !has {
		return t.Apply(ctx, diff)
	}
	// If it fits both ways, only the files that it was made from can tell which holds.
	if fits, err := check("--no-reverse"); err != nil || !fits || !t.hasOriginals(ctx, diff) {
		return err
	}
	return t.Apply(ctx, diff, "--3way")
}

// hasOriginals reports whether a patch names the files that it was made from, and
// they are here.
func (t *Tree) hasOriginals(ctx context.Context, patch []byte) bool {
	index := filepath.Join(t.GitDir, "culprit-originals")
	defer os.Remove(index)
	_ = os.Remove(index + ".lock") // A killed run may have left it.
	return t.git.reading(bytes.NewReader(patch)).run(ctx, "apply", "--build-fake-ancestor="+index) == nil
}

// Apply applies a patch to the files and the index, merging where it must. The options are git's.
func (t *Tree) Apply(ctx context.Context, patch []byte, options ...string) error {
	if err := t.applyToFiles(ctx, patch, options); err != nil {
		return err
	}
	return t.reconvert(ctx, false)
}

func (t *Tree) applyToFiles(ctx context.Context, patch []byte, options []string) error {
	misfits, err := t.misfits(ctx)
	if err != nil {
		return err
	}
	if len(misfits) == 0 {
		return apply(ctx, t.git, patch, "--index", options)
	}
	// Git would refuse such files, so the patch goes to the index and they follow.
	before, err := t.git.text(ctx, "write-tree")
	if err != nil {
		return err
	}
	if err := apply(ctx, t.git, patch, "--cached", options); err != nil {
		return err
	}
	after, err := t.git.text(ctx, "write-tree")
	if err == nil {
		err = t.git.run(ctx, "read-tree", "--reset", before)
	}
	if err != nil {
		return err
	}
	return t.git.run(ctx, "read-tree", "--reset", "-u", after)
}

func apply(ctx context.Context, git runner, patch []byte, where string, options []string) error {
	// Older gits fail to merge some kinds of change that they can apply.
	err := git.reading(bytes.NewReader(patch)).run(ctx, append([]string{"apply", where}, options...)...)
	if exitedWith(err, 1) && len(options) == 0 {
		err = git.reading(bytes.NewReader(patch)).run(ctx, "apply", where, "--3way")
	}
	return conflict(err)
}
