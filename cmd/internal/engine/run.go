package engine

import (
	"context"
	"errors"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// ErrNoCheck is returned when probes are to run and nothing says what.
var ErrNoCheck = errors.New("no check was given")

func errNoCheck() error {
	return advice.Attach(ErrNoCheck,
		advice.Try("put the command after --", advice.On("", "run").WithBlank("<good>..<bad> -- make test")),
		advice.Try("or search by hand", advice.On("", "start").WithBlank("<bad> <good>")))
}

// Run searches to the end, or for at most limit probes if that is above 0. It goes on
// with an unfinished session that fits the request, or else starts one.
func (e *Engine) Run(ctx context.Context, req Request, limit int) (*result.Result, error) {
	in, err := e.intent(ctx, req, true)
	if err != nil {
		return nil, err
	}
	d, isNew, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if !isNew {
		if err := d.resume(ctx, in); err != nil {
			return nil, err
		}
	}
	d.showCommands(in.resolved)
	return d.run(ctx, limit, advice.Resume(d.session.ID))
}

// Step runs one probe of a session that exists.
func (e *Engine) Step(ctx context.Context, req Request) (*result.Result, error) {
	id, err := e.sessionID(req.Session)
	if err != nil {
		return nil, err
	}
	req.Session = id
	return e.Run(ctx, req, 1)
}

// open drives the session that a request means, and reports whether it had to be made.
func (in intent) open(ctx context.Context) (d *driver, isNew bool, err error) {
	id, draft, err := in.choose(ctx)
	if err != nil {
		return nil, false, err
	}
	if id != "" {
		d, err = in.engine.drive(id)
		return d, false, err
	}
	captured, err := in.engine.prepare(ctx, draft)
	if err != nil {
		return nil, false, err
	}
	// Commands that are started together take turns, so the later ones find the first one's session.
	turn, err := in.engine.store.LockStart(ctx)
	if err != nil {
		return nil, false, err
	}
	defer turn.Unlock() //nolint:errcheck // The system frees it with the process at the latest.
	if twin := in.startedSince(draft); twin != "" {
		d, err = in.engine.drive(twin)
		return d, false, err
	}
	d, err = in.engine.create(ctx, draft, captured)
	return d, true, err
}

// run searches until the end or the limit of probes, which is 0 for none. After a pause, again goes on.
func (d *driver) run(ctx context.Context, limit int, again advice.Command) (*result.Result, error) {
	ctx, done := d.stoppable(ctx)
	defer done()
	if err := d.probeAll(ctx, limit); err != nil {
		return nil, probe.Paused(again, err)
	}
	return d.rest(ctx)
}

func (d *driver) probeAll(ctx context.Context, limit int) error {
	s := d.session
	d.prober.Limits = d.engine.Limits
	if err := d.update(ctx); err != nil {
		return err
	}
	d.observer.Began(result.Summary(d.repo, s))
	d.hasBegun = true
	d.announce()
	if d.isPending {
		if err := d.prober.PlanSetup(ctx); err != nil {
			return err
		}
		d.search.Configure()
	}
	return d.searchOn(ctx, limit)
}
