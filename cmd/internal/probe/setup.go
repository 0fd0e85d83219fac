package probe

import (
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

// A setup is a plan for the session's probes, and what it was made for.
type setup struct {
	request project.Request
	plan    *project.Plan
}

// PlanSetup works out how the probes get their dependencies, and says what that does
// unasked. It may move the session's worktrees out of the checkout.
func (p *Prober) PlanSetup(ctx context.Context) error {
	request, err := inputs.ProjectRequest(ctx, p.repo, p.session)
	if err != nil || p.setup.plan != nil && reflect.DeepEqual(request, p.setup.request) {
		return err
	}
	limited := request
	limited.Options.Limits = p.Limits
	plan, err := project.Survey(ctx, limited)
	if err != nil {
		return fmt.Errorf("look at the project: %w", err)
	}
	p.setup = setup{request: request, plan: plan}
	for _, note := range plan.Notes {
		p.note(note)
	}
	p.unhide(plan.Unhidden)
	p.moveOut(plan.Outside)
	return nil
}

// unhide moves a session that has not begun to the home folder, if a package is named that
// cannot work in the usual places.
func (p *Prober) unhide(reason string) {
	s := p.session
	isChosen := s.Settings.WorktreeDir != "" || len(s.Settings.Launchers) > 0
	if reason == "" || isChosen || len(s.Probes) > 0 {
		return
	}
	if cache, err := places.Outside(); err == nil && !places.IsHidden(cache) {
		p.moveOut("package.json")
		return
	}
	if place, err := places.Unhidden(); err == nil && !places.IsHidden(place) && private.Dir(place) == nil {
		s.Outside = true
		s.Unhidden = true
		p.note(fmt.Sprintf("Probes run in %s, as %s serves no file from a hidden folder (--worktree-dir).", place, reason))
	}
}

// moveOut moves the session to the cache folder, if a file of the checkout is named that
// tools must not find.
func (p *Prober) moveOut(file string) {
	if file == "" || !places.CanMove(p.session) {
		return
	}
	if place, err := places.Outside(); err == nil && private.Dir(place) == nil {
		p.session.Outside = true
		p.note(fmt.Sprintf("Probes run in %s, where tools cannot find your %s (--worktree-dir).", place, file))
	}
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
			"leave it out and have the check use relative paths; CMake and meson folders are then configured for each probe")
	}
	return nil
}
