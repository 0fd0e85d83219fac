package engine

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/repoindex"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A catalog holds the sessions of a repository, and knows which is the current one in a checkout.
type catalog struct {
	repo  *git.Repo
	store *state.Store
	// owner is the session whose probe worktree the folder is in, if any.
	owner string
}

// currentKey names the checkout in a way that survives moving the repository.
func (c *catalog) currentKey() string {
	if c.repo.GitDir == c.repo.CommonDir {
		return "current"
	}
	return "current-" + filepath.Base(c.repo.GitDir)
}

// makeCurrent lets a stored session be found again: in this checkout without its id, and
// anywhere by its id alone.
func (c *catalog) makeCurrent(id string) {
	repoindex.Add(c.repo.CommonDir)
	if c.owner == "" {
		_ = c.store.Remember(c.currentKey(), id) // A convenience; --session works without it.
	}
}

// sessionID turns what the user typed into the id of a session that exists.
func (c *catalog) sessionID(prefix string) (string, error) {
	wanted := cmp.Or(prefix, c.owner, c.store.Recall(c.currentKey()))
	ids, err := c.store.IDs(wanted)
	list := advice.On("", "list")
	switch {
	case err != nil:
		return "", err
	case prefix == "" && (wanted == "" || len(ids) == 0):
		run := advice.On("", "run").WithBlank("<good>..<bad> -- <command>")
		return "", advice.Attach(ErrNoSession, advice.Try("start one with", run), advice.Try("see the others with", list))
	case len(ids) == 0:
		return "", advice.Attach(fmt.Errorf("%w: %q", state.ErrNotFound, prefix), advice.Try("see them all with", list))
	case len(ids) > 1:
		return "", fmt.Errorf("%q fits several sessions: %s", prefix, strings.Join(ids, ", "))
	}
	return ids[0], nil
}

func (c *catalog) load(prefix string) (*state.Session, error) {
	id, err := c.sessionID(prefix)
	if err != nil {
		return nil, err
	}
	s, err := c.store.Load(id)
	if errors.Is(err, state.ErrNewer) {
		return nil, advice.With(err, "upgrade git-culprit to open it")
	}
	return s, advice.Attach(err, advice.Try("to delete it", advice.On(id, "reset")))
}

// sessions returns those that open, the last used first, and why others do not.
func (c *catalog) sessions() (sessions []*state.Session, unreadable []string, err error) {
	ids, err := c.store.IDs("")
	for _, id := range ids {
		if s, err := c.store.Load(id); err == nil {
			sessions = append(sessions, s)
		} else if !errors.Is(err, state.ErrNotFound) {
			unreadable = append(unreadable, err.Error())
		}
	}
	slices.SortFunc(sessions, func(a, b *state.Session) int { return b.Updated.Compare(a.Updated) })
	return sessions, unreadable, err
}

func (c *catalog) lockSession(id string) (*state.Lock, error) {
	lock, err := c.store.Lock(id)
	if errors.Is(err, state.ErrBusy) {
		watch := advice.Try("watch it with", advice.On(id, "status"))
		return nil, advice.Attach(err, watch, advice.Try("pause it with", advice.On(id, "stop")))
	}
	return lock, err
}
