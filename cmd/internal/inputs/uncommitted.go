package inputs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Work is a session's snapshot of the user's uncommitted changes.
type Work struct {
	// ID tells runs with this snapshot from those with another. It stays the same when a
	// finished session keeps only a part.
	ID string
	// Patch applies to the bad end, and Commit is that end's child with it. The commit is
	// among the repository's private objects, so probes can only be given the patch.
	Patch  []byte
	Commit string
	// Untracked lists the files in it that git does not track. Their content may be secret.
	Untracked []string
}

// NeedWork returns the user's uncommitted changes, or nil if there are none or the session
// is not to try them. The first call takes them from the checkout, so make it only when a probe
// needs them. Later calls read that snapshot, whatever the user has typed since. The
// repository must have private objects, and the caller saves the session.
func NeedWork(ctx context.Context, repo *git.Repo, s *state.Session) (*Work, error) {
	if !triesWork(&s.Settings) {
		return nil, nil
	}
	patch, err := os.ReadFile(workFile(repo, s))
	switch {
	case s.Work.IsTaken() && s.Work.ID == "":
		return nil, nil
	case !s.Work.IsTaken() || errors.Is(err, fs.ErrNotExist):
		patch, err = takeWork(ctx, repo, s)
	}
	if err != nil || len(patch) == 0 {
		return nil, err
	}
	commit, err := repo.Patched(ctx, s.New.Commit, patch)
	if err != nil {
		return nil, fmt.Errorf("apply the session's copy of the uncommitted changes: %w", err)
	}
	return &Work{ID: s.Work.ID, Patch: patch, Commit: commit, Untracked: s.Work.Untracked}, nil
}

func triesWork(t *state.Settings) bool {
	looksForFailure := t.HasCheck() && !t.FindFix && t.Metric == "" && !t.OutputChanges
	return looksForFailure && !t.NoUncommitted && !t.NoCheckout
}

// takeWork makes the snapshot. The checkout has changes to the bad end only while that is its HEAD.
func takeWork(ctx context.Context, repo *git.Repo, s *state.Session) ([]byte, error) {
	if head, _ := repo.Resolve(ctx, "HEAD"); head != s.New.Commit || places.Checkout(repo, s) != repo.Root {
		s.Work = &state.Work{}
		return nil, context.Cause(ctx)
	}
	taken, err := repo.Uncommitted(ctx, s.New.Commit, slices.Concat(s.Settings.Copy, s.Carried.Copy, s.Settings.Link), project.IsBuildOutput)
	if err != nil {
		return nil, fmt.Errorf("read the uncommitted changes, which --no-uncommitted leaves out: %w", err)
	}
	work := &state.Work{Untracked: taken.Untracked, LeftOut: taken.LeftOut}
	if len(taken.Patch) > 0 {
		work.ID = fmt.Sprintf("%.6x", sha256.Sum256(taken.Patch))
		if err := writeWork(repo, s, taken.Patch); err != nil {
			return nil, err
		}
	}
	s.Work = work
	return taken.Patch, nil
}

func workFile(repo *git.Repo, s *state.Session) string {
	return state.NewStore(repo.CommonDir).WorkFile(s.ID)
}

func writeWork(repo *git.Repo, s *state.Session, patch []byte) error {
	file := workFile(repo, s)
	err := os.MkdirAll(filepath.Dir(file), 0o700)
	if err == nil {
		err = os.WriteFile(file+".new", patch, 0o600)
	}
	if err == nil {
		err = os.Rename(file+".new", file)
	}
	if err != nil {
		return fmt.Errorf("keep the uncommitted changes: %w", err)
	}
	return nil
}

// HasWork reports that the session has a snapshot, so that [NeedWork] would take nothing.
func HasWork(repo *git.Repo, s *state.Session) bool {
	_, err := os.Stat(workFile(repo, s))
	return s.Work.IsTaken() && err == nil
}

// ReleaseWork deletes the snapshot of a session that has its answer, but for the files that
// its proof rests on. Guilty hunks are in a file of their own by then. It reports whether
// the session has changed, and so has to be saved.
func ReleaseWork(repo *git.Repo, s *state.Session) (changed bool, err error) {
	st, file := &s.Standing, workFile(repo, s)
	x := st.Explanation(state.NotCommitted)
	isNarrowed := x != nil && x.Status != state.Unfinished
	switch {
	case !s.Work.IsTaken() || st.Status == state.Open || st.Uncommitted.AreToBlame() && !isNarrowed:
		return false, nil
	case len(st.WorkPaths) > 0:
		return false, keepOnly(repo, s, st.WorkPaths)
	}
	if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("delete the copy of the uncommitted changes: %w", err)
	}
	s.Work.Released = true
	return true, nil
}

// keepOnly cuts the snapshot down to some of its files.
func keepOnly(repo *git.Repo, s *state.Session, paths []string) error {
	patch, err := os.ReadFile(workFile(repo, s))
	if err != nil {
		return nil //nolint:nilerr // Then gc has taken all of it.
	}
	diff, err := hunks.Parse(patch)
	if err != nil {
		return err
	}
	return writeWork(repo, s, diff.Patch(diff.In(paths)))
}
