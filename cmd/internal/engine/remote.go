package engine

import (
	"context"
	"errors"

	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/remote"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// remoteOpener deals slots to the session's launchers in turn.
func (d *driver) remoteOpener(check worktree.Check) opener {
	commands, path := d.s.Settings.Launchers, d.s.Settings.WorkerPath
	return func(ctx context.Context, index int) (runner, error) {
		launcher := remote.Launcher{Command: commands[index%len(commands)], WorkerPath: path}
		slot, err := launcher.Open(ctx, d.repo, check, index)
		return slot, hint.With(err, "if git-culprit is not on the other machine's PATH, say where it is with --worker-path",
			"see what a launcher has to do: git culprit help remote")
	}
}

// checkRemote refuses a session that workers could not run, before any is queued.
func (e *Engine) checkRemote(ctx context.Context, s *state.Session) error {
	t := &s.Settings
	if len(t.Launchers) == 0 {
		return nil
	}
	for _, command := range t.Launchers {
		if err := (remote.Launcher{Command: command}).Check(); err != nil {
			return hint.With(err, "a launcher is one command with its arguments; put anything more into a script")
		}
	}
	if len(t.Link) > 0 {
		return hint.With(remote.ErrLink, "send the files along with --copy instead")
	}
	err := e.repo.RefuseLFS(ctx, git.Range{Tips: []string{s.New.Commit}, Hidden: commitsOf(s.Old)})
	if errors.As(err, new(*git.LFSError)) {
		return hint.With(err, "probe on this machine instead, with --launcher ''")
	}
	return err
}
