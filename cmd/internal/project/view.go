package project

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var fromRootVariable = regexp.MustCompile(`\$\{?CULPRIT_ROOT\}?"?/([\w.@+/-]+)`)

// surveyView fits the same-path view to the commands. It covers the checkout, so the
// untracked files that they name by full paths must be brought in. And a folder that is
// mounted cannot be deleted, so one that they delete is left out.
func surveyView(ctx context.Context, s *survey) error {
	if !s.plan.Check.SamePath {
		return nil
	}
	s.plan.deleted = s.deleted()
	var names []string
	for _, c := range s.allCalls() {
		for _, abs := range c.AbsolutePaths() {
			if name, inside := files.NameIn(s.root, abs); inside {
				names = append(names, name)
			}
		}
	}
	check := s.plan.Check
	commands := strings.Join(append([]string{s.plan.options.Setup, check.Build, check.Script}, check.Command...), " ")
	for _, match := range fromRootVariable.FindAllStringSubmatch(commands, -1) {
		names = append(names, path.Clean(match[1]))
	}
	for _, name := range names {
		if text.OfFile(s.path(name)) == "" || worktree.CheckPath(name) != nil {
			continue
		}
		tracked, err := s.tracks(ctx, name)
		if err != nil {
			return err
		}
		if !tracked {
			s.plan.named = append(s.plan.named, name)
		}
	}
	return nil
}

// deleted returns the paths in the checkout that the commands remove, or make anew.
func (s *survey) deleted() (names []string) {
	for _, c := range s.allCalls() {
		wantsItGone := c.Name() == "rm" || c.Name() == "mkdir" && !slices.Contains(c.Words, "-p")
		if !wantsItGone || c.Idle {
			continue
		}
		for _, abs := range c.Paths(s.root) {
			if name, inside := files.NameIn(s.root, abs); inside && name != "." {
				names = append(names, name)
			}
		}
	}
	return names
}
