package probe

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// scheduled is a task as the scheduler sees it.
type scheduled struct {
	prober *Prober
	task   Task
}

func (s scheduled) Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	return s.task.Plan(ctx, slots)
}

func (s scheduled) Patience() int { return ledger.Patience(s.prober.session) }

func (s scheduled) Begin(ctx context.Context, probe bisect.Probe, slot int) (schedule.Job[runner], error) {
	p := s.prober
	order, err := s.task.Order(ctx, probe, slot)
	if err != nil {
		return nil, err
	}
	order.Code.Clean = probe.Clean || ledger.InForce(p.session).Fresh
	order.Code.Timeout, order.Code.MayOutlast = ledger.Limit(p.session, order.Code.Commit)
	order.Code.MaxIdle = ledger.MaxIdle(p.session, probe.Purpose)
	if former := order.Code.Subdir; former != "" {
		p.note(fmt.Sprintf("Older commits have the files of %s/ in %s/, so their probes run there (--no-setup).", p.session.Subdir, former))
	}
	output, err := p.store.CreateOutput(p.session.ID, order.Code.Commit)
	if err != nil {
		return nil, err
	}
	j := &job{prober: p, order: order, purpose: probe.Purpose, slot: slot, output: output}
	if err := j.place(ctx, probe.Place); err != nil {
		return nil, errors.Join(err, output.Close(), output.Remove())
	}
	j.earlier = builtIn(p.session, slot)
	// The run of a variant may have a subject of its own.
	hasSubject := func(r state.Probe) bool { return r.Commit == j.Commit() && r.IsPlain() }
	if i := slices.IndexFunc(p.session.Probes, hasSubject); i >= 0 {
		j.subject = p.session.Probes[i].Subject
	}
	return j, nil
}

// A job is one probe, from its order to its line in the ledger.
type job struct {
	prober  *Prober
	order   Order
	purpose bisect.Purpose
	slot    int
	output  *state.Output
	// elsewhere is set for a control in another place, and plan for any probe on this machine.
	elsewhere state.Place
	plan      *project.Plan
	// earlier holds the commits whose output the worktree may have.
	earlier []string
	// follow is called once the run is in the ledger, if it is set.
	follow func() error

	// Run sets these, and the subject unless an earlier run has it.
	subject  string
	result   worktree.Result
	evidence *state.Evidence
}

// place sets the job up for the session's place, or for its nth further one.
func (j *job) place(ctx context.Context, nth int) error {
	p, code := j.prober, &j.order.Code
	if len(p.session.Settings.Launchers) > 0 {
		return nil
	}
	place, _, err := p.clearOfCheckout(ctx, places.Nth(p.session, nth))
	if err != nil {
		return err
	}
	if j.plan, err = p.planFor(ctx, place, code.Reference); err != nil {
		return err
	}
	if nth > 0 {
		j.elsewhere = places.Nth(p.session, nth)
	}
	if nth > 0 && p.session.Place == state.InView {
		code.Inputs = slices.Concat(code.Inputs, ignoredReads(p.session, j.plan))
	}
	if code.Reference {
		j.follow = func() error { return p.learnFrom(context.WithoutCancel(ctx), *code, j.plan) }
	}
	return nil
}

func (j *job) Commit() string { return j.order.Code.Commit }

func (j *job) Trial() string {
	code := j.order.Code
	code.Clean = false
	code.Timeout = 0
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%v", code)))
}

// Run is called beside the loop, so it must not change the session.
func (j *job) Run(ctx context.Context, r runner) error {
	if here, isLocal := r.(*local); isLocal {
		if err := here.follow(j.plan); err != nil {
			return errors.Join(err, j.output.Close())
		}
	}
	var describing sync.WaitGroup
	if j.subject == "" {
		describing.Go(func() { j.describe(ctx) })
	}
	out := io.Writer(j.output)
	if echo := j.prober.observer.Output(j.slot); echo != nil {
		defer echo.Close()
		out = io.MultiWriter(out, echo)
	}
	withPhases := worktree.WithPhases(ctx, func(phase worktree.Phase) { j.prober.observer.Entered(j.slot, phase) })
	j.prober.observer.Entered(j.slot, "")
	read, err := j.probe(withPhases, r, out)
	j.result = read.Run
	j.evidence = read.Evidence
	describing.Wait()
	if errors.As(err, new(*worktree.SubmoduleError)) && j.order.Code.Onto == "" {
		skip := advice.At(j.prober.session.ID, "skip", text.Short(j.Commit()))
		err = advice.Attach(err, advice.Try("if it is gone for good", skip))
	}
	return errors.Join(err, j.output.Close())
}

func (j *job) describe(ctx context.Context) {
	if info, err := j.prober.repo.Commits(ctx, j.Commit()); err == nil {
		j.subject = info[0].Subject
	}
}

func (j *job) Drop() {
	_ = j.output.Remove() // Otherwise it goes with the session.
}

func (j *job) Record(ran schedule.Conditions) error {
	s := j.prober.session
	if ledger.Aborts(&s.Settings, j.result) {
		err := fmt.Errorf("exit code %d on %s is one of --abort-on", j.result.ExitCode, text.Short(j.Commit()))
		return advice.With(err, "its output is in "+filepath.Join(j.prober.store.OutputDir(s.ID), j.output.Name()))
	}
	facts := ledger.Facts(&s.Settings, j.result)
	facts.Commit = j.order.Code.Commit
	facts.Onto = j.order.Code.Onto
	facts.Evidence = j.evidence
	if e := j.evidence; e != nil && len(e.Reports) > 0 {
		j.prober.note(fmt.Sprintf("Reading the tests' results from the %s report; --no-reports turns that off.", e.Reports[0]))
	}
	facts.Subject = j.subject
	facts.Purpose = string(j.purpose)
	facts.Output = j.output.Name()
	facts.Slot = ran.Slot
	facts.Alone = ran.Alone
	facts.Elsewhere = j.elsewhere
	facts.IsReference = j.order.Code.Reference
	facts.Discarded = j.prober.setup.isOutdated(j.plan)
	if j.order.Complete != nil {
		j.order.Complete(&facts)
	}
	ledger.Add(s, facts)
	if err := j.prober.limitOutput(j.output.Size()); err != nil {
		j.prober.observer.Noted(fmt.Sprintf("The output stays too long: %v.", err)) // That must not cost the verdict.
	}
	if j.follow != nil {
		return j.follow()
	}
	return nil
}
