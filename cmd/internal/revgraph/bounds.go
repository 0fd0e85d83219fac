package revgraph

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Bounds are the ends as verdicts by hand have moved them. As in git bisect, each old
// verdict adds an end, and each new one replaces that end. If the session has a check,
// it then doubts these ends like any others.
type Bounds struct {
	Old []string
	New string
	// Assumed says that the search is by hand, and that nobody has named a new end.
	Assumed bool
	// Moved says that they are no longer the ends that were given.
	Moved bool

	// top is the newest end that New was narrowed from, if any.
	top string
}

// Tip is the new end as it was first named.
func (b Bounds) Tip() string { return cmp.Or(b.top, b.New) }

// Range holds the commits between the bounds.
func (b Bounds) Range() git.Range { return git.Range{Tips: []string{b.New}, Hidden: b.Old} }

// Given returns a session's ends as they were given.
func Given(s *state.Session) Bounds {
	b := Bounds{Old: []string{}, New: s.New.Commit, Assumed: s.NewAssumed}
	for _, end := range s.Old {
		b.Old = append(b.Old, end.Commit)
	}
	return b
}

// BoundsOf returns a session's ends after all its verdicts by hand.
func BoundsOf(ctx context.Context, repo *git.Repo, s *state.Session) (Bounds, error) {
	b := Given(s)
	direction := ledger.DirectionOf(s)
	for _, r := range ledger.Read(s).As(ledger.ByHand).Decided() {
		if _, err := b.narrow(ctx, repo, r.Commit, r.Verdict == direction.New); err != nil {
			return b, err
		}
	}
	b.Assumed = b.Assumed && !s.Settings.HasCheck()
	return b, nil
}

// Follow moves the bounds by a verdict that adds to them and does not go against them,
// and reports whether it did.
func (b *Bounds) Follow(ctx context.Context, repo *git.Repo, commit string, isNew bool) (bool, error) {
	older := b.New
	newer := []string{commit}
	if isNew {
		older = commit
		newer = b.Old
	}
	if len(newer) > 0 && (isNew || !b.Assumed) {
		bases, err := repo.MergeBases(ctx, older, newer...)
		if err != nil || slices.Contains(bases, older) {
			return false, err
		}
	}
	return b.narrow(ctx, repo, commit, isNew)
}

// narrow moves the bounds by one verdict, and reports whether that told anything.
func (b *Bounds) narrow(ctx context.Context, repo *git.Repo, commit string, isNew bool) (bool, error) {
	switch {
	case !isNew && slices.Contains(b.Old, commit):
		return false, nil
	case !isNew:
		b.Old = append(b.Old, commit)
	case b.Assumed:
		b.New = commit
		b.Assumed = false
	default:
		bases, err := repo.MergeBases(ctx, b.New, commit)
		if err != nil || slices.Contains(bases, b.New) {
			return false, err
		}
		if slices.Contains(bases, commit) {
			b.top = b.Tip()
		} else {
			b.top = ""
		}
		b.New = commit
	}
	b.Moved = true
	return true, nil
}
