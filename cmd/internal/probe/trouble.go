package probe

import (
	"errors"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Paused adds what to do about it to an error that has paused a command on a session.
func Paused(again advice.Command, err error) error {
	return advice.Attach(err, append(curesFor(again.Session, err), advice.Try("the verdicts so far are kept; go on with", again))...)
}

func curesFor(session string, err error) []advice.Advice {
	var module *worktree.SubmoduleError
	switch {
	case errors.As(err, new(*git.LFSError)):
		local := advice.Resume(session, advice.Set("launcher", ""))
		return []advice.Advice{advice.Try("probe on this machine instead", local)}
	case errors.As(err, &module):
		const fetch = "git submodule update --init --recursive && git submodule foreach --recursive git fetch"
		return []advice.Advice{
			advice.TryShell("fetch it with", fetch),
			advice.TryShell("or leave it out of probes", text.Quote("git", "config", "submodule."+module.Name+".update", "none")),
		}
	case errors.Is(err, git.ErrPromisor):
		const why = "this partial clone lacks files, and its remote did not give them; "
		return []advice.Advice{
			advice.TryShell(why+"once it can be reached, get them all with", "git fetch --refetch --no-filter"),
		}
	case errors.Is(err, git.ErrLFSFilter):
		return []advice.Advice{
			advice.TryShell("get the large files with", "git lfs fetch --all"),
			advice.TryShell("or probe without them", "GIT_LFS_SKIP_SMUDGE=1 "+advice.Resume(session).String()),
		}
	}
	return nil
}
