package engine

import (
	"context"
	"errors"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
)

// placeKey remembers the first place in which a repository's checks were seen to work.
const placeKey = "place"

const aloneNote = "Probes disturb each other, perhaps over one port or database. " +
	"Going on with -j1; to use more, let the check pick its own by $CULPRIT_SLOT."

// remedy adjusts the session as its strategy asks, and says so. No probe may be running.
func (d *driver) remedy(ctx context.Context, plan bisect.Plan) error {
	if plan.Remedy == bisect.RunElsewhere {
		return d.move(ctx, places.Nth(d.session, plan.Place))
	}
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
	case bisect.RunUnpiped:
		d.note("The check prints a failure, but the pipe at its end loses the exit code. Going on without that pipe; " +
			"--no-output-changes turns this off.")
		d.prober.Close() // Its slots have the old command.
	case bisect.LoadHistory:
		return d.readHistory(ctx, true)
	}
	return nil
}

// move has all probes run in a place where the check was seen to work, and later sessions too.
func (d *driver) move(ctx context.Context, place state.Place) error {
	s := d.session
	folder, err := places.Folder(s, place)
	if err != nil {
		return err
	}
	why := map[state.Place]string{
		state.InStore: "The check does not work at your checkout's path",
		state.InCache: "The check does not work under the git folder",
		state.InHome:  "The check does not work under a hidden folder",
	}[place]
	d.note(why + ". This repository's probes move to " + places.Dir(d.repo, s, folder) + ".")
	ledger.Move(s, place)
	if err := errors.Join(d.prober.Tidy(ctx), d.prober.PlanSetup(ctx)); err != nil {
		return err
	}
	d.search.Configure()
	return d.engine.store.Remember(placeKey, string(place))
}
