package remote

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ErrLink is returned for a check that links to files of the user's checkout.
var ErrLink = errors.New("--link cannot be used with --launcher, as a worker does not see your checkout")

// A setup is the first request.
type setup struct {
	With    worktree.Check
	Slot    int
	Project project.Options
}

// A session's id becomes part of file names.
var sessionPattern = regexp.MustCompile(`^[\w-]{1,64}$`)

func (s setup) Check() error {
	c := s.With
	switch {
	case len(c.Link) > 0:
		return ErrLink
	case c.SamePath || c.ShowIgnored || len(c.Watched)+len(c.Beside) > 0 || c.Nest != "":
		return errors.New("a worker has no checkout to stand in for")
	case !sessionPattern.MatchString(c.Session):
		return fmt.Errorf("%q is no session", c.Session)
	case s.Slot < 0 || c.Timeout < 0 || c.BuildTimeout < 0:
		return errors.New("a slot or a timeout is negative")
	case len(c.Command) == 0 && c.Script == "":
		return errors.New("there is no check")
	}
	return checkCode(c.Subdir, slices.Concat(c.Copy, c.Supply), c.Patches)
}

type probe worktree.Probe

func (p probe) Check() error {
	switch {
	case p.Commit == "":
		return errors.New("there is no commit")
	case p.Reference || p.Uncommitted || len(p.Inputs) > 0:
		return errors.New("a worker has no checkout to take files from")
	case p.Timeout < 0:
		return errors.New("the timeout is negative")
	}
	return checkCode(p.Subdir, p.Spoiled, p.Patches, p.Commit, p.Onto)
}

// checkCode makes sure that a folder and the files to write are in the checkout, and that
// commits are hashes or empty.
func checkCode(subdir string, written []string, patches []worktree.Patch, commits ...string) error {
	if subdir != "" && !filepath.IsLocal(filepath.FromSlash(subdir)) {
		return fmt.Errorf("folder %q is outside the checkout", subdir)
	}
	for _, name := range written {
		if err := worktree.CheckPath(name); err != nil {
			return fmt.Errorf("write %q: %w", name, err)
		}
	}
	for _, patch := range patches {
		commits = append(commits, patch.Commit)
	}
	for _, commit := range commits {
		if commit != "" && !git.IsHash(commit) {
			return fmt.Errorf("%q is no hash", commit)
		}
	}
	return nil
}

// A reply ends a request. That to a probe has a Result or an Error.
type reply struct {
	Result *worktree.Result `json:",omitempty"`
	// Evidence belongs to a Result. The worker reads the output, and the files beside it.
	Evidence *state.Evidence `json:",omitempty"`
	Error    string          `json:",omitempty"`
	// Disturbed and Lacks say more about an Error: that another try may work, or
	// which submodule has to be sent first.
	Disturbed bool           `json:",omitempty"`
	Lacks     *git.Submodule `json:",omitempty"`
}

var outcomes = []worktree.Outcome{worktree.Exited, worktree.TimedOut, worktree.BuildFailed, worktree.BuildTimedOut, worktree.Unfit}

func (r reply) Check() error {
	if m := r.Lacks; m != nil && (!git.IsHash(m.Commit) || worktree.CheckPath(m.Path) != nil || !filepath.IsLocal(m.Name)) {
		return fmt.Errorf("%q at %q is no submodule", m.Name, m.Path)
	}
	switch result := r.Result; {
	case result == nil:
		return nil
	case r.Error != "" || r.Disturbed || r.Lacks != nil:
		return errors.New("it has both a result and an error")
	case !slices.Contains(outcomes, result.Outcome):
		return fmt.Errorf("unknown outcome %q", result.Outcome)
	case result.Setup < 0 || result.Elapsed < 0 || result.PeakMemory < 0:
		return errors.New("a measurement is negative")
	}
	return nil
}

func replyFor(result *failure.Result, err error) reply {
	if err == nil && result == nil {
		return reply{}
	}
	if err == nil {
		return reply{Result: &result.Run, Evidence: result.Evidence}
	}
	r := reply{Error: err.Error(), Disturbed: errors.Is(err, worktree.ErrDisturbed)}
	if lacks, ok := errors.AsType[*worktree.SubmoduleError](err); ok {
		r.Lacks = &lacks.Submodule
	}
	return r
}
