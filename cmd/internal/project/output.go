package project

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// This file deals with a check that uses build output and has no build. The user's
// output is of today's code, so a probe must make its own.

// surveyOutput gives the check a build for the output that it was seen to read.
func (plan *Plan) surveyOutput() {
	if plan.Root == "" || !plan.MayRun || plan.Check.Build != "" {
		return
	}
	// What is compiled comes last, as it may be made from what is generated.
	names := slices.Clone(plan.Reads)
	slices.SortStableFunc(names, func(a, b string) int { return compiledRank(plan.Path(a)) - compiledRank(plan.Path(b)) })
	for _, name := range names {
		isBuilt := slices.ContainsFunc(plan.Builds, func(b toolchain.Build) bool { return files.Within(name, b.Output) })
		if isBuilt || IsCache(name) || isInstalled(name) || plan.Carries(name) || files.WithinAny(name, plan.Hidden) {
			continue
		}
		if build := plan.buildFor(name); build != "" {
			plan.Output = append(plan.Output, name)
			plan.addBuild(build, name)
		}
	}
	if len(plan.Builds) == 0 {
		return
	}
	var steps []string
	for _, build := range plan.Builds {
		steps = append(steps, build.Command)
		plan.WillRun(build.Command)
	}
	plan.Check.Build = strings.Join(steps, " && ")
	plan.Note("%s is build output, so each probe is built with: %s (--build, --no-setup).", plan.Builds[0].Output, plan.Check.Build)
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

// buildFor returns the command that is likely to make a file or folder, or "". It asks
// at the top first, where a build knows what the lower ones need.
func (plan *Plan) buildFor(name string) string {
	for _, dir := range slices.Backward(files.FoldersAbove(name)) {
		for _, t := range slices.Backward(all.Toolchains) {
			if t.Setup.Build == nil {
				continue
			}
			if build := t.Setup.Build(&plan.Survey, dir, strings.TrimPrefix(name, dir+"/")); build != "" {
				return plan.InFolder(dir, build)
			}
		}
	}
	return ""
}
