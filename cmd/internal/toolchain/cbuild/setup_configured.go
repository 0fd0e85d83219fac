package cbuild

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A configuredFolder is one in which the user has run a configure script. What that wrote fits today's
// sources, and many projects have no rule that would renew it. So a probe starts from the user's
// files, and runs its own script whenever the files that the script reads are not those of the last time.
type configuredFolder struct {
	// name is the folder, and source the one with the script. They may be the same.
	name, source string
	flags        []string
	// isAutoconf says that a commit without the script can make it.
	isAutoconf bool
	// inputs are pathspecs for the files that it reads, and usersKey stands for the user's.
	inputs   []string
	usersKey string
	// makefile is one file that it writes, and made holds all the user's paths that a probe makes anew.
	makefile string
	made     []string
}

// addTo has each probe configured.
func (f *configuredFolder) addTo(ctx context.Context, s *toolchain.Survey) error {
	inputs, err := s.Repo.Tracked(ctx, f.inputs...)
	f.usersKey = toolchain.DigestFiles(s.Root, inputs)
	s.Owned = append(s.Owned, f.made...)
	s.Hidden = append(s.Hidden, f.made...)
	s.Parts = append(s.Parts, f)
	shown := text.Quote(append([]string{"./configure"}, f.flags...)...)
	s.Note("Probes are configured as your checkout is: %s (--no-setup).", shown)
	if f.isAutoconf {
		shown = "autoreconf -fi, or else the project's own script for that, and " + shown
	}
	s.WillRun(shown)
	return err
}

func (f *configuredFolder) Provide(ctx context.Context, p toolchain.Probe) error {
	site := p.Site()
	inputs, err := site.Tracked(ctx, f.inputs...)
	if err != nil || !files.Reachable(site.Dir, f.makefile) {
		return err
	}
	// The stamp holds the key of the files that the worktree was last configured from.
	stamp := filepath.Join(site.Store, "configured")
	last := text.OfFile(stamp)
	switch isLent, err := site.StartFromUsers(ctx, f.made); {
	case err != nil:
		return err
	case isLent:
		last = f.usersKey
	}
	key := toolchain.DigestFiles(site.Dir, inputs)
	if key != last || site.Clean || !files.Exists(filepath.Join(site.Dir, f.makefile)) {
		if err := errors.Join(os.RemoveAll(stamp), os.MkdirAll(filepath.Join(site.Dir, f.name), 0o777)); err != nil {
			return err
		}
		if succeeded, err := f.configure(ctx, p, slices.Contains(inputs, path.Join(f.source, "configure"))); !succeeded {
			return err
		}
	}
	return errors.Join(os.MkdirAll(site.Store, 0o777), os.WriteFile(stamp, []byte(key), 0o666))
}

// configure keeps what it makes for later probes. Few projects have git ignore all of that.
func (f *configuredFolder) configure(ctx context.Context, p toolchain.Probe, hasScript bool) (succeeded bool, err error) {
	made, err := p.Added(ctx, func() (err error) {
		succeeded, err = f.runScript(ctx, p, hasScript)
		return err
	})
	err = errors.Join(err, p.Site().Keep(made))
	return succeeded && err == nil, err
}

func (f *configuredFolder) runScript(ctx context.Context, p toolchain.Probe, hasScript bool) (succeeded bool, err error) {
	way, _ := filepath.Rel(f.name, f.source) // Both start at the top.
	configure := worktree.Command{Args: append([]string{filepath.ToSlash(way) + "/configure"}, f.flags...), Subdir: f.name}
	switch {
	case f.isAutoconf:
		configure.Args = slices.Insert(configure.Args, 0, "sh")
	case !hasScript:
		return true, nil // The commit is from before there was one.
	}
	if !hasScript {
		if succeeded, err := makeScript(ctx, p, f.source); !succeeded {
			return false, err
		}
	}
	return p.Configure(ctx, configure)
}

func (*configuredFolder) Adapt(worktree.Site, *worktree.Command) {}
