package cbuild

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// An autoconfFolder is one in which the user has run a configure script made by autoconf. A
// probe runs its own with the flags that config.status has recorded. The user's Makefile will
// not do: it lists today's sources, and many projects turn off the rules that would renew it.
type autoconfFolder struct {
	// name is the folder, and source the one with the script. They may be the same.
	name, source string
	flags        []string
}

// stampName holds a key for the files that the probe's folder was configured from.
const stampName = "autom4te.cache/culprit-stamp"

var (
	recorded   = regexp.MustCompile(`(?m)^(ac_cs_config|srcdir)=.*$`)
	configures = regexp.MustCompile(`^(configure|autoreconf|autogen\.sh|bootstrap(\.sh)?|buildconf)( |$)`)
)

// usedAutoconfFolder returns the one that holds one of those folders, or nil.
func usedAutoconfFolder(s *toolchain.Survey, used []string) *autoconfFolder {
	for _, abs := range used {
		name, inside := files.NameIn(s.Root, abs)
		if !inside {
			continue
		}
		// A project may configure others inside it, so the outermost counts.
		for _, dir := range slices.Backward(files.FoldersAbove(path.Join(name, "x"))) {
			if f := readConfigStatus(s, dir); f != nil {
				return f
			}
		}
	}
	return nil
}

func readConfigStatus(s *toolchain.Survey, dir string) *autoconfFolder {
	values := map[string]string{}
	for _, line := range recorded.FindAllString(s.Text(path.Join(dir, "config.status")), -1) {
		for _, c := range shell.InScript(line, ".") {
			for _, assignment := range c.Before {
				name, value, _ := strings.Cut(assignment, "=")
				values[name] = value
			}
		}
	}
	source, inside := files.NameIn(s.Root, shell.Call{Dir: dir}.Resolve(s.Root, values["srcdir"]))
	if values["srcdir"] == "" || !inside {
		return nil
	}
	f := &autoconfFolder{name: dir, source: source}
	for _, words := range shell.Commands("configure " + values["ac_cs_config"]) {
		f.flags = words[1:]
	}
	return f
}

func (f *autoconfFolder) survey(ctx context.Context, s *toolchain.Survey) error {
	if !s.MayRun || configuresItself(s) {
		return nil
	}
	ignored, err := s.Repo.Ignored(ctx)
	for _, entry := range ignored {
		if name := path.Clean(entry); madeByBuilding(s, name) && files.WithinAny(name, []string{f.name, f.source}) {
			s.Owned = append(s.Owned, name)
			s.Hidden = append(s.Hidden, name)
		}
	}
	s.Parts = append(s.Parts, f)
	shown := text.Quote(append([]string{"./configure"}, f.flags...)...)
	s.WillRun("autoreconf -fi && " + shown)
	s.Note("Probes are configured as your checkout is: %s (--no-setup).", shown)
	if !s.WillCall(builds) {
		command := text.Quote("make", "-C", s.FromSubdir(f.name), "-j"+strconv.Itoa(runtime.NumCPU()))
		s.Builds = append(s.Builds, toolchain.Build{Command: command, Output: cmp.Or(strings.TrimPrefix(f.name, "."), "What the check runs")})
	}
	return err
}

// madeByBuilding reports that an ignored path seems to be no input of the user's: the autotools
// gave it its name, or it is compiled.
func madeByBuilding(s *toolchain.Survey, name string) bool {
	info, err := os.Lstat(s.Path(name))
	if err != nil {
		return false
	}
	return generatedName.MatchString(path.Base(name)) || info.Mode().IsRegular() && files.IsCompiled(s.Path(name)) ||
		files.Exists(s.Path(path.Join(name, "config.status")))
}

var generatedName = regexp.MustCompile(`^(Makefile(\.in)?|configure~?|config\.(status|log|cache|h|h\.in)|aclocal\.m4|autom4te\.cache|` +
	`libtool|stamp-h\d*|\.(deps|libs|dirstamp)|.*\.(l?o|l?a|trs|pc))$`)

func (f *autoconfFolder) Provide(ctx context.Context, p toolchain.Probe) error {
	site := p.Site()
	inputs, err := site.Tracked(ctx, "*configure", "*configure.ac", "*configure.in", "*.am", "*.m4", "*Makefile.in")
	if err != nil || !files.Reachable(site.Dir, path.Join(f.name, stampName)) {
		return err
	}
	key := toolchain.DigestFiles(site.Dir, inputs)
	stamp := filepath.Join(site.Dir, f.name, stampName)
	if text.OfFile(stamp) == key && files.Exists(filepath.Join(site.Dir, f.name, "Makefile")) {
		return nil
	}
	if err := errors.Join(os.RemoveAll(stamp), os.MkdirAll(filepath.Dir(stamp), 0o777)); err != nil {
		return err
	}
	steps := []worktree.Command{{Args: append([]string{"sh", filepath.Join(f.wayToSource(), "configure")}, f.flags...), Subdir: f.name}}
	if !slices.Contains(inputs, path.Join(f.source, "configure")) {
		steps = slices.Insert(steps, 0, worktree.Command{Args: []string{"autoreconf", "-fi"}, Subdir: f.source})
	}
	for _, step := range steps {
		if succeeded, err := p.Configure(ctx, step); !succeeded {
			return err
		}
	}
	return errors.Join(os.MkdirAll(filepath.Dir(stamp), 0o777), os.WriteFile(stamp, []byte(key), 0o666))
}

func (f *autoconfFolder) wayToSource() string {
	way, _ := filepath.Rel(f.name, f.source) // Both start at the top.
	return way
}

func (*autoconfFolder) Adapt(worktree.Site, *worktree.Command) {}
