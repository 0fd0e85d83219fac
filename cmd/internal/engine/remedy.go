package engine

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/state"
)

// remedy changes the session as its strategy asks. No probe may be running.
func (d *driver) remedy(ctx context.Context, remedy bisect.Remedy) (err error) {
	t := &d.s.Settings
	if (remedy == bisect.RunClean || remedy == bisect.RunAlone) && t.Confirm < confirmAfterRemedy {
		t.Confirm = confirmAfterRemedy
	}
	switch remedy {
	case bisect.RunClean:
		t.Fresh = true
		d.discard(func(p state.Probe) bool { return !p.Clean })
		d.note("Stale files from an earlier probe seem to change the result. Searching again with --fresh.")
	case bisect.RunAlone:
		t.Jobs = 1
		if last, ok := lastSlot(d.s); ok && len(t.Launchers) > 0 {
			// The one slot that is left gets a launcher that is known to work.
			t.Launchers = slices.Concat(t.Launchers[last%len(t.Launchers):], t.Launchers[:last%len(t.Launchers)])
		}
		d.discard(func(p state.Probe) bool { return !p.Alone })
		d.note("Probes disturb each other, perhaps over one port or database. Going on with -j1; to use more, let the check pick its own by $CULPRIT_SLOT.")
		if len(t.Launchers) > 0 {
			d.note("It may also be that the check behaves differently on one of the machines.")
		}
	case bisect.RunFlaky:
		t.Flaky = true
		d.note("The check is flaky: it both passed and failed on one commit. Going on with --flaky.")
	case bisect.RunElsewhere:
		d.discard(func(p state.Probe) bool { return !p.Outside })
		d.s.Outside = true
		place, _ := outsidePlace() // Probes have just run there.
		d.note("The check does not work under the git folder. This repository's probes move to %s.", place)
		if err = d.removeWorktrees(ctx); err == nil {
			err = d.store.Remember(outsideKey, place)
		}
	case bisect.LoadHistory:
		d.search, err = d.newSearch(ctx, true)
	}
	if err == nil {
		d.search.configure()
	}
	return err
}
