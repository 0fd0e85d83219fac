package project

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A survey is what the ecosystems know while they make a plan.
type survey struct {
	plan *Plan
	repo *git.Repo
	// root is the checkout, or "", and subdir the user's folder in it, or ".".
	root, subdir string
	// tracked holds the checkout's manifests and build files.
	tracked []string
	// calls are those of the set-up, the build and the check.
	calls []shell.Call
	// scripted are the calls in the scripts and the Makefile that those run.
	scripted []shell.Call
	// preview says that no program of the project may be asked anything.
	preview bool
}

func newSurvey(r Request) *survey {
	check := r.Check
	check.Link = slices.Clone(check.Link)
	check.Copy = slices.Clone(check.Copy)
	s := &survey{plan: &Plan{Check: check, options: r.Options}, repo: r.Repo, root: r.Repo.Root}
	s.subdir = cmp.Or(check.Subdir, ".")
	s.calls = slices.Concat(
		shell.InScript(r.Options.Setup, s.subdir), shell.InScript(check.Build, s.subdir),
		shell.InScript(check.Script, s.subdir), shell.InWords(check.Command, s.subdir),
	)
	reader := all.Reader(s.root)
	s.calls = reader.Unwrap(s.calls)
	s.scripted = reader.Follow(s.calls)
	return s
}

func (s *survey) allCalls() []shell.Call { return slices.Concat(s.calls, s.scripted) }

// path returns where a path from the top of the checkout leads.
func (s *survey) path(name string) string { return filepath.Join(s.root, filepath.FromSlash(name)) }

func (s *survey) note(format string, args ...any) {
	s.plan.Notes = append(s.plan.Notes, fmt.Sprintf(format, args...))
}

// names reports that a program whose name matches is called.
func (s *survey) names(program *regexp.Regexp) bool {
	return slices.ContainsFunc(s.allCalls(), func(c shell.Call) bool { return program.MatchString(c.Name()) })
}

// runs reports that a whole call matches.
func (s *survey) runs(line *regexp.Regexp) bool {
	return slices.ContainsFunc(s.allCalls(), func(c shell.Call) bool { return line.MatchString(c.Line()) })
}

// mayUse is false only if every program is a plain tool or another ecosystem's.
func (s *survey) mayUse(e ecosystem) bool {
	return s.names(e.programs) || slices.ContainsFunc(s.calls, func(c shell.Call) bool {
		known := slices.ContainsFunc([]ecosystem{golang, rust, node, python}, func(other ecosystem) bool {
			return other.programs.MatchString(c.Name()) || slices.ContainsFunc(c.Before, func(word string) bool {
				return other.programs.MatchString(shell.Name(word))
			})
		})
		return !known && !c.IsPlain()
	})
}

// installs reports that the user's commands may install the ecosystem's dependencies.
func (s *survey) installs(e ecosystem) bool { return e.installer != nil && s.runs(e.installer) }

// followsLockfiles reports that it is our job to give a commit its own dependencies.
func (s *survey) followsLockfiles() bool { return s.plan.options.Auto && s.plan.options.Setup == "" }

// mayRun reports that commands may be run which the user did not give.
func (s *survey) mayRun() bool { return s.plan.options.Auto && !s.plan.options.Limits.NoCommands }

func (s *survey) mayLend(path string) bool { return s.plan.options.Limits.allow(path) }

func (s *survey) willRun(command string) {
	if !slices.Contains(s.plan.commands, command) {
		s.plan.commands = append(s.plan.commands, command)
	}
}

// upward lists the user's folder and those above it in the checkout.
func (s *survey) upward() []string { return files.FoldersAbove(path.Join(s.subdir, "x")) }

// stayClearOf has probes run outside the checkout if its top has one of these files.
// Tools look for them in the folders above, so a commit that lacks one would use the
// user's, and an install would go to the user's folders.
func (s *survey) stayClearOf(names ...string) {
	for _, name := range names {
		if s.root != "" && s.plan.Outside == "" && !s.plan.Check.SamePath && files.Exists(s.path(name)) {
			s.plan.Outside = name
		}
	}
}

// carries reports that the user brings in that path with --copy or --link.
func (s *survey) carries(name string) bool {
	return files.WithinAny(name, s.plan.Check.Copy) || files.WithinAny(name, s.plan.Check.Link)
}

// unlink takes over a path that the user gave to --link, and reports whether they did.
func (s *survey) unlink(name string) bool {
	linked := slices.Contains(s.plan.Check.Link, name)
	s.plan.Check.Link = slices.DeleteFunc(s.plan.Check.Link, func(link string) bool { return link == name })
	return linked
}

// takeOver drops a path that the user gave to --copy or --link, as probes get their own.
func (s *survey) takeOver(name string) {
	s.unlink(name)
	s.plan.Check.Copy = slices.DeleteFunc(s.plan.Check.Copy, func(copied string) bool { return files.Within(copied, name) })
}

// lendIfUntracked has probes get a copy of the checkout's files that match the globs.
func (s *survey) lendIfUntracked(dir string, globs ...string) {
	if s.root == "" || !s.plan.options.Auto {
		return
	}
	for _, glob := range globs {
		for _, name := range files.Glob(s.root, dir, glob) {
			if !s.carries(name) && s.mayLend(s.path(name)) && !slices.Contains(s.plan.local, name) {
				s.plan.local = append(s.plan.local, name)
			}
		}
	}
}

// keepUntracked drops from the files to lend those that git tracks.
func (s *survey) keepUntracked(ctx context.Context) error {
	if len(s.plan.local) == 0 {
		return nil
	}
	tracked, err := s.repo.Tracked(ctx, literally(s.plan.local...)...)
	s.plan.local = slices.DeleteFunc(s.plan.local, func(name string) bool {
		return slices.ContainsFunc(tracked, func(file string) bool { return files.Within(file, name) })
	})
	if len(s.plan.local) > 0 {
		s.note("Probes get a copy of your untracked %s (--no-setup).", strings.Join(s.plan.local, ", "))
	}
	return err
}

// tracks reports that git tracks something at that path of the checkout.
func (s *survey) tracks(ctx context.Context, name string) (bool, error) {
	listed, err := s.repo.Tracked(ctx, literally(name)...)
	return len(listed) > 0, err
}

// fromSubdir returns the way from the user's folder to a path of the checkout.
func (s *survey) fromSubdir(name string) string {
	rel, err := filepath.Rel(s.path(s.subdir), s.path(name))
	if err != nil {
		return name
	}
	return filepath.ToSlash(rel)
}

func literally(names ...string) (pathspecs []string) {
	for _, name := range names {
		pathspecs = append(pathspecs, ":(literal)"+name)
	}
	return pathspecs
}
