// Package testrepo makes small repositories for unit tests.
package testrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Repo is a repository in a temporary folder.
type Repo struct {
	Git *git.Repo
	t   *testing.T
}

// New makes a repository, which the developer's own configuration does not reach, and runs
// a script in it. The script can call `commit <name>`, which commits all files and tags that.
func New(t *testing.T, script string) Repo {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := filepath.Join(home, "repo")
	const prelude = `set -e
		git config --global user.name Dev
		git config --global user.email dev@example.com
		git init -q -b main repo
		cd repo
		commit() { git add -A; git commit -q --allow-empty -m "$1"; git tag "$1"; }
	`
	shell := exec.Command("sh", "-c", prelude+script)
	shell.Dir = home
	if out, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("make a repository: %v: %s", err, strings.TrimSpace(string(out)))
	}
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return Repo{Git: repo, t: t}
}

// Hash returns the commit that a revision names.
func (r Repo) Hash(rev string) string {
	r.t.Helper()
	hash, err := r.Git.Resolve(r.t.Context(), rev)
	if err != nil {
		r.t.Fatal(err)
	}
	return hash
}

// Write replaces a file of the checkout.
func (r Repo) Write(name, content string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.Git.Root, name), []byte(content), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

// Session returns an open session, not stored, between two revisions.
func (r Repo) Session(good, bad string, settings state.Settings) *state.Session {
	s := state.NewSession()
	s.Root = r.Git.Root
	s.Old = []state.End{{Name: good, Commit: r.Hash(good)}}
	s.New = state.End{Name: bad, Commit: r.Hash(bad)}
	s.Settings = settings
	s.Standing.Status = state.Open
	return s
}
