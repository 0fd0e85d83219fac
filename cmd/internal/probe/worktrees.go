package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// usePlace returns the folder for the session's worktrees, after recording it so that
// they are found again whatever happens next.
func (p *Prober) usePlace(in state.Place) (string, error) {
	s := p.session
	place, err := places.Folder(s, in)
	if err == nil && !slices.Contains(s.Places, place) {
		s.Places = append(s.Places, place)
		err = p.store.Save(s)
	}
	if err != nil {
		return "", err
	}
	return places.Make(p.repo, s, place)
}

// RemoveWorktrees deletes those of a session that are in the given folders.
func RemoveWorktrees(ctx context.Context, repo *git.Repo, id string, dirs []string) error {
	defer places.Vacate(dirs)
	return worktree.Remove(ctx, repo, dirs, func(session string) bool { return session == id })
}

// Tidy deletes the session's worktrees. It never fails a search that has its answer for
// one that will not go; it only says so.
func (p *Prober) Tidy(ctx context.Context) error {
	return p.tidy(ctx, func(dirs []string) error { return RemoveWorktrees(ctx, p.repo, p.session.ID, dirs) })
}

// TidySoon is Tidy, but does not make an answer wait while a large worktree is deleted.
func (p *Prober) TidySoon(ctx context.Context) error {
	if p.session.Settings.NoDetach {
		return p.Tidy(ctx)
	}
	return p.tidy(ctx, func(dirs []string) error {
		defer places.Vacate(dirs)
		goesOn, err := worktree.RemoveSoon(ctx, p.repo, dirs, func(session string) bool { return session == p.session.ID })
		if goesOn {
			p.observer.Noted("The probes' files are being deleted in the background; --no-detach waits for that.")
		}
		return err
	})
}

func (p *Prober) tidy(ctx context.Context, remove func(dirs []string) error) error {
	s := p.session
	p.Close()
	if len(s.Places) == 0 {
		return nil
	}
	err := remove(places.Dirs(p.repo, s))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		p.observer.Noted(fmt.Sprintf("Could not %v. Try again with: %s", err, advice.On(s.ID, "reset")))
		return nil
	}
	s.Places = nil
	return p.store.Save(s)
}

// Offer puts a commit into a worktree for a person to test, and returns its folder.
func (p *Prober) Offer(ctx context.Context, commit string) (string, error) {
	p.Close()
	dir, err := p.usePlace(places.Current(p.session))
	if err != nil {
		return "", err
	}
	check, err := inputs.Check(p.repo, p.session)
	if err != nil {
		return "", err
	}
	check.SamePath = false
	w, err := worktree.Claim(ctx, p.repo, dir, check, worktree.ByHand)
	if err != nil {
		return "", err
	}
	unfit, err := w.Offer(ctx, commit)
	if unfit != "" {
		p.observer.Noted(fmt.Sprintf("This commit cannot be put together: %s. Skip it with: git culprit skip", unfit))
	}
	return w.Dir(), errors.Join(err, w.Close())
}
