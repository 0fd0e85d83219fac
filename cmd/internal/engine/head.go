package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// With git bisect, the commit under test is the checkout's HEAD or BISECT_HEAD. This file
// serves the habits that come from that.

// headKey remembers the checkout's HEAD when a commit was last offered there.
func (c *catalog) headKey() string { return "head-" + c.currentKey() }

// bisectHeadKey remembers the session that has set the checkout's BISECT_HEAD.
func (c *catalog) bisectHeadKey() string { return "bisect-head-" + c.currentKey() }

func (c *catalog) rememberHead(ctx context.Context) {
	if c.owner == "" {
		head, _ := c.repo.Resolve(ctx, "HEAD")
		_ = c.store.Remember(c.headKey(), head) // Without it, no move is noticed.
	}
}

// Meant returns the revisions for a verdict that names none. They are none if it is about
// the commit that waits. If the user has checked out another since that was offered, it is
// about HEAD while the ends are still being named, and after that it is refused.
func (e *Engine) Meant(ctx context.Context, id, term string) ([]string, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	before := e.store.Recall(e.headKey())
	head, _ := e.repo.Resolve(ctx, "HEAD")
	hasMoved := e.owner == "" && before != "" && head != "" && head != before
	if !hasMoved || head == s.Standing.Next || s.Standing.Status != state.Open {
		return nil, nil
	}
	bounds, err := revgraph.BoundsOf(ctx, e.repo, s)
	if err != nil {
		return nil, err
	}
	namesAnEnd := bounds.Assumed
	if !namesAnEnd && len(bounds.Old) == 0 {
		namesAnEnd, err = e.repo.IsAncestor(ctx, head, bounds.New)
	}
	switch {
	case err != nil:
		return nil, err
	case namesAnEnd:
		e.Observer.Noted(fmt.Sprintf("HEAD has moved, so this verdict is about %s.", text.Short(head)))
		return []string{head}, nil
	case s.Standing.Next == "":
		return nil, nil
	}
	offered := text.Short(s.Standing.Next)
	return nil, advice.Attach(fmt.Errorf("HEAD has moved since %s was offered, so say which one you tested", offered),
		advice.Try("for the one that was offered", advice.At(id, term, offered)),
		advice.Try("for your checkout's "+text.Short(head), advice.At(id, term, "HEAD")))
}

// showBisectHead has the checkout's BISECT_HEAD name the commit that waits in a search by
// hand with --no-checkout, and only for as long as one does.
func (d *driver) showBisectHead(ctx context.Context) error {
	s, e := d.session, d.engine
	waits := s.Standing.Status == state.Open && s.Standing.Next != "" && !s.Settings.HasCheck()
	if !waits || !s.Settings.NoCheckout {
		return e.dropBisectHead(ctx, s.ID)
	}
	if err := e.store.Remember(e.bisectHeadKey(), s.ID); err != nil {
		return err
	}
	err := e.repo.SetBisectHead(ctx, s.Standing.Next)
	if errors.Is(err, git.ErrBisecting) {
		d.observer.Noted("BISECT_HEAD is left alone, as " + err.Error() + ".")
		return nil
	}
	return err
}

// dropBisectHead deletes the checkout's BISECT_HEAD, if a session has set it.
func (c *catalog) dropBisectHead(ctx context.Context, id string) error {
	if c.store.Recall(c.bisectHeadKey()) != id {
		return nil
	}
	if err := c.repo.SetBisectHead(ctx, ""); err != nil && !errors.Is(err, git.ErrBisecting) {
		return err
	}
	return c.store.Remember(c.bisectHeadKey(), "")
}
