package engine

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/search"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A driver holds a session's lock, and so is the one who may change it.
type driver struct {
	engine   *Engine
	repo     *git.Repo
	observer Observer
	session  *state.Session
	lock     *state.Lock
	prober   *probe.Prober
	search   *search.Search // nil until the history is read
	// fix is nil unless a cure is wanted.
	fix *search.Fix
	// told counts the probes that the observer knows of.
	told int
	// Once it knows that the search has begun, it is told what that learns too.
	hasBegun bool
	// isPending says that the search, or what follows it, needs more probes.
	isPending bool
	// heldNotes wait for the line of the probe that led to them.
	heldNotes []string
	// lastSlots are those that the search last planned for.
	lastSlots []bisect.Slot
}

func (e *Engine) newDriver(s *state.Session, lock *state.Lock) *driver {
	repo := e.repo.WithPrivateObjects(e.store.ObjectsDir(s.ID))
	prober := probe.New(repo, s, e.Observer)
	return &driver{engine: e, repo: repo, observer: e.Observer, session: s, lock: lock, prober: prober}
}

// drive locks a session, and only then reads it.
func (e *Engine) drive(prefix string) (*driver, error) {
	id, err := e.sessionID(prefix)
	if err != nil {
		return nil, err
	}
	lock, err := e.lockSession(id)
	if err != nil {
		return nil, err
	}
	s, err := e.load(id)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return e.newDriver(s, lock), nil
}

func (d *driver) close() {
	d.prober.Close()
	_ = os.RemoveAll(d.engine.store.ObjectsDir(d.session.ID)) // Otherwise they go with gc or reset.
	_ = d.lock.Unlock()                                       // The system frees it with the process at the latest.
}

// save stores the session, and then tells of the probes that are new in it.
func (d *driver) save(remaining int) error {
	if err := d.engine.store.Save(d.session); err != nil {
		return err
	}
	d.tell(remaining)
	return nil
}

func (d *driver) tell(remaining int) {
	runs := ledger.Read(d.session)
	for _, run := range runs[d.told:] {
		d.observer.Probed(result.ProbeOf(d.repo, d.session, run), remaining)
	}
	d.told = len(runs)
}

// note tells the user something, once, and keeps it for the result.
func (d *driver) note(note string) {
	d.holdNote(note)
	d.tellNotes()
}

// holdNote is note, but leaves the telling to tellNotes.
func (d *driver) holdNote(note string) {
	if !slices.Contains(d.session.Notes, note) {
		d.session.Notes = append(d.session.Notes, note)
		d.heldNotes = append(d.heldNotes, note)
	}
}

func (d *driver) tellNotes() {
	for _, note := range d.heldNotes {
		d.observer.Noted(note)
	}
	d.heldNotes = nil
}

// saveInputs gives the session its own copy of what it carries into probes.
func (d *driver) saveInputs(captured *inputs.Captured) error {
	carried, err := captured.Save()
	if err != nil {
		return err
	}
	d.session.Carried = carried
	if len(captured.Named) > 0 {
		d.note("Carrying the untracked " + strings.Join(captured.Named, ", ") + " into each probe.")
	}
	return nil
}

// pin keeps the commits that the session depends on from being collected.
func (d *driver) pin(ctx context.Context) error {
	err := worktree.Pin(ctx, d.repo, d.session.ID, revgraph.Needed(d.session))
	return revgraph.ExplainGone(ctx, d.repo, d.session, err)
}

// unpin lets go of a finished session's commits. The result stands even if that fails.
func (d *driver) unpin(ctx context.Context) {
	if err := worktree.Unpin(ctx, d.repo, worktree.Only(d.session.ID)); err != nil && ctx.Err() == nil {
		d.observer.Noted("The session still keeps its commits from git gc. Let go of them later with: git culprit gc")
	}
}

// rest leaves a session as it should be between commands, and describes it.
func (d *driver) rest(ctx context.Context) (*result.Result, error) {
	s := d.session
	isOpen, userIsInside := s.Standing.Status == state.Open, d.engine.owner == s.ID
	if isOpen {
		d.engine.rememberHead(ctx)
	} else {
		d.unpin(ctx)
	}
	if err := errors.Join(d.releaseWork(), d.showBisectHead(ctx)); err != nil {
		return nil, err
	}
	switch {
	case isOpen && s.Settings.NoCheckout:
	case isOpen && s.Standing.Next != "" && (!s.Settings.HasCheck() || userIsInside):
		return d.offer(ctx)
	case !isOpen && userIsInside:
		d.observer.Noted("This worktree stays, as you are in it. Remove it with: git culprit reset")
	case !isOpen:
		if err := d.prober.TidySoon(ctx); err != nil {
			return nil, err
		}
	}
	return result.Describe(ctx, d.repo, s)
}

// releaseWork deletes what a finished session has of the user's uncommitted changes.
func (d *driver) releaseWork() error {
	changed, err := inputs.ReleaseWork(d.repo, d.session)
	if !changed {
		return err
	}
	return d.engine.store.Save(d.session)
}

// offer puts the next commit to test into a worktree, and describes the session.
func (d *driver) offer(ctx context.Context) (*result.Result, error) {
	path, err := d.prober.Offer(ctx, d.session.Standing.Next)
	if err != nil {
		return nil, err
	}
	r, err := result.Describe(ctx, d.repo, d.session)
	if err != nil {
		return nil, err
	}
	r.Next.Path = path
	return r, nil
}
