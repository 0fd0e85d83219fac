package cbuild

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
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

// This file finds a folder that a script of autoconf has configured, by its config.status.

var (
	recorded   = regexp.MustCompile(`(?m)^(ac_cs_config|srcdir)=.*$`)
	configures = regexp.MustCompile(`^(configure|autoreconf|autogen\.sh|bootstrap(\.sh)?|buildconf)( |$)`)
)

// usedAutoconfFolder returns the one that holds one of those folders, or nil.
func usedAutoconfFolder(s *toolchain.Survey, used []string) *configuredFolder {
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

func readConfigStatus(s *toolchain.Survey, dir string) *configuredFolder {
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
	f := &configuredFolder{
		name: dir, source: source, isAutoconf: true, makefile: path.Join(dir, "Makefile"),
		inputs: []string{"*configure", "*configure.ac", "*configure.in", "*.am", "*.m4", "*Makefile.in"},
	}
	for _, words := range shell.Commands("configure " + values["ac_cs_config"]) {
		f.flags = words[1:]
	}
	return f
}

func surveyAutoconf(ctx context.Context, s *toolchain.Survey, f *configuredFolder) error {
	if !s.MayRun || configuresItself(s) {
		return nil
	}
	status, err := s.Repo.Status(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Concat(status.Ignored, status.Untracked) {
		if madeByBuilding(s, name) && files.WithinAny(name, []string{f.name, f.source}) {
			f.made = append(f.made, name)
		}
	}
	if !s.WillCall(builds) {
		command := text.Quote("make", "-C", s.FromSubdir(f.name), "-j"+strconv.Itoa(runtime.NumCPU()))
		s.Builds = append(s.Builds, toolchain.Build{Command: command, Output: cmp.Or(strings.TrimPrefix(f.name, "."), "What the check runs")})
	}
	return f.addTo(ctx, s)
}

// madeByBuilding reports that an untracked path seems to be no input of the user's: the autotools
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

// makeScript makes the configure script in a probe's folder dir. The project's own way comes last, as that
// often fetches things too.
func makeScript(ctx context.Context, p toolchain.Probe, dir string) (succeeded bool, err error) {
	usual := worktree.Command{Args: []string{"autoreconf", "-fi"}, Subdir: dir}
	own := slices.DeleteFunc([]string{"autogen.sh", "bootstrap", "bootstrap.sh", "buildconf"}, func(name string) bool {
		return toolchain.TreeOf(p).Text(path.Join(dir, name)) == ""
	})
	if len(own) == 0 {
		return p.Configure(ctx, usual)
	}
	if err := p.Install(ctx, usual); !errors.As(err, new(*toolchain.InstallError)) {
		return err == nil, err
	}
	return p.Configure(ctx, worktree.Command{Args: []string{"sh", "./" + own[0]}, Env: []string{"NOCONFIGURE=1"}, Subdir: dir})
}
