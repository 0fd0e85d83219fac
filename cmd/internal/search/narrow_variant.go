package search

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/narrow"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// narrowVariant returns nil if the check is not to be narrowed, or cannot be.
func (x *Search) narrowVariant(ctx context.Context, end ledger.Run, tests []state.Test) (*variant, error) {
	t := &x.session.Settings
	// A statistical search has no proof that could overrule the narrow runs.
	if t.NoNarrow || x.options.Flaky || wholeSeconds(end) < slowSeconds || end.Commit != x.failingEnd() {
		return nil, nil
	}
	if v, isKnown := x.narrowed[end.Facts.Output]; isKnown {
		return v, nil
	}
	project := narrow.Project{Getenv: os.Getenv}
	manifest, err := x.repo.File(ctx, end.Commit, path.Join(x.session.Subdir, "package.json"))
	if err != nil {
		return nil, fmt.Errorf("narrow the check: %w", err)
	}
	if manifest != nil {
		project.PackageJSON = manifest.Content
	}
	var v *variant
	check := narrow.Command{Args: t.Command, Script: t.Exec}
	if command, ok := narrow.To(tests, check, project); ok && x.Scope().Count > fewCommits {
		// Naming the tests' files saves loading the others, but a test may have been moved.
		files := slices.DeleteFunc(narrow.Files(tests), func(file string) bool { return !x.hasFile(ctx, end.Commit, file) })
		wider, canWiden := narrow.InAnyFile(tests, check, project)
		v = narrowedTo(tests, func(ctx context.Context, commit string) narrow.Command {
			if canWiden && slices.ContainsFunc(files, func(file string) bool { return !x.hasFile(ctx, commit, file) }) {
				return wider
			}
			return command
		})
	}
	x.narrowed = map[string]*variant{end.Facts.Output: v}
	return v, nil
}

func narrowedTo(tests []state.Test, commandFor func(ctx context.Context, commit string) narrow.Command) *variant {
	digest := sha256.New()
	for _, test := range tests {
		fmt.Fprintln(digest, test.ID())
	}
	return &variant{
		name: fmt.Sprintf("%s%.4x", narrowPrefix, digest.Sum(nil)),
		covers: func(_ string, purpose bisect.Purpose) bool {
			// One of several tests is set aside if it fails on the passing end, so that takes the whole.
			return purpose == bisect.Search || purpose == bisect.Endpoint && len(tests) == 1
		},
		alter: func(ctx context.Context, code *worktree.Probe) error {
			command := commandFor(ctx, code.Commit)
			code.Command = command.Args
			code.Script = command.Script
			code.Env = append(code.Env, command.Env...)
			return nil
		},
	}
}

// hasFile reports whether git shows a file in a commit, from the check's folder.
func (x *Search) hasFile(ctx context.Context, commit, name string) bool {
	entry, err := x.repo.Entry(ctx, commit, path.Join(x.session.Subdir, name))
	return err == nil && entry.IsFile()
}
