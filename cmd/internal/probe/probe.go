// Package probe runs the probes of a session. It opens slots on local worktrees or on
// other machines, keeps what each probe prints, and adds each result to the ledger.
package probe

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Task is something that a session's probes find out.
type Task interface {
	// Plan says what to do next. It is called again after every recorded probe.
	Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error)
	// Order says what to run for a probe of the last plan, in the slot with that index.
	Order(ctx context.Context, probe bisect.Probe, slot int) (Order, error)
}

// An Order is a probe in terms of git.
type Order struct {
	Code worktree.Probe
	// Complete, if set, adds what only the task knows to the facts before they are recorded.
	Complete func(facts *state.Probe)
}

// An Observer follows the probes. Entered and Output are called, and the writers are written to, from
// several goroutines; the rest from one.
type Observer interface {
	// Progressed is called when a probe starts or ends.
	Progressed(schedule.Progress)
	// Entered is called when the probe in a slot gets to another phase.
	Entered(slot int, phase worktree.Phase)
	// Noted tells of something that was done unasked, in one sentence.
	Noted(note string)
	// Output returns where a probe's output is to be copied, or nil.
	Output(slot int) io.WriteCloser
}

// A runner is what a slot runs probes with. After an error that wraps
// [worktree.ErrDisturbed] it is closed, and another is opened.
type runner interface {
	Probe(ctx context.Context, p worktree.Probe, out io.Writer) (failure.Result, error)
	Close() error
}

// A local is the runner for a worktree on this machine.
type local struct {
	tree *worktree.Worktree
	plan *project.Plan
}

// follow has later probes set up by a plan.
func (l *local) follow(plan *project.Plan) error {
	if plan == l.plan {
		return nil
	}
	l.plan = plan
	return plan.Fit(l.tree)
}

func (l *local) Probe(ctx context.Context, p worktree.Probe, out io.Writer) (failure.Result, error) {
	return failure.Probe(ctx, l.tree, p, out)
}

func (l *local) Close() error { return l.tree.Close() }

// A Prober belongs to whoever holds the session's lock.
type Prober struct {
	// Limits bound what is done unasked. Set them before any other use.
	Limits project.Limits

	setup    setup
	repo     *git.Repo
	store    *state.Store
	session  *state.Session
	observer Observer
	pool     *schedule.Pool[runner] // nil until a probe is needed
	// viewWorks says that the same-path view has been tried, and fits the commands.
	viewWorks bool
	// needed holds the names of the files that a build has missed without any leftovers.
	needed sync.Map
	// outputBytes is the size of the session's output, or 0 until it is counted.
	outputBytes int64
}

// New returns a Prober, which must be closed.
func New(repo *git.Repo, s *state.Session, observer Observer) *Prober {
	return &Prober{repo: repo, store: state.NewStore(repo.CommonDir), session: s, observer: observer}
}

// Run works on a task until it has a conclusion or a remedy, or until limit probes are
// recorded if that is above 0. No probe is running when it returns.
func (p *Prober) Run(ctx context.Context, task Task, limit int) error {
	size := sizeFor(ledger.InForce(p.session), limit)
	if p.pool != nil && p.pool.Size() != size {
		p.Close()
	}
	if p.pool == nil {
		if err := p.PlanSetup(ctx); err != nil {
			return err
		}
		pool, err := schedule.Open(ctx, p.poolOptions(ctx, size))
		if err != nil {
			return err
		}
		p.pool = pool
	}
	return p.pool.Run(ctx, scheduled{prober: p, task: task}, limit)
}

// Close lets go of the slots. Their worktrees stay warm, and Run opens them again.
func (p *Prober) Close() {
	if p.pool != nil {
		p.pool.Close()
		p.pool = nil
	}
}

// sizeFor says how many slots it takes to run at most limit probes. If that is fewer than
// there are launchers, all are asked, and the first to be ready is taken.
func sizeFor(t *state.Settings, limit int) schedule.Size {
	need := t.Jobs
	if limit > 0 {
		need = min(need, limit)
	}
	if config.MeasuresMachine(t) {
		need = 1
	}
	return schedule.Size{Need: need, Width: max(need, min(t.Jobs, len(t.Launchers)))}
}

func (p *Prober) poolOptions(ctx context.Context, size schedule.Size) schedule.Options[runner] {
	t := ledger.InForce(p.session)
	options := schedule.Options[runner]{
		Size:       size,
		Opener:     func(place int) (schedule.Opener[runner], error) { return p.opener(ctx, place) },
		Queued:     len(t.Launchers) > 0,
		Passing:    func(err error) bool { return errors.Is(err, worktree.ErrDisturbed) },
		Noted:      p.observer.Noted,
		Progressed: p.observer.Progressed,
	}
	// Measurements are only comparable on the machine that took the others.
	if last, ok := ledger.Read(p.session).Counting().Last(); ok && config.MeasuresMachine(t) {
		options.Opens = func(index int) bool { return index == last.Facts.Slot%size.Width }
	}
	return options
}

// opener returns the way to open the session's slots, or that in its nth further place.
func (p *Prober) opener(ctx context.Context, nth int) (schedule.Opener[runner], error) {
	if len(p.session.Settings.Launchers) > 0 {
		return p.remoteOpener(p.setup.request), nil
	}
	place, _, err := p.clearOfCheckout(ctx, places.Nth(p.session, nth))
	if err != nil {
		return nil, err
	}
	plan, err := p.planFor(ctx, place, false)
	if err != nil {
		return nil, err
	}
	dir, err := p.usePlace(place)
	return func(ctx context.Context, index int) (runner, error) {
		// Two places may share a folder.
		tree, err := worktree.Claim(ctx, p.repo, dir, plan.Check, worktree.Slot{Index: index, Place: nth})
		return &local{tree: tree}, err
	}, err
}
