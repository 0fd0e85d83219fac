package toolchain

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// askTimeout limits a question to a tool.
const askTimeout = 30 * time.Second

// A Survey is one look at the checkout and the commands. Toolchains read its first half, and
// add to the second what probes need.
type Survey struct {
	Repo *git.Repo
	// Root is the checkout, or "", and Subdir the user's folder in it, or ".".
	Root, Subdir string
	// Tracked holds the checkout's manifests and markers.
	Tracked []string
	// Calls are those of the set-up, the build and the check, and Scripted those in the
	// scripts, Makefiles and tasks that they run.
	Calls, Scripted []shell.Call
	// Reads holds the untracked files and folders of the checkout that the check was seen to read.
	Reads []string
	// Auto allows what is done unasked. FollowsLockfiles says that it is then our job to give a
	// commit its own dependencies, and MayRun that commands may be run which the user did not give.
	Auto, FollowsLockfiles, MayRun bool
	// MayLend reports that a path may be taken into probes.
	MayLend func(abs string) bool
	// Preview says that no program may be asked anything.
	Preview bool

	// Check is the one that is surveyed, with what the plan changes in it.
	Check worktree.Check
	Parts []Part
	// Notes say what is done unasked, in one line each, and Commands what may be run.
	Notes, Commands []string
	// Builds are the steps of a build for a check that has none.
	Builds []Build
	// Local holds untracked files of the checkout that a probe gets if it lacks them.
	Local []string
	// Owned holds the paths from the top of the checkout that a part sees to.
	Owned []string
	// Hidden holds those of them that the same-path view must not show.
	Hidden []string
	// Outside, if set, names a file of the checkout that a tool would find from a worktree below it.
	Outside string
}

// A Build is a shell command to run in the user's folder, and the output that it is for.
type Build struct {
	Command, Output string
}

// AllCalls returns the commands' own calls, and then the scripted ones.
func (s *Survey) AllCalls() []shell.Call { return slices.Concat(s.Calls, s.Scripted) }

// Path returns where a path from the top of the checkout leads.
func (s *Survey) Path(name string) string { return filepath.Join(s.Root, filepath.FromSlash(name)) }

// Text returns that of a file of the checkout, or "".
func (s *Survey) Text(name string) string {
	if s.Root == "" {
		return ""
	}
	return text.OfFile(s.Path(name))
}

// Tree returns the checkout.
func (s *Survey) Tree() Tree { return Tree{Dir: s.Root, Tracked: s.Repo.Tracked} }

// Note tells the user what is done unasked.
func (s *Survey) Note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// WillRun describes a command that probes may run unasked.
func (s *Survey) WillRun(command string) {
	if s.MayRun && !slices.Contains(s.Commands, command) {
		s.Commands = append(s.Commands, command)
	}
}

// Names reports that a program whose name matches may be called.
func (s *Survey) Names(program *regexp.Regexp) bool {
	return slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool { return program.MatchString(c.Name()) })
}

// MayCall reports that a whole call matches, also one that a Makefile does not seem to get to.
func (s *Survey) MayCall(line *regexp.Regexp) bool {
	return slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool { return line.MatchString(c.Line()) })
}

// WillCall is [Survey.MayCall] for the calls that seem to be made.
func (s *Survey) WillCall(line *regexp.Regexp) bool {
	return slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool { return !c.Idle && line.MatchString(c.Line()) })
}

// Has reports that git tracks a manifest or a marker with one of these names, in any folder.
func (s *Survey) Has(names ...string) bool {
	return slices.ContainsFunc(s.Tracked, func(file string) bool { return slices.Contains(names, path.Base(file)) })
}

// Tracks reports that git tracks something at that path of the checkout.
func (s *Survey) Tracks(ctx context.Context, name string) (bool, error) {
	listed, err := s.Repo.Tracked(ctx, Literally(name)...)
	return len(listed) > 0, err
}

// Upward lists the user's folder and those above it in the checkout.
func (s *Survey) Upward() []string { return files.FoldersAbove(path.Join(s.Subdir, "x")) }

// Folders lists those, and then the others in the checkout that calls run in or below.
func (s *Survey) Folders() []string {
	dirs := s.Upward()
	for _, c := range s.AllCalls() {
		name, inside := files.NameIn(s.Root, c.Resolve(s.Root, "."))
		if !inside || c.Idle {
			continue
		}
		for _, dir := range files.FoldersAbove(path.Join(name, "x")) {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// FromSubdir returns the way from the user's folder to a path of the checkout.
func (s *Survey) FromSubdir(name string) string {
	rel, _ := filepath.Rel(s.Path(s.Subdir), s.Path(name)) // Both start at the checkout.
	return filepath.ToSlash(rel)
}

// InFolder returns a shell command for the user's folder that runs another in the checkout's folder dir.
func (s *Survey) InFolder(dir, command string) string {
	if dir == s.Subdir {
		return command
	}
	return "(cd " + text.Quote(s.FromSubdir(dir)) + " && " + command + ")"
}

// Deleted returns the paths in the checkout that the commands remove, or make anew.
func (s *Survey) Deleted() (names []string) {
	for _, c := range s.AllCalls() {
		wantsItGone := c.Name() == "rm" || c.Name() == "mkdir" && !slices.Contains(c.Words, "-p")
		if !wantsItGone || c.Idle {
			continue
		}
		for _, abs := range c.Paths(s.Root) {
			if name, inside := files.NameIn(s.Root, abs); inside && name != "." {
				names = append(names, name)
			}
		}
	}
	return names
}

// StayClearOf has probes run outside the checkout if its top has one of these files.
// Tools look for them in the folders above, so a commit that lacks one would use the
// user's, and an install would go to the user's folders.
func (s *Survey) StayClearOf(names ...string) {
	for _, name := range names {
		if s.Root != "" && s.Outside == "" && !s.Check.SamePath && files.Exists(s.Path(name)) {
			s.Outside = name
		}
	}
}

// Carries reports that the user brings in that path with --copy or --link.
func (s *Survey) Carries(name string) bool {
	return files.WithinAny(name, s.Check.Copy) || files.WithinAny(name, s.Check.Link)
}

// Unlink takes over a path that the user gave to --link, and reports whether they did.
func (s *Survey) Unlink(name string) bool {
	linked := slices.Contains(s.Check.Link, name)
	s.Check.Link = slices.DeleteFunc(s.Check.Link, func(link string) bool { return link == name })
	return linked
}

// TakeOver says that probes get their own of a path, also if it was given to --copy or --link.
func (s *Survey) TakeOver(name string) {
	s.Owned = append(s.Owned, name)
	s.Unlink(name)
	s.Check.Copy = slices.DeleteFunc(s.Check.Copy, func(copied string) bool { return files.Within(copied, name) })
}

// LendIfUntracked has probes get a copy of the checkout's files that match the globs.
func (s *Survey) LendIfUntracked(dir string, globs ...string) {
	if s.Root == "" || !s.Auto {
		return
	}
	for _, glob := range globs {
		for _, name := range files.Glob(s.Root, dir, glob) {
			if !s.Carries(name) && s.MayLend(s.Path(name)) && !slices.Contains(s.Local, name) {
				s.Local = append(s.Local, name)
			}
		}
	}
}

// Nest makes room for something that name leads to from the top of a worktree, as ../lib does.
func (s *Survey) Nest(name string) {
	folders := strings.Split(filepath.ToSlash(s.Root), "/")[1:]
	depth := min(strings.Count(name, "../"), len(folders))
	if nest := path.Join(folders[len(folders)-depth:]...); len(nest) > len(s.Check.Nest) {
		s.Check.Nest = nest
	}
}

// Ask returns what a program prints in the user's folder, or "" if it fails or may not be asked.
// The words may begin with variables.
func (s *Survey) Ask(ctx context.Context, words ...string) string {
	if s.Preview {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	out, err := s.Query(ctx, s.Path(s.Subdir), words...)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(out)
}

// Literally returns pathspecs for just those names.
func Literally(names ...string) (pathspecs []string) {
	for _, name := range names {
		pathspecs = append(pathspecs, ":(literal)"+name)
	}
	return pathspecs
}
