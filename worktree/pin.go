package worktree

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// pinReason, followed by a session's id, is why the record of a pin is locked.
const pinReason = "keeps a commit for git-culprit session "

// releasedPins holds the refs with which earlier releases kept a session's commits.
const releasedPins = "refs/culprit/"

// Pin keeps a session's commits from being collected. Each becomes the HEAD of a worktree
// that has no files: gc heeds that, and no push publishes it, as it would a ref.
func Pin(ctx context.Context, repo *git.Repo, session string, commits []string) (err error) {
	// Two ends are pinned sooner than the history between them is walked.
	if len(commits) > 2 {
		if commits, err = repo.Independent(ctx, commits); err != nil {
			return err
		}
	}
	if err := dropReleasedPins(ctx, repo, Only(session)); err != nil {
		return err
	}
	var folders []string
	err = exclusively(ctx, repo, func() error {
		records, err := repo.LockedWorktrees()
		for _, commit := range commits {
			name := "culprit-" + session + "-" + commit[:12]
			isPinned := slices.ContainsFunc(records, func(r git.Linked) bool { return filepath.Base(r.Dir) == name })
			if err == nil && !isPinned && !slices.Contains(folders, name) {
				dir := filepath.Join(repo.CommonDir, "culprit", name)
				err = errors.Join(repo.AddWorktree(ctx, dir, commit, pinReason+session, nil), RemoveAll(dir))
			}
			folders = append(folders, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	isStale := func(id string, r git.Linked) bool {
		return id == session && !slices.Contains(folders, filepath.Base(r.Dir))
	}
	return dropRecords(ctx, repo, pinReason, isStale)
}

// Unpin lets go of the commits of the sessions that gone selects.
func Unpin(ctx context.Context, repo *git.Repo, gone func(session string) bool) error {
	err := dropRecords(ctx, repo, pinReason, func(session string, _ git.Linked) bool { return gone(session) })
	return errors.Join(err, dropReleasedPins(ctx, repo, gone))
}

func dropReleasedPins(ctx context.Context, repo *git.Repo, gone func(session string) bool) error {
	return repo.DeleteRefs(ctx, releasedPins, func(ref string) bool {
		session, _, _ := strings.Cut(strings.TrimPrefix(ref, releasedPins), "/")
		return gone(session)
	})
}

// Only selects one session.
func Only(session string) func(string) bool {
	return func(other string) bool { return other == session }
}
