package git_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/git-culprit/git-culprit/worktree/git"
)

func TestCausesOfAFailedCheckout(t *testing.T) {
	const withLFS = `git init -q; git lfs install --local; git lfs track '*.bin'
		echo data >big.bin; git add .; git commit -qm one
		`
	const partialClone = `git init -q ../origin; cd ../origin; git config uploadpack.allowFilter true
		echo one >file; git add .; git commit -qm one
		git clone -q --no-checkout --filter=blob:none "file://$PWD" "$OLDPWD"
		`
	for _, tc := range []struct {
		name, program, script string
		want                  error
	}{
		{"remote is gone", "git", partialClone + "rm -rf ../origin", git.ErrPromisor},
		{"large file is gone", "git-lfs", withLFS + "rm -rf .git/lfs/objects", git.ErrLFSFilter},
		{
			"filter is not installed", "git-lfs",
			withLFS + "git config filter.lfs.process '/nowhere/git-lfs filter-process'", git.ErrLFSFilter,
		},
		{
			"other filter fails on a path that names both", "git",
			`git init -q; echo x >'git-lfs promisor remote'; echo '* filter=own' >.gitattributes
			git add .; git commit -qm one
			git config filter.own.smudge 'echo "$PWD" >&2; false'; git config filter.own.required true`, nil,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			need(t, tc.program)
			top := sandbox(t)
			shell(t, top, "mkdir git-lfs")
			dir := filepath.Join(top, "git-lfs")
			shell(t, dir, tc.script)

			err := checkOut(t, dir, "HEAD")
			if !errors.As(err, new(*git.Error)) {
				t.Fatalf("got %v, want git to fail", err)
			}
			for _, cause := range []error{git.ErrPromisor, git.ErrLFSFilter} {
				if got, want := errors.Is(err, cause), errors.Is(tc.want, cause); got != want {
					t.Errorf("errors.Is(%q, %q) = %v", err, cause, got)
				}
			}
		})
	}
}
