// Package ruby holds all that we know of Ruby and Bundler.
package ruby

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// Setup gives a probe a folder of its own for gems. It finds the user's too, so Bundler adds
// only those that the commit wants in other versions.
var Setup = toolchain.Setup{
	Programs: shell.Named("ruby", "bundler?", "rake", "rspec", "rails", "gem"),
	Wrappers: []shell.Wrapper{
		{Program: shell.Named("ruby"), Valued: "-I -r", Inline: "-e", Chdir: "-C"},
		{Program: shell.Named("bundler?"), Verb: "exec"},
	},
	Manifests:      []string{"Gemfile", "Gemfile.lock", "*.gemspec"},
	PackageFolders: []string{"gems"},
	SearchPaths:    []string{"RUBYLIB"},
	VersionFiles:   []string{".ruby-version"},
	Version:        func(*toolchain.Survey) []string { return []string{"ruby", "--version"} },
	Survey:         survey,
	Guarded:        regexp.MustCompile(`^(bundler?( (install|update|add|clean)( |$)| -|$)|gem (un)?install |rake install)`),
	Build:          buildFor,
}

func buildFor(s *toolchain.Survey, dir, output string) string {
	isExtension := path.Ext(output) == ".so" || path.Ext(output) == ".bundle"
	switch {
	case !isExtension || !strings.Contains(s.Text(path.Join(dir, "Rakefile")), "ExtensionTask"):
		return ""
	case files.Exists(s.Path(path.Join(dir, "Gemfile.lock"))):
		return "bundle exec rake compile"
	}
	return "rake compile"
}

// ownGems is where a probe installs gems, unless the project has a folder for them.
const ownGems = toolchain.OwnDir + "/gems"

// A bundle is the project with a Gemfile in the folder dir.
type bundle struct {
	dir  string
	user toolchain.Tree
	// from is the folder that the user has told Bundler to keep all gems in, or "". A probe's is
	// a copy of it, and is at name.
	from, name string
	// config is the text of the project's .bundle/config.
	config string
	// followsLockfile is false if the user's commands do the installing.
	followsLockfile bool
}

var pathSetting = regexp.MustCompile(`(?m)^BUNDLE_PATH: *"?([^"\n]*)"?\n?`)

func survey(_ context.Context, s *toolchain.Survey) error {
	dirs := s.Folders()
	i := slices.IndexFunc(dirs, func(dir string) bool { return slices.Contains(s.Tracked, path.Join(dir, "Gemfile")) })
	if _, missing := exec.LookPath("bundle"); i < 0 || missing != nil {
		return nil //nolint:nilerr // Then no check uses it.
	}
	// Bundler writes a lockfile whenever it runs. Without one, the user's gems do not go by the Gemfile.
	isInUse := files.Exists(s.Path(path.Join(dirs[i], "Gemfile.lock"))) || s.Names(shell.Named("bundler?"))
	b := &bundle{dir: dirs[i], user: s.Tree(), name: ownGems, followsLockfile: s.FollowsLockfiles && isInUse}
	b.config = s.Text(path.Join(b.dir, ".bundle/config"))
	if folder := b.configuredPath(); folder != "" {
		b.from = shell.Call{Dir: b.dir}.Resolve(s.Root, folder)
		if name, inside := files.NameIn(s.Root, b.from); inside && filepath.IsLocal(folder) {
			b.name = name
			s.TakeOver(name)
		}
		if !s.MayLend(b.from) {
			return nil
		}
	}
	s.Owned = append(s.Owned, path.Join(b.dir, ".bundle"))
	s.LendIfUntracked(b.dir, "Gemfile.lock", ".ruby-version")
	s.StayClearOf("Gemfile")
	s.Parts = append(s.Parts, b)
	if !b.followsLockfile {
		s.Note("Probes get a folder of their own for gems, so that no install reaches yours.")
		return nil
	}
	s.WillRun("bundle install, for commits with another Gemfile")
	s.Note("Probes use your gems, and install their own where the Gemfile differs (--no-setup).")
	return nil
}

// configuredPath goes by Bundler's order: the project's settings, the variable, the user's settings.
func (b *bundle) configuredPath() string {
	home, _ := os.UserHomeDir() // Without one, there are no settings in it.
	inFile := func(config string) string {
		if match := pathSetting.FindStringSubmatch(config); match != nil {
			return match[1]
		}
		return ""
	}
	folder := cmp.Or(inFile(b.config), os.Getenv("BUNDLE_PATH"), inFile(text.OfFile(filepath.Join(home, ".bundle", "config"))))
	if rest, inHome := strings.CutPrefix(folder, "~/"); inHome {
		return filepath.Join(home, rest)
	}
	return folder
}

func (b *bundle) Provide(ctx context.Context, p toolchain.Probe) error {
	if b.config != "" {
		if err := p.Write(path.Join(b.dir, ".bundle/config"), pathSetting.ReplaceAllString(b.config, "")); err != nil {
			return err
		}
	}
	kind := "ruby-" + toolchain.Digest(b.name, p.Site().Seen) + "-"
	names, err := p.Site().Tracked(ctx, path.Join(b.dir, "Gemfile*"), path.Join(b.dir, "*.gemspec"))
	if err != nil {
		return err
	}
	if differing := toolchain.TreeOf(p).Differing(b.user, names); b.followsLockfile && len(differing) > 0 {
		err := p.Layer(ctx, kind+toolchain.DigestFiles(p.Site().Dir, names)[:20], func() ([]string, error) {
			made, err := b.start(ctx, p)
			if err != nil {
				return nil, err
			}
			return made, p.Install(ctx, worktree.Command{Args: []string{"bundle", "install", "--retry=1"}, Subdir: b.dir})
		})
		failure, failed := errors.AsType[*toolchain.InstallError](err)
		if !failed {
			return err
		}
		p.Borrow(failure.Error(), differing...)
	}
	return p.Layer(ctx, kind+"lent", func() ([]string, error) { return b.start(ctx, p) })
}

// start makes the probe's folder for gems.
func (b *bundle) start(ctx context.Context, p toolchain.Probe) ([]string, error) {
	if free, err := p.Vacate(ctx, b.name); !free || err != nil {
		return nil, err
	}
	to := filepath.Join(p.Site().Dir, b.name)
	if files.IsFolder(b.from) {
		return []string{b.name}, files.Copy{From: b.from, To: to}.Run(ctx)
	}
	return []string{b.name}, os.MkdirAll(to, 0o777)
}

func (b *bundle) Adapt(site worktree.Site, c *worktree.Command) {
	own := filepath.Join(site.Seen, b.name)
	if b.from != "" {
		c.Env = append(c.Env, "BUNDLE_PATH="+own)
		return
	}
	// A list that ends in a separator goes on with Ruby's usual folders.
	separator := string(os.PathListSeparator)
	list := cmp.Or(toolchain.Getenv(c.Env, "GEM_HOME"), own) + separator + toolchain.Getenv(c.Env, "GEM_PATH")
	c.Env = append(c.Env, "GEM_HOME="+own, "GEM_PATH="+list, "PATH="+filepath.Join(own, "bin")+separator+toolchain.Getenv(c.Env, "PATH"))
}
