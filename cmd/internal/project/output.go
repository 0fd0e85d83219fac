package project

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// This file deals with a check that uses build output and has no build. The user's
// output is of today's code, so a probe must make its own.

var compilers = regexp.MustCompile(`^(cargo|go|g?cc|[cg]\+\+|clang(\+\+)?)$`)

// surveyOutput has a program built that the check runs.
func surveyOutput(ctx context.Context, s *survey) error {
	if s.root == "" || !s.mayRun() || s.plan.Check.Build != "" {
		return nil
	}
	program, err := s.builtProgram(ctx)
	if program != "" {
		s.buildWith(program+" is build output", s.buildFor(program))
	}
	return err
}

// builtProgram returns a compiled, untracked file of the checkout that the commands run,
// if they build nothing themselves, or "".
func (s *survey) builtProgram(ctx context.Context) (string, error) {
	if s.runs(builds) || s.names(compilers) {
		return "", nil
	}
	for _, c := range s.allCalls() {
		program := c.Resolve(s.root, c.Words[0])
		name, inside := files.NameIn(s.root, program)
		info, missing := os.Lstat(program)
		isBuilt := inside && missing == nil && info.Mode().IsRegular() && files.IsCompiled(program)
		if !isBuilt || !strings.Contains(c.Words[0], "/") || s.carries(name) {
			continue
		}
		if tracked, err := s.tracks(ctx, name); !tracked {
			return name, err
		}
	}
	return "", nil
}

// buildFor returns the command that is likely to make a file or folder, or "". It asks
// at the top first, where a build knows what the lower ones need.
func (s *survey) buildFor(name string) string {
	for _, dir := range slices.Backward(files.FoldersAbove(name)) {
		// The last ecosystems know best, as any project may have a Makefile.
		for _, e := range slices.Backward(ecosystems()) {
			build := e.build(s.path(dir), strings.TrimPrefix(name, dir+"/"))
			if build != "" && dir != s.subdir {
				return "cd " + text.Quote(s.fromSubdir(dir)) + " && " + build
			}
			if build != "" {
				return build
			}
		}
	}
	return ""
}

// buildWith gives a check that has no build this one, if it is not empty.
func (s *survey) buildWith(why, build string) {
	if s.mayRun() && s.plan.Check.Build == "" && build != "" {
		s.plan.Check.Build = build
		s.willRun(build)
		s.note("%s, so each probe is built with: %s (--build, --no-setup).", why, build)
	}
}
