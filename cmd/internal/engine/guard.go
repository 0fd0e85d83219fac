package engine

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
)

// capture finds a session's inputs, and refuses any that is out of bounds.
func (e *Engine) capture(ctx context.Context, s *state.Session) (*inputs.Captured, error) {
	captured, err := inputs.Capture(ctx, e.repo, s)
	if err != nil || e.Limits.Confine == nil {
		return captured, err
	}
	for _, source := range captured.Sources() {
		if err := e.Limits.Confine(source); err != nil {
			return nil, err
		}
	}
	return captured, nil
}

// Unasked describes the commands that a session may run beside its own. It runs none.
func (e *Engine) Unasked(ctx context.Context, s *state.Session) ([]string, error) {
	if !s.Settings.HasCheck() {
		return nil, nil
	}
	request, err := inputs.ProjectRequest(ctx, e.repo, s)
	if err != nil {
		return nil, err
	}
	request.Options.Limits = e.Limits
	commands, err := project.Preview(ctx, request)
	if !s.Settings.NoSetup && s.Settings.Build == "" {
		// Only the first run shows whether the check reads any build output.
		commands = append(commands, "the project's own build, if the check reads what that writes")
	}
	return commands, err
}

// showCommands shows those that the repository has chosen, before they run.
func (d *driver) showCommands(r *config.Resolved) {
	for _, line := range r.FromRepository(&d.session.Settings) {
		if !slices.Contains(d.session.Notes, line) {
			d.session.Notes = append(d.session.Notes, line)
		}
		if d.engine.Announce != nil {
			d.engine.Announce(line)
		}
	}
}
