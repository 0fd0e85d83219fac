package engine

import (
	"context"
	"errors"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// outsideKey remembers that a repository's checks do not work under its git folder.
const outsideKey = "outside"

const aloneNote = "Probes disturb each other, perhaps over one port or database. " +
	"Going on with -j1; to use more, let the check pick its own by $CULPRIT_SLOT."

// remedy adjusts the session as its strategy asks, and says so. No probe may be running.
func (d *driver) remedy(ctx context.Context, plan bisect.Plan) error {
	setAside := ledger.Adjust(d.session, plan)
	d.search.Configure()
	switch plan.Remedy {
	case bisect.RunClean:
		d.note("Stale files from an earlier probe seem to change the result. Searching again with --fresh.")
	case bisect.RunAlone:
		d.note(aloneNote)
		if len(d.session.Settings.Launchers) > 0 {
			d.note("It may also be that the check behaves differently on one of the machines.")
		}
	case bisect.RunOnOneMachine:
		d.note("The check behaves differently from machine to machine. Going on with -j1, where it passed most.")
	case bisect.Pause:
		outage := result.Outage(d.repo, d.session, setAside)
		return errors.Join(d.update(ctx), outage)
	case bisect.RunFlaky:
		d.note("The check is flaky: it both passed and failed on one commit. Going on with --flaky.")
	case bisect.RunElsewhere:
		place, _ := places.Outside() // Probes have just run there.
		d.note("The check does not work under the git folder. This repository's probes move to " + place + ".")
		if err := d.prober.Tidy(ctx); err != nil {
			return err
		}
		return d.engine.store.Remember(outsideKey, place)
	case bisect.LoadHistory:
		return d.readHistory(ctx, true)
	}
	return nil
}
