package cbuild

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// This file deals with a configure script that was written by hand. What it wrote for the user,
// such as config.mak and config.h, fits today's sources. So each probe's build starts with its own
// script, which writes over what was lent. The user's flags are a guess, as such a script need not
// record them, and the calibration tests that guess.

// ownConfigure returns that step, or nil. It waits for the reference, which runs as the user has configured.
func ownConfigure(ctx context.Context, s *toolchain.Survey) ([]toolchain.Build, error) {
	if len(s.Reads) == 0 || configuresItself(s) {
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
		// An old commit may be from before there was a script.
		command := "test ! -f configure || " + text.Quote(append([]string{"./configure"}, recordedFlags(s, dir, output)...)...)
		return []toolchain.Build{{Command: s.InFolder(dir, command), Output: output}}, nil
	}
	return nil, nil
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

// configuresItself reports that the user's commands run a configure script.
func configuresItself(s *toolchain.Survey) bool {
	return s.WillCall(configures) && slices.ContainsFunc(s.Calls, func(c shell.Call) bool { return !shell.IsMake(c) })
}
