package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
)

// A Request says which search the user wants.
type Request struct {
	// Session, if set, picks a session that exists.
	Session string
	// Given has the ends too, as the options good and bad.
	config.Given
	// Sources is the configuration. If it is nil, it is read.
	Sources *config.Sources
}

func (r Request) namesEnds() bool {
	_, good := r.Flags.Get("good")
	_, bad := r.Flags.Get("bad")
	_, since := r.Flags.Get("since")
	return good || bad || since
}

// An intent is a request with the settings that it comes to.
type intent struct {
	Request
	engine   *Engine
	resolved *config.Resolved
}

func (e *Engine) intent(ctx context.Context, req Request, useDefaultCheck bool) (in intent, err error) {
	if req.Sources == nil {
		if req.Sources, err = e.Sources(ctx); err != nil {
			return in, err
		}
	}
	resolved, err := req.Sources.Resolve(req.Given, useDefaultCheck)
	return intent{Request: req, engine: e, resolved: resolved}, err
}

// Start opens a session and runs no probe. If it has no check, the first commit to test
// by hand is put into a worktree.
func (e *Engine) Start(ctx context.Context, req Request) (*result.Result, error) {
	return e.start(ctx, req, func(*state.Session) error { return nil })
}

// Open returns the id of the session that [Engine.Run] would drive, and starts it if need be.
func (e *Engine) Open(ctx context.Context, req Request) (string, error) {
	in, err := e.intent(ctx, req, true)
	if err != nil {
		return "", err
	}
	if !in.resolved.HasCheck() {
		return "", errNoCheck()
	}
	id, _, err := in.choose(ctx)
	if id != "" || err != nil {
		return id, err
	}
	r, err := e.Start(ctx, req)
	if err != nil {
		return "", err
	}
	return r.ID, nil
}

// start lets begin add to the session before anything of it is stored.
func (e *Engine) start(ctx context.Context, req Request, begin func(*state.Session) error) (*result.Result, error) {
	in, err := e.intent(ctx, req, false)
	if err != nil {
		return nil, err
	}
	s, err := in.draft(ctx)
	if err != nil {
		return nil, err
	}
	if err := begin(s); err != nil {
		return nil, err
	}
	captured, err := e.prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	d, err := e.create(ctx, s, captured)
	if err != nil {
		return nil, err
	}
	defer d.close()
	d.showCommands(in.resolved)
	if err := e.store.Save(s); err != nil {
		return nil, err
	}
	return d.rest(ctx)
}

// draft makes a session in memory, with ends that make sense.
func (in intent) draft(ctx context.Context) (*state.Session, error) {
	s := state.NewSession()
	s.Root = in.engine.root
	s.Subdir = in.engine.repo.Prefix
	s.Settings = in.resolved.Settings
	s.Place = state.Place(in.engine.store.Recall(placeKey))
	for _, a := range in.resolved.OfCheck {
		if !in.resolved.HasCheck() && a.Option.Group == config.Search && a.Option.Name != "check" {
			s.Flags = append(s.Flags, a.Option.Name)
		}
	}
	if err := revgraph.SetEnds(ctx, in.engine.repo, &in.engine.histories, s, in.resolved.Good, in.resolved.Bad); err != nil {
		return nil, err
	}
	if err := in.engine.resolveSuspects(ctx, &s.Settings); err != nil {
		return nil, err
	}
	if err := in.applySince(ctx, s); err != nil {
		return nil, err
	}
	return s, checkTerms(&s.Settings)
}

// applySince lets a date choose the old end. One from the configuration gives way to a commit.
func (in intent) applySince(ctx context.Context, s *state.Session) error {
	_, isFlag := in.resolved.OfCheck.Get("since")
	switch {
	case in.resolved.Since == "" || len(in.resolved.Good) > 0 && !isFlag:
		return nil
	case len(in.resolved.Good) > 0:
		return fmt.Errorf("the good end is given twice: %s and --since %s", in.resolved.Good[0], in.resolved.Since)
	}
	sessions, _, err := in.engine.sessions()
	if err != nil {
		return err
	}
	return revgraph.SetSince(ctx, in.engine.repo, s, in.resolved.Since, sessions)
}

func checkTerms(t *state.Settings) error {
	turnsSides := t.TermOld == "new" || t.TermNew == "old"
	turnsVerdicts := !t.FindFix && (t.TermOld == "bad" || t.TermNew == "good")
	switch {
	case t.TermOld != "" && t.TermOld == t.TermNew:
		return fmt.Errorf("--term-old and --term-new are both %q", t.TermOld)
	case turnsSides || turnsVerdicts:
		err := errors.New("a term cannot turn good, bad, old or new into its opposite")
		return advice.With(err, "if the old end fails and the new one passes, use --find-fix")
	}
	return nil
}

// prepare does all that can refuse a drafted session, and writes nothing.
func (e *Engine) prepare(ctx context.Context, s *state.Session) (*inputs.Captured, error) {
	if err := e.admit(ctx, s); err != nil {
		return nil, err
	}
	return e.capture(ctx, s)
}

// create stores a prepared session. If that fails, nothing of it is left.
func (e *Engine) create(ctx context.Context, s *state.Session, captured *inputs.Captured) (*driver, error) {
	lock, err := e.store.Lock(s.ID)
	if err != nil {
		return nil, err
	}
	d := e.newDriver(s, lock)
	for _, note := range s.Notes {
		e.Observer.Noted(note)
	}
	err = d.saveInputs(captured)
	if err == nil {
		err = d.update(ctx)
	}
	// Pins come after the session's file, or a kill in between would leave some that no later run lets go of.
	if err == nil {
		err = d.pin(ctx)
	}
	if err != nil {
		defer d.close()
		d.unpin(context.WithoutCancel(ctx))
		return nil, errors.Join(err, e.store.Delete(s.ID))
	}
	e.makeCurrent(s.ID)
	return d, nil
}
