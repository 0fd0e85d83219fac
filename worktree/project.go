package worktree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// A Project gives the probes of one worktree what their commits do not hold, such as
// installed dependencies. Git never sees those files: they are put in after it has
// done its work, and taken out before it does more.
type Project interface {
	// Withdraw takes out what Provide put in, also if an earlier process did that.
	Withdraw(site Site) error
	// Provide is called when a probe's code is in place, before the build.
	Provide(ctx context.Context, site Site) (Provision, error)
	// Adapt returns the command to run in place of a build, a check or an install.
	Adapt(site Site, c Command) Command
	// KindOf says what an untracked path of the user's is, for the probe that was last provided for.
	KindOf(name string) Kind
}

// ErrNeedsClean from [Project.Provide] asks to be called again in a clean worktree.
var ErrNeedsClean = errors.New("the worktree is not clean")

// A Site is a worktree as its [Project] sees it.
type Site struct {
	// Dir is the worktree's folder, and Seen is where commands find it.
	Dir, Seen string
	// Store is a folder on the same disk that lasts as long as the worktree. It may
	// not exist yet.
	Store string
	// Clean says that the probe must find nothing of earlier ones, and Leftovers
	// that the worktree holds some of their files.
	Clean, Leftovers bool
	// Output, Pins and Unlent are the probe's.
	Output io.Writer
	Pins   []Version
	Unlent bool

	w      *Worktree
	commit string
}

// A Version is one of a package that a probe must have. Only the [Project] reads it.
type Version struct {
	// Toolchain and Dir say which project has the package.
	Toolchain, Dir string
	// Replaces, if set, says which of several versions of it is meant.
	Name, Version, Replaces string
	// WasAsked says that some commit asked for such a version, whatever this one allows.
	WasAsked bool
	// MayFollow says that it may go back with the packages that need it.
	MayFollow bool
}

// A Provision is what came of [Project.Provide].
type Provision struct {
	// Leftovers says that earlier probes have added to what was provided.
	Leftovers bool
	// Borrowed and Differs are for [Result].
	Borrowed string
	Differs  []string
	// Failed, if set, is an install without which the probe cannot go on.
	Failed *Exit
}

// A Command is one to run in a worktree.
type Command struct {
	// Args may begin with NAME=value words, which set variables as in a shell.
	Args []string
	// Env holds NAME=value entries. Of several with one name, the last counts.
	Env []string
	// Subdir is the folder to run in, from the top of the worktree, with slashes.
	Subdir string
	// Needed holds untracked paths of the user's that [Check].SamePath must show, whatever their
	// kind. An install sees no others.
	Needed []string

	install bool
}

// An Exit is how an install ended.
type Exit struct {
	Code     int
	TimedOut bool
}

// Install runs a command that installs something in the worktree. Its Env is added to
// the usual one. A timeout of 0 is none.
func (s Site) Install(ctx context.Context, c Command, timeout time.Duration, out io.Writer) (Exit, error) {
	c.install = true
	exit, err := s.w.execute(ctx, s.commit, c, proc.Limit{Usual: timeout}, out)
	return Exit{Code: exit.Code, TimedOut: exit.TimedOut}, err
}

// Tracked returns the probe's files that match the pathspecs.
func (s Site) Tracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	return s.w.tree.Tracked(ctx, pathspecs...)
}

// Others returns the untracked files, and the untracked folders with a slash at the end.
func (s Site) Others(ctx context.Context) ([]string, error) { return s.w.tree.Others(ctx) }

// Refit gives later probes another check, and puts them in the care of p. The check must have
// the same place: Root, SamePath and Nest.
func (w *Worktree) Refit(check Check, p Project) (err error) {
	if w.project != nil {
		err = w.project.Withdraw(w.site(""))
	}
	w.check = check
	w.project = p
	w.built = ""
	return err
}

func (w *Worktree) site(commit string) Site {
	commit = cmp.Or(w.check.FilesOf, commit)
	return Site{Dir: w.dir, Seen: w.SeenDir(), Store: w.store.path(), Leftovers: w.leftovers, w: w, commit: commit}
}

// furnish puts a probe's code in place, then what the project provides, and last what it has
// of the user's. It returns the install that failed, if one did.
func (w *Worktree) furnish(ctx context.Context, p Probe, out io.Writer) (*Exit, error) {
	p.Clean = p.Clean || p.Reference
	if err := w.prepare(ctx, p); err != nil {
		return nil, err
	}
	if w.project != nil {
		site := w.site(p.Commit)
		site.Clean = p.Clean
		site.Output = out
		site.Pins = p.Pins
		site.Unlent = p.Unlent
		enter(ctx, Installing)
		provision, err := w.project.Provide(ctx, site)
		if errors.Is(err, ErrNeedsClean) && !p.Clean {
			p.Clean = true
			return w.furnish(ctx, p, out)
		}
		w.provision = provision
		if provision.Failed != nil || err != nil {
			return provision.Failed, err
		}
	}
	if err := spoil(w.dir, p.Spoiled); err != nil {
		return nil, err
	}
	return nil, w.lend(ctx, p)
}

// Shell returns the arguments that have the shell run a script.
func Shell(script string) []string { return proc.Shell(script) }
