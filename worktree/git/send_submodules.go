package git

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/private"
)

// submodules is what a Sender knows about those of its repository.
type submodules struct {
	// sources and userDir are where the user has the repository's objects and files.
	sources []string
	userDir string
	// scratch holds a repository for each submodule, which borrows the user's
	// objects and takes those that have to be fetched.
	scratch string
	// temp is the folder around scratch, unless that is in another sender's.
	temp *private.Temp

	known   map[string]Submodule // by name, as last seen in a commit
	senders map[string]*Sender   // by name
}

// Lacking maps the commits of submodules that are neither at hand nor to be
// fetched to the reason.
type Lacking map[string]error

// SendSubmodules sends the submodules of a commit, and theirs. It goes on past
// those that cannot be had, as a probe may not need them, and notes them in lacking.
func (s *Sender) SendSubmodules(ctx context.Context, commit string, lacking Lacking) error {
	file, err := Database{git: s.git}.File(ctx, commit, ".gitmodules")
	if file == nil || err != nil {
		return err
	}
	modules, err := listSubmodules(ctx, s.git, s.git, "--blob="+commit+":.gitmodules",
		"ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return err
	}
	for _, m := range modules {
		s.known[m.Name] = m
		if err := s.SendSubmodule(ctx, m, lacking); err != nil {
			return err
		}
	}
	return nil
}

// SendSubmodule sends one commit of a submodule, with its own submodules. It
// ignores m.URL, and fetches only from where this repository's commits say.
func (s *Sender) SendSubmodule(ctx context.Context, m Submodule, lacking Lacking) error {
	sub := s.senders[m.Name]
	if sub != nil && sub.sent["with submodules "+m.Commit] {
		return nil
	}
	known := s.known[m.Name]
	m.URL = known.URL
	m.Trusted = known.Trusted
	m.gitDir = known.gitDir
	dir := ""
	if s.userDir != "" {
		dir = filepath.Join(s.userDir, m.Path)
	}
	if !known.IsWanted(dir) && !m.IsWanted(dir) {
		return nil
	}
	sources := m.Sources(dir, s.sources)
	home, err := s.makeHome(m.Name)
	if err != nil {
		return err
	}
	// Nothing is checked out, so the submodule's files may as well be at home.
	m.Path = "."
	tree, err := (&Tree{Dir: home, git: s.git}).OpenSubmodule(ctx, m, filepath.Join(home, "git"), sources)
	if err != nil && tree != nil && ctx.Err() == nil {
		// A probe that needs it must ask for it, and not take it for one that stays empty.
		lacking[m.Commit] = err
		wanted := s.parcel
		wanted.Active = []string{m.Name}
		return s.deliver(ctx, wanted, nil)
	} else if err != nil {
		return err
	}
	if sub == nil {
		sub, err = newSender(ctx, tree.git, s.carry, tree.GitDir, append(slices.Clone(s.parcel.Module), m.Name))
		if err != nil {
			return err
		}
		sub.sources = sources
		sub.userDir = dir
		sub.scratch = filepath.Join(home, "modules")
		sub.partial = slices.ContainsFunc(sources, hasPromisedObjects)
		s.senders[m.Name] = sub
	}
	if err := sub.Send(ctx, m.Commit); err != nil {
		return fmt.Errorf("submodule %s: %w", m.Name, err)
	}
	before := len(lacking)
	err = sub.SendSubmodules(ctx, m.Commit, lacking)
	sub.sent["with submodules "+m.Commit] = err == nil && len(lacking) == before
	return err
}

func (s *Sender) makeHome(name string) (home string, err error) {
	if s.scratch == "" {
		s.temp, err = private.NewTemp("submodules")
		if err != nil {
			return "", err
		}
		s.scratch = s.temp.Path("modules")
	}
	home = filepath.Join(s.scratch, url.QueryEscape(name))
	return home, os.MkdirAll(home, 0o777)
}
