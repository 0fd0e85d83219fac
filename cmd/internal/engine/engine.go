// Package engine has the operations on a session: run, mark, explain, reset and so on.
// The command line and the MCP server are two faces of it, and both get
// a [result.Result].
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"unicode/utf8"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ErrNoSession is returned when a command needs the current session and there is none.
var ErrNoSession = errors.New("there is no session in this checkout")

// An Engine works in one repository, from one folder. Its methods may run at the same
// time. Those that take a session id accept any unique prefix, and "" for the current
// session.
type Engine struct {
	// Observer is told what happens. Set it before any other use.
	Observer Observer
	// Admit, if set, may refuse a session before it takes files from its checkout or
	// runs anything. It sees the very settings that would be used.
	Admit func(s *state.Session, checkout string) error
	// Limits bound what sessions do unasked, and which files they take.
	Limits project.Limits
	// Announce, if set, shows a command that the repository has chosen. Unlike progress,
	// nothing in the repository can silence it.
	Announce func(line string)

	catalog
	// root is the user's checkout, also when the folder is in a probe worktree.
	root      string
	histories revgraph.Cache
}

// New returns the engine for a repository.
func New(repo *git.Repo) *Engine {
	sessions := catalog{repo: repo, store: state.NewStore(repo.CommonDir), owner: worktree.Owner(repo)}
	e := &Engine{Observer: Silent{}, catalog: sessions, root: repo.Root}
	if s, err := e.store.Load(e.owner); err == nil {
		e.root = s.Root
	}
	return e
}

// Place is where the user's relative paths start.
func (e *Engine) Place() config.Place {
	return config.Place{Root: cmp.Or(e.root, e.repo.CommonDir), Prefix: e.repo.Prefix, Bare: e.root == ""}
}

// UserPath returns the absolute form of a file name that the user typed.
func (e *Engine) UserPath(name string) (string, error) {
	if e.repo.Root == "" {
		return filepath.Abs(name)
	}
	return config.Place{Root: e.repo.Root, Prefix: e.repo.Prefix}.Abs(name)
}

// Sources reads the configuration.
func (e *Engine) Sources(ctx context.Context) (*config.Sources, error) {
	return config.Load(ctx, e.repo, e.Place())
}

// RefNames lists branches and tags, for completion.
func (e *Engine) RefNames(ctx context.Context) ([]string, error) { return e.repo.RefNames(ctx) }

// IsRevision reports whether a word names a commit, or is meant to as a version.
func (e *Engine) IsRevision(ctx context.Context, word string) bool {
	_, err := e.repo.Resolve(ctx, word)
	return err == nil || revgraph.IsVersion(word)
}

// admit refuses a session that could not or may not run.
func (e *Engine) admit(ctx context.Context, s *state.Session) error {
	if s.Settings.HasCheck() && !utf8.ValidString(s.Subdir) {
		err := fmt.Errorf("a session cannot store the folder name %q, which is not UTF-8 text", s.Subdir)
		return advice.With(err, "search from a folder above it, with a script that changes to this one")
	}
	if t := &s.Settings; t.Expect != "" && (t.BadIf != "" || t.OutputChanges || t.Metric != "" || t.Test != "") {
		return errors.New("--expect alone says what is good, so it cannot be used with --bad-if, --output-changes, --metric or --test")
	}
	if e.Admit != nil {
		if err := e.Admit(s, places.Checkout(e.repo, s)); err != nil {
			return err
		}
	}
	if err := probe.CheckSetup(ctx, s); err != nil {
		return err
	}
	return probe.CheckRemote(ctx, e.repo, s)
}

// An Observer follows a search.
type Observer interface {
	probe.Observer
	// Began is called once the history is read.
	Began(*result.Result)
	// Learned is called after that, whenever the standing may have changed.
	Learned(*result.Result)
	// Probed is called for each probe once it is saved.
	Probed(p result.Probe, remaining int)
}

// Silent is an Observer that does nothing.
type Silent struct{}

func (Silent) Began(*result.Result)         {}
func (Silent) Learned(*result.Result)       {}
func (Silent) Probed(result.Probe, int)     {}
func (Silent) Progressed(schedule.Progress) {}
func (Silent) Entered(int, worktree.Phase)  {}
func (Silent) Noted(string)                 {}
func (Silent) Output(int) io.WriteCloser    { return nil }
