package probe

import (
	"context"
	"errors"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/remote"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// remoteOpener deals slots to the session's launchers in turn.
func (p *Prober) remoteOpener(request project.Request) schedule.Opener[runner] {
	t := ledger.InForce(p.session)
	return func(ctx context.Context, index int) (runner, error) {
		launcher := remote.Launcher{Command: t.Launchers[index%len(t.Launchers)], WorkerPath: t.WorkerPath}
		launcher.Project = request.Options
		launcher.Project.Limits = p.Limits
		slot, err := launcher.Open(ctx, p.repo, request.Check, index)
		return slot, advice.Attach(err,
			advice.Say("if git-culprit is not on the other machine's PATH, say where it is with --worker-path"),
			advice.TryShell("see what a launcher has to do", "git culprit help remote"))
	}
}

// CheckRemote refuses a session that workers could not run, before any is queued.
func CheckRemote(ctx context.Context, repo *git.Repo, s *state.Session) error {
	t := &s.Settings
	if len(t.Launchers) == 0 {
		return nil
	}
	for _, command := range t.Launchers {
		if err := (remote.Launcher{Command: command}).Check(); err != nil {
			return advice.With(err, "a launcher is one command with its arguments; put anything more into a script")
		}
	}
	if t.NoCheckout {
		return errors.New("--no-checkout and --launcher cannot be used together")
	}
	if len(t.Link) > 0 {
		return advice.With(remote.ErrLink, "send the files along with --copy instead")
	}
	err := repo.RefuseLFS(ctx, revgraph.Given(s).Range())
	if errors.As(err, new(*git.LFSError)) {
		return advice.With(err, "probe on this machine instead, with --launcher ''")
	}
	return err
}
