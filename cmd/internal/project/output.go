package project

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// This file deals with a check that uses build output and has no build. The user's
// output is of today's code, so a probe must make its own.

// surveyOutput gives the check a build for the output that it runs or was seen to read.
func (plan *Plan) surveyOutput(ctx context.Context) error {
	if plan.Root == "" || !plan.MayRun || plan.Check.Build != "" {
		return nil
	}
	programs, err := plan.builtPrograms(ctx)
	if plan.options.IsReference {
		programs, plan.Reads = nil, nil // It runs the user's own.
	}
	// What is compiled comes last, as it may be made from what is generated.
	names := slices.Concat(plan.Reads, programs)
	slices.SortStableFunc(names, func(a, b string) int { return compiledRank(plan.Path(a)) - compiledRank(plan.Path(b)) })
	for _, name := range names {
		isBuilt := slices.ContainsFunc(plan.Builds, func(b toolchain.Build) bool { return files.Within(name, b.Output) })
		if isBuilt || isCache(name) || isInstalled(name) || plan.Carries(name) || files.WithinAny(name, plan.Hidden) {
			continue
		}
		if build := plan.buildFor(name); build != "" {
			plan.Output = append(plan.Output, name)
			plan.addBuild(build, name)
		}
	}
	if len(plan.Builds) == 0 {
		return err
	}
	var steps []string
	for _, build := range plan.Builds {
		steps = append(steps, build.Command)
		plan.WillRun(build.Command)
	}
	plan.Check.Build = strings.Join(steps, " && ")
	plan.Note("%s is build output, so each probe is built with: %s (--build, --no-setup).", plan.Builds[0].Output, plan.Check.Build)
	return err
}

func compiledRank(abs string) int {
	if files.IsCompiled(abs) {
		return 1
	}
	return 0
}

// addBuild adds a step, unless the plan has it or the user's commands do.
func (plan *Plan) addBuild(command, output string) {
	if slices.ContainsFunc(plan.Builds, func(b toolchain.Build) bool { return b.Command == command }) {
		return
	}
	steps := slices.DeleteFunc(shell.InScript(command, plan.Subdir), shell.Call.IsPlain)
	if slices.ContainsFunc(steps, func(step shell.Call) bool { return !plan.makesCall(step) }) {
		plan.Builds = append(plan.Builds, toolchain.Build{Command: command, Output: output})
	}
}

func (plan *Plan) makesCall(step shell.Call) bool {
	return slices.ContainsFunc(plan.AllCalls(), func(c shell.Call) bool {
		return !c.Idle && c.Line() == step.Line() && c.Resolve(plan.Root, ".") == step.Resolve(plan.Root, ".")
	})
}

// builtPrograms returns the compiled, untracked files of the checkout that the commands run.
func (plan *Plan) builtPrograms(ctx context.Context) (names []string, err error) {
	for _, c := range plan.AllCalls() {
		program := c.Resolve(plan.Root, c.Words[0])
		if !strings.Contains(c.Words[0], "/") {
			program, _ = exec.LookPath(c.Words[0]) // What is not found is not in the checkout.
		}
		name, inside := files.NameIn(plan.Root, program)
		if c.Idle || !inside || !files.IsBuildOutput(program) || isEnvironment(filepath.Dir(filepath.Dir(program))) {
			continue
		}
		tracked, err := plan.Tracks(ctx, name)
		if err != nil {
			return nil, err
		}
		if !tracked {
			names = append(names, name)
		}
	}
	return names, nil
}

// buildFor returns the command that is likely to make a file or folder, or "". It asks
// at the top first, where a build knows what the lower ones need.
func (plan *Plan) buildFor(name string) string {
	for _, dir := range slices.Backward(files.FoldersAbove(name)) {
		for _, t := range slices.Backward(all.Toolchains) {
			if t.Setup.Build == nil {
				continue
			}
			build := t.Setup.Build(&plan.Survey, dir, strings.TrimPrefix(name, dir+"/"))
			if build != "" && dir != plan.Subdir {
				return "(cd " + text.Quote(plan.FromSubdir(dir)) + " && " + build + ")"
			}
			if build != "" {
				return build
			}
		}
	}
	return ""
}
