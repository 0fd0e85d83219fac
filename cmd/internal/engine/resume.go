package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// resume gets a stored session ready to run, with the flags that were given now.
func (d *driver) resume(ctx context.Context, in intent) error {
	s := d.session
	before := ledger.InForce(s)
	if !before.HasCheck() && !in.resolved.HasCheck() {
		return errNoCheck()
	}
	voids := d.applyFlags(in)
	if _, given := in.Flags.Get("suspect"); given || !before.HasCheck() {
		if err := d.engine.resolveSuspects(ctx, &s.Settings); err != nil {
			return err
		}
	}
	if s.Settings.FindFix != before.FindFix {
		ledger.TurnByHand(s)
	}
	if err := d.engine.admit(ctx, s); err != nil {
		return err
	}
	if voids == config.VoidsAll || !before.HasCheck() {
		if err := d.renewInputs(ctx, before.HasCheck()); err != nil {
			return err
		}
	}
	if name := inputs.Edited(d.repo, s); name != "" {
		d.observer.Noted(fmt.Sprintf("%s has changed, but this session keeps the copy that it started with. To start over: %s",
			name, advice.On(s.ID, "reset")))
	}

	voided := ledger.Void(s, voids, before.Fresh)
	if voided > 0 {
		d.note(fmt.Sprintf("The new options set aside %s.", text.Count(voided, "verdict")))
	}
	s.Thorough = voided == 0 && (s.Thorough || s.Standing.Untried)
	d.retrySkips()
	d.engine.makeCurrent(s.ID)
	return d.pin(ctx)
}

// retrySkips sets aside the skips that left the session ambiguous. What was wrong then,
// such as a missing tool, may have been put right since.
func (d *driver) retrySkips() {
	hiding := ledger.HidingSkips(d.session)
	if len(hiding) == 0 {
		return
	}
	ledger.Discard(d.session, func(r ledger.Run) bool {
		return hiding.Any(func(skip ledger.Run) bool { return skip.Index == r.Index })
	})
	d.observer.Noted("The commits whose skips hid the answer last time get another try.")
}

// applyFlags changes what the session asks for, and returns which verdicts that voids.
func (d *driver) applyFlags(in intent) config.Voids {
	s := d.session
	changes := in.Flags
	check := config.Config{Settings: s.Settings}
	if !s.Settings.HasCheck() {
		// The check brings its own options, but flags from the session's start beat those.
		changes = slices.DeleteFunc(slices.Clone(in.resolved.OfCheck), func(a config.Assignment) bool {
			_, givenNow := in.Flags.Get(a.Option.Name)
			return !givenNow && slices.Contains(s.Flags, a.Option.Name)
		})
		check = in.resolved.Config
		s.Subdir = d.repo.Prefix
	}

	voids := config.VoidsNothing
	for _, a := range changes {
		c := config.Config{Settings: s.Settings}
		config.Layer{a}.Apply(&c)
		if !slices.Equal(a.Option.Values(&s.Settings), a.Option.Values(&c.Settings)) {
			voids = max(voids, a.Option.Voids)
			ledger.Lift(s, a.Option.Name)
		} else if ledger.Overrides(s, a.Option.Name) {
			d.observer.Noted(fmt.Sprintf("This session has learned better than this --%s, and keeps to that. "+
				"Another value overrides it.", a.Option.Name))
		}
		s.Settings = c.Settings
	}
	s.Settings.Command = check.Command
	s.Settings.Exec = check.Exec
	return voids
}

// renewInputs takes the carried files anew, after the options for them have changed.
func (d *driver) renewInputs(ctx context.Context, hasProbed bool) error {
	s := d.session
	captured, err := d.engine.capture(ctx, s)
	if err != nil {
		return err
	}
	if err := d.saveInputs(captured); err != nil {
		return err
	}
	if !hasProbed || d.engine.owner == s.ID {
		return nil
	}
	// They hold the links, copies and build output of the old options.
	return probe.RemoveWorktrees(ctx, d.repo, s.ID, places.Dirs(d.repo, s))
}
