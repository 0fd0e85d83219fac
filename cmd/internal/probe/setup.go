package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// A setup is how the session's probes are set up in each place, and what that was worked out for.
type setup struct {
	request project.Request
	plans   map[planKey]*project.Plan
	// outdated is a plan that the reference has shown to lack a build.
	outdated *project.Plan
}

func (s *setup) isOutdated(plan *project.Plan) bool { return plan != nil && plan == s.outdated }

type planKey struct {
	place       state.Place
	isReference bool
}

// PlanSetup works out where the probes run and how they get their dependencies, and says what
// that does unasked. Call it again when the settings change, or the reference has run.
func (p *Prober) PlanSetup(ctx context.Context) error {
	s := p.session
	check, err := inputs.Check(p.repo, s)
	if err != nil {
		return err
	}
	request, err := inputs.ProjectRequest(ctx, p.repo, s)
	if err != nil {
		return err
	}
	request.Check.Patches = check.Patches
	request.Check.SamePath = false // That is for each place to say.
	if !reflect.DeepEqual(request, p.setup.request) {
		p.setup = setup{request: request, plans: map[planKey]*project.Plan{}}
	}
	if err := p.settle(ctx); err != nil {
		return err
	}
	plan, err := p.planFor(ctx, s.Place, false)
	if err != nil {
		return err
	}
	for _, note := range plan.Notes {
		p.note(note)
	}
	return nil
}

// settle passes over the places that this system does not allow, or that do not fit the commands.
func (p *Prober) settle(ctx context.Context) error {
	s := p.session
	s.Place = places.Current(s)
	if s.Place == state.InView && !s.Settings.SamePath && !p.viewWorks {
		p.viewWorks = project.SuitsView(p.setup.request) && worktree.SamePathError(ctx) == nil
		if p.viewWorks {
			plan, err := p.planFor(ctx, state.InView, false)
			if err != nil {
				return err
			}
			p.viewWorks = plan.Check.Nest == "" // The view has no room for a folder of the probe's beside it.
		}
		if !p.viewWorks && ctx.Err() == nil {
			s.Place = state.InStore
		}
	}
	place, file, err := p.clearOfCheckout(ctx, s.Place)
	if place != s.Place {
		s.Place = place
		folder, _ := places.Folder(s, place)
		p.note(fmt.Sprintf("Probes run in %s, where tools cannot find your %s (--worktree-dir).", folder, file))
	}
	return cmp.Or(err, context.Cause(ctx))
}

// clearOfCheckout returns the next place in that of the store, if tools would look upward from
// there and find the file of the checkout that it names.
func (p *Prober) clearOfCheckout(ctx context.Context, place state.Place) (_ state.Place, file string, _ error) {
	if place != state.InStore {
		return place, "", nil
	}
	plan, err := p.planFor(ctx, place, false)
	if err != nil || plan.Outside == "" {
		return place, "", err
	}
	list := places.List(p.session)
	for _, next := range list[slices.Index(list, place)+1:] {
		if folder, err := places.Folder(p.session, next); err == nil && private.Dir(folder) == nil {
			return next, plan.Outside, nil
		}
	}
	return place, "", nil
}

// planFor returns the plan for the probes in a place, or for the reference there.
func (p *Prober) planFor(ctx context.Context, place state.Place, isReference bool) (*project.Plan, error) {
	key := planKey{place: state.InStore, isReference: isReference}
	if place == state.InView {
		key.place = place
	}
	if plan := p.setup.plans[key]; plan != nil {
		return plan, nil
	}
	request := p.setup.request
	request.Check.SamePath = place == state.InView
	request.Options.Limits = p.Limits
	request.Options.IsReference = isReference
	plan, err := project.Survey(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("look at the project: %w", err)
	}
	p.setup.plans[key] = plan
	return plan, nil
}

func (p *Prober) note(note string) {
	if !slices.Contains(p.session.Notes, note) {
		p.session.Notes = append(p.session.Notes, note)
		p.observer.Noted(note)
	}
}

// CheckSetup refuses a session whose probes could not be set up as it asks.
func CheckSetup(ctx context.Context, s *state.Session) error {
	t := &s.Settings
	switch {
	case len(t.SetupIf) > 0 && t.Setup == "" && !t.NoSetup:
		return errors.New("--setup-if needs --setup, to say what to run")
	case !t.SamePath || !t.HasCheck():
		return nil
	case s.Root == "":
		return errors.New("--same-path needs a checkout, and this repository is bare")
	case len(t.Launchers) > 0:
		return errors.New("--same-path cannot be used with --launcher, as a worker does not see your checkout")
	}
	if err := worktree.SamePathError(ctx); err != nil {
		return advice.With(fmt.Errorf("--same-path cannot work here: %w", err),
			"leave it out, and have scripts use relative paths")
	}
	return nil
}
