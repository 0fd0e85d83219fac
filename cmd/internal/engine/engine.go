// Package engine drives sessions. The command line and the MCP server are two
// faces of it, and both get a [Result].
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/repoindex"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ErrNoSession is returned when a command needs the current session and there is
// none.
var ErrNoSession = errors.New("there is no session in this checkout")

// An Engine works in one repository, from one folder. Its methods may run at the
// same time. Those that take a session id accept any unique prefix, and "" for the
// current session.
type Engine struct {
	// Observer is told what happens. Set it before any other use.
	Observer Observer
	// Admit, if set, may refuse a session before it takes files from its checkout or
	// runs anything. It sees the very settings that would be used.
	Admit func(s *state.Session, checkout string) error

	repo  *git.Repo
	store *state.Store
	// root is the user's checkout, also when the folder is in a probe worktree.
	root string
	// owner is the session whose probe worktree the folder is in, if any.
	owner string
	// walked is the history of the last draft, until a search takes it.
	walked atomic.Pointer[history]
}

// New returns the engine for a repository.
func New(repo *git.Repo) *Engine {
	e := &Engine{Observer: Silent{}, repo: repo, store: state.NewStore(repo.CommonDir), root: repo.Root, owner: worktree.Owner(repo)}
	if s, err := e.store.Load(e.owner); err == nil {
		e.root = s.Root
	}
	return e
}

// Place is where the user's relative paths start.
func (e *Engine) Place() config.Place {
	return config.Place{Root: cmp.Or(e.root, e.repo.CommonDir), Prefix: e.repo.Prefix, Bare: e.root == ""}
}

// Sources reads the configuration.
func (e *Engine) Sources(ctx context.Context) (*config.Sources, error) {
	return config.Load(ctx, e.repo, e.Place())
}

// RefNames lists branches and tags, for completion.
func (e *Engine) RefNames(ctx context.Context) ([]string, error) { return e.repo.RefNames(ctx) }

// checkout is the session's checkout or, if that has moved, the present one.
func (e *Engine) checkout(s *state.Session) string {
	if _, err := os.Stat(filepath.Join(s.Root, ".git")); err == nil || s.Root == "" {
		return s.Root
	}
	return e.repo.Root
}

// currentKey names the checkout in a way that survives moving the repository.
func (e *Engine) currentKey() string {
	if e.repo.GitDir == e.repo.CommonDir {
		return "current"
	}
	return "current-" + filepath.Base(e.repo.GitDir)
}

func (e *Engine) admit(s *state.Session) error {
	if s.Settings.HasCheck() && !utf8.ValidString(s.Subdir) {
		return hint.With(fmt.Errorf("a session cannot store the folder name %q, which is not UTF-8 text", s.Subdir),
			"search from a folder above it, with a script that changes to this one")
	}
	if e.Admit == nil {
		return nil
	}
	return e.Admit(s, e.checkout(s))
}

// makeCurrent lets a stored session be found again: in this checkout without its id,
// and anywhere by its id alone.
func (e *Engine) makeCurrent(id string) {
	repoindex.Add(e.repo.CommonDir)
	if e.owner == "" {
		_ = e.store.Remember(e.currentKey(), id) // A convenience; --session works without it.
	}
}

// sessionID turns what the user typed into the id of a session that exists.
func (e *Engine) sessionID(prefix string) (string, error) {
	wanted := cmp.Or(prefix, e.owner, e.store.Recall(e.currentKey()))
	ids, err := e.store.IDs(wanted)
	switch {
	case err != nil:
		return "", err
	case prefix == "" && (wanted == "" || len(ids) == 0):
		return "", hint.With(ErrNoSession, "start one with: git culprit run <good>..<bad> -- <command>", "see the others with: git culprit list")
	case len(ids) == 0:
		return "", hint.With(fmt.Errorf("%w: %q", state.ErrNotFound, prefix), "see them all with: git culprit list")
	case len(ids) > 1:
		return "", fmt.Errorf("%q fits several sessions: %s", prefix, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

func (e *Engine) load(prefix string) (*state.Session, error) {
	id, err := e.sessionID(prefix)
	if err != nil {
		return nil, err
	}
	s, err := e.store.Load(id)
	if errors.Is(err, state.ErrNewer) {
		return nil, hint.With(err, "upgrade git-culprit to open it")
	}
	return s, hint.With(err, "to delete it: git culprit reset --session "+id)
}

// resolve returns the commit that the user means.
func (e *Engine) resolve(ctx context.Context, rev string) (string, error) {
	hash, err := e.repo.Resolve(ctx, rev)
	if shallow, _ := e.repo.ShallowCommits(); errors.Is(err, git.ErrUnknownRevision) && len(shallow) > 0 {
		return "", hint.With(err, "this clone is shallow; get the rest with: git fetch --unshallow --tags")
	}
	return hash, err
}

// IsRevision reports whether a word names a commit.
func (e *Engine) IsRevision(ctx context.Context, word string) bool {
	_, err := e.repo.Resolve(ctx, word)
	return err == nil
}

// An Observer follows a search. Output is called, and its writers are written to,
// from several goroutines; the rest from one.
type Observer interface {
	// Began is called once the history is read.
	Began(*Result)
	// Probed is called for each probe once it is saved.
	Probed(p Probe, remaining int)
	// Progressed is called when a probe starts or ends.
	Progressed(Progress)
	// Noted tells of something that the engine did unasked, in one sentence.
	Noted(note string)
	// Output returns where a probe's output is to be copied, or nil.
	Output(slot int) io.WriteCloser
}

// Silent is an Observer that does nothing.
type Silent struct{}

func (Silent) Began(*Result)             {}
func (Silent) Probed(Probe, int)         {}
func (Silent) Progressed(Progress)       {}
func (Silent) Noted(string)              {}
func (Silent) Output(int) io.WriteCloser { return nil }

// UserPath returns the absolute form of a file name that the user typed.
func (e *Engine) UserPath(name string) (string, error) {
	if e.repo.Root == "" {
		return filepath.Abs(name)
	}
	return config.Place{Root: e.repo.Root, Prefix: e.repo.Prefix}.Abs(name)
}
