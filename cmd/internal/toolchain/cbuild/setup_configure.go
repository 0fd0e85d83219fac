package cbuild

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// This file finds a folder that a script written by hand has configured. The user's flags are a guess,
// as such a script need not record them. The clean build tests that guess.

// fileName matches the words of a script that may be one, and its lines of comment.
var fileName = regexp.MustCompile(`(?m)^[ \t]*#.*|[\w.+-]+`)

// ownConfigure returns nil if there is none. It waits for the reference, which runs as the user has configured.
func ownConfigure(ctx context.Context, s *toolchain.Survey) (*configuredFolder, error) {
	if len(s.Reads) == 0 || !s.MayRun || s.Check.Build != "" || configuresItself(s) {
		return nil, nil
	}
	tracked, err := s.Repo.Tracked(ctx)
	if err != nil {
		return nil, err
	}
	for _, script := range tracked {
		if path.Base(script) != "configure" {
			continue
		}
		dir := path.Dir(script)
		output := configuredMakefile(s, script, tracked)
		isMadeThere := func(name string) bool {
			return files.Within(name, dir) && buildFor(s, dir, strings.TrimPrefix(name, dir+"/")) != ""
		}
		if output == "" || !files.WithinAny(output, s.Reads) && !slices.ContainsFunc(s.Reads, isMadeThere) {
			continue
		}
		// The script may leave its work to another.
		read := append(namedIn(s, []string{script}, tracked), script)
		isNoScript := func(name string) bool { return !bytes.HasPrefix(files.Head(s.Path(name)), []byte("#!")) }
		read = append(read, namedIn(s, slices.DeleteFunc(slices.Clone(read), isNoScript), tracked)...)
		status, err := s.Repo.Status(ctx)
		made := namedIn(s, read, slices.Concat(status.Untracked, status.Ignored))
		isNoSetting := func(name string) bool { return !strings.HasPrefix(path.Base(name), "config") || s.Carries(name) }
		return &configuredFolder{
			name: dir, source: dir, flags: recordedFlags(s, dir, output), makefile: output,
			inputs: append(toolchain.Literally(read...), "*Makefile.in", "*.h.in"),
			made:   append(slices.DeleteFunc(made, isNoSetting), output),
		}, err
	}
	return nil, nil
}

// namedIn returns those of some files whose names stand in some scripts.
func namedIn(s *toolchain.Survey, scripts, names []string) []string {
	said := map[string]bool{}
	for _, script := range scripts {
		for _, word := range fileName.FindAllString(s.Text(script), -1) {
			said[word] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !said[path.Base(name)] })
}

// configuredMakefile returns the untracked Makefile beside a script, or else an untracked file that
// the Makefile includes and the script names. Without one, the user has not run the script.
func configuredMakefile(s *toolchain.Survey, script string, tracked []string) string {
	dir := path.Dir(script)
	if files.Exists(s.Path(path.Join(dir, "CMakeCache.txt"))) {
		return ""
	}
	makefile, _ := shell.ReadMakefile(s.Root, shell.Call{Words: []string{"make"}, Dir: dir})
	for i, file := range makefile.Files {
		name, inside := files.NameIn(s.Root, file)
		isScripts := i == 0 || strings.Contains(s.Text(script), path.Base(name))
		if inside && isScripts && files.Exists(file) && !slices.Contains(tracked, name) && !s.Carries(name) {
			return name
		}
	}
	return ""
}

// recordedFlags looks for a line such as "# ./configure --with-x" in what the script wrote.
func recordedFlags(s *toolchain.Survey, dir, output string) []string {
	for _, record := range slices.Concat([]string{output}, files.Glob(s.Root, dir, "config*.log"), files.Glob(s.Root, path.Dir(output), "config*.log")) {
		for line := range strings.Lines(s.Text(record)) {
			if !strings.Contains(line, "/configure") {
				continue
			}
			if calls := shell.InScript(strings.TrimLeft(line, "#$ "), dir); len(calls) == 1 && calls[0].Name() == "configure" {
				return slices.DeleteFunc(calls[0].Words[1:], func(flag string) bool { return flag == "" })
			}
		}
	}
	return nil
}

// configuresItself reports that the user's commands run a configure script. A Makefile only does so to renew itself.
func configuresItself(s *toolchain.Survey) bool {
	return slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool { return !c.ByMake && configures.MatchString(c.Line()) })
}
