package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/search"
	"github.com/git-culprit/git-culprit/state"
)

// readHistory starts the session's search, on the range between its ends or, if whole is
// set, on all of the history.
func (d *driver) readHistory(ctx context.Context, whole bool) (err error) {
	d.told = len(d.session.Probes)
	d.search, err = search.New(ctx, search.Config{
		Repo: d.repo, Session: d.session, Cache: &d.engine.histories, Whole: whole, Limits: d.engine.Limits, Note: d.holdNote, Fix: d.fix,
	})
	return err
}

// update works out how the search stands, applies any remedy, and saves.
func (d *driver) update(ctx context.Context) error {
	if d.search == nil {
		if err := d.readHistory(ctx, false); err != nil {
			return err
		}
	}
	for {
		task := searchTask{driver: d}
		plan, err := task.Plan(ctx, d.idleSlots())
		if err != nil || plan.Remedy == 0 {
			return err
		}
		if err := d.remedy(ctx, plan); err != nil {
			return err
		}
	}
}

// idleSlots returns the slots for a plan that starts no probe. The audit trusts the best
// machine among them, so they must be those of the last real plan, or the two would disagree.
func (d *driver) idleSlots() []bisect.Slot {
	settings := ledger.InForce(d.session)
	if len(settings.Launchers) == 0 || settings.Jobs == 1 {
		return []bisect.Slot{{ID: 1}}
	}
	var idle []bisect.Slot
	for _, slot := range d.lastSlots {
		idle = append(idle, bisect.Slot{ID: slot.ID})
	}
	if len(idle) == 0 {
		for i := range settings.Jobs {
			idle = append(idle, bisect.Slot{ID: i + 1})
		}
	}
	return idle
}

// searchOn probes until the search ends, or for at most limit probes if that is above 0.
func (d *driver) searchOn(ctx context.Context, limit int) error {
	first := len(d.session.Probes)
	for d.isPending {
		left := max(0, limit-(len(d.session.Probes)-first))
		if limit > 0 && left == 0 {
			break
		}
		if err := d.prober.Run(ctx, &searchTask{driver: d, saved: true}, left); err != nil {
			return err
		}
		if err := d.update(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A searchTask is the search, with its standing saved whenever that changes.
type searchTask struct {
	driver *driver
	saved  bool
}

func (t *searchTask) Order(ctx context.Context, p bisect.Probe, slot int) (probe.Order, error) {
	defer t.driver.tellNotes()
	return t.driver.search.Order(ctx, p, slot)
}

func (t *searchTask) Plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	d, s := t.driver, t.driver.session
	defer d.tellNotes()
	d.lastSlots = slots
	d.guess(ctx)
	// A verdict is saved even if the search is being stopped.
	ctx = context.WithoutCancel(ctx)
	wasOpen := s.Standing.Status == state.Open
	plan, err := d.search.Plan(ctx, slots)
	if err == nil && t.saved && d.told == len(s.Probes) && d.isPending == (plan.Conclusion == nil) {
		return plan, nil
	}
	var standing state.Standing
	if err == nil {
		standing, err = d.search.Standing(ctx)
	}
	if err != nil && (wasOpen || d.isPending) {
		return plan, errors.Join(err, d.engine.store.Save(s))
	} else if err != nil {
		return plan, err
	}
	if d.leavesLikelyAlone(&standing) {
		standing.Likely = s.Standing.Likely
	}
	standing.Overturned = d.overturnedBy(&standing)
	s.Standing = standing
	d.isPending = d.search.IsExplaining() || standing.Status == state.Open
	t.saved = true
	if err := d.save(standing.Remaining); err != nil {
		return plan, err
	}
	d.announce()
	d.noteGuess()
	return plan, nil
}

// leavesLikelyAlone reports that the last run says nothing against the commit that has been likely.
// An earlier step of the search may want another run after one that failed on a later commit.
func (d *driver) leavesLikelyAlone(next *state.Standing) bool {
	likely := d.session.Standing.Likely
	if likely == nil || !d.hasBegun || next.Status != state.Open || next.Likely != nil || next.Blames(likely.Commit) {
		return false
	}
	last, _ := ledger.Read(d.session).Last()
	return last.Verdict != ledger.DirectionOf(d.session).Old && last.Commit != likely.Commit && last.Commit != likely.Parent
}

// overturnedBy returns the commits that have been likely, and that a new standing does not blame.
// One that the user's own undo or options take away was not overturned.
func (d *driver) overturnedBy(next *state.Standing) []state.Culprit {
	last := &d.session.Standing
	doubted := slices.Clone(last.Overturned)
	if last.Likely != nil && d.hasBegun {
		doubted = append(doubted, *last.Likely)
	}
	return slices.DeleteFunc(doubted, func(c state.Culprit) bool { return next.Blames(c.Commit) })
}

// announce tells what the search has learned, while more may still take long.
func (d *driver) announce() {
	if d.hasBegun {
		d.observer.Learned(result.Summary(d.repo, d.session))
	}
}
