// Package project makes a probe test its commit, with that commit's dependencies and build.
// It knows no language: the toolchains tell it what to do.
//
// A worktree has only what git tracks. The user's checkout also has what they installed,
// and much of that points back at the checkout: a probe that used their environment might
// import today's code on every commit.
//
// So [Survey] looks at the checkout and the commands once, and returns a [Plan]. Each
// toolchain that is in use adds a part to it. For every probe, the part lends a copy of
// what the user has, pointed at the probe, or installs the commit's own where that
// differs. What it makes is a layer, which is kept and moved in again when it next fits.
package project

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Options say how far the user wants probes to be set up.
type Options struct {
	// Setup is a shell command that installs dependencies. It runs again when a file
	// that matches SetupIf differs, or with none given, a manifest or a lockfile.
	Setup   string
	SetupIf []string
	// Auto allows what is done unasked. Without it, there is only the care that an
	// install among the user's commands, and a tool's shared folders, stay in the probe.
	Auto bool
	// IsReference asks for the plan of the run in a copy of the checkout, which has nothing of
	// ours that it can do without.
	IsReference bool
	// Reads holds the untracked files and folders of the checkout that the check was seen to
	// read. Those that are build output get a build.
	Reads  []string
	Limits Limits
}

// Limits are set by whoever lets the user's agent search.
type Limits struct {
	// NoCommands keeps Auto to lending: it runs no install and no build of its own.
	NoCommands bool
	// Confine, if set, refuses a path that may not be taken into probes.
	Confine func(path string) error `json:"-"`
}

func (l Limits) allow(path string) bool { return l.Confine == nil || l.Confine(path) == nil }

// A Request is a check, and the checkout that it was run in.
type Request struct {
	// Repo has the checkout as its Root, or none if probes cannot see it.
	Repo    *git.Repo
	Check   worktree.Check
	Options Options
}

// A Plan is how all probes of a session are set up. Its Check is the one that was surveyed,
// with what the plan changes in it.
type Plan struct {
	toolchain.Survey
	// Output holds the untracked paths of the checkout that each probe builds for itself.
	Output []string

	options Options
	// named and deleted hold untracked paths that the commands read by their full
	// names, and that they delete.
	named, deleted []string
	shared         []toolchain.SharedFolder
	failures       failures
}

// Survey works out how to set up the probes of a check. It changes nothing.
func Survey(ctx context.Context, r Request) (*Plan, error) {
	plan := newPlan(r)
	return plan, plan.complete(ctx)
}

// Preview describes what the plan for a check may run unasked, and itself runs nothing
// of the project's.
func Preview(ctx context.Context, r Request) ([]string, error) {
	plan := newPlan(r)
	plan.Preview = true
	err := plan.complete(ctx)
	if plan.FollowsLockfiles && slices.ContainsFunc(plan.Tracked, IsManifest) {
		plan.WillRun("the package manager, to try other releases of the project's packages")
	}
	return plan.Commands, err
}

func newPlan(r Request) *Plan {
	check, options := r.Check, r.Options
	if options.IsReference && check.SamePath {
		options.Auto = false // The view has all that the user does.
	}
	if options.IsReference {
		options.Reads = nil // It runs the user's own output.
	}
	check.Stale = gather(func(s *toolchain.Setup) []string { return s.Stale })
	check.Objects = objects
	check.Link = slices.Clone(check.Link)
	check.Copy = slices.Clone(check.Copy)
	plan := &Plan{options: options, Survey: toolchain.Survey{
		Repo: r.Repo, Root: r.Repo.Root, Subdir: cmp.Or(check.Subdir, "."), Check: check, Reads: options.Reads,
		Auto: options.Auto, FollowsLockfiles: options.Auto && options.Setup == "", MayRun: options.Auto && !options.Limits.NoCommands,
		MayLend: options.Limits.allow,
	}}
	reader := all.Reader(plan.Root)
	plan.Calls = reader.Unwrap(slices.Concat(
		shell.InScript(options.Setup, plan.Subdir), shell.InScript(check.Build, plan.Subdir),
		shell.InScript(check.Script, plan.Subdir), shell.InWords(check.Command, plan.Subdir),
	))
	plan.Scripted = reader.Follow(plan.Calls)
	return plan
}

func (plan *Plan) complete(ctx context.Context) error {
	tracked, err := plan.Repo.Tracked(ctx)
	if err != nil {
		return err
	}
	plan.Tracked = knownAmong(tracked)
	for _, t := range all.Toolchains {
		guarded := t.Setup.Guarded != nil && plan.MayCall(t.Setup.Guarded)
		if t.Setup.Survey != nil && (guarded || plan.Auto && plan.mayUse(t.Setup)) {
			if err := t.Setup.Survey(ctx, &plan.Survey); err != nil {
				return err
			}
		}
	}
	plan.surveyUnfollowed()
	plan.surveyNeighbours()
	plan.surveyShared()
	plan.surveyOutput()
	plan.Check.Owned = plan.Owned
	return errors.Join(plan.surveyFullPaths(ctx), plan.keepUntracked(ctx))
}

// mayUse is false only if every program is a plain tool or another toolchain's.
func (plan *Plan) mayUse(setup *toolchain.Setup) bool {
	return plan.Names(setup.Programs) || slices.ContainsFunc(plan.Calls, mayRunAnything)
}

func mayRunAnything(c shell.Call) bool {
	isKnown := func(program string) bool {
		return slices.ContainsFunc(all.Toolchains, func(t toolchain.Toolchain) bool {
			return !t.Setup.RunsAnything && t.Setup.Programs.MatchString(shell.Name(program))
		})
	}
	// An interpreter's script is of its language.
	return !c.IsPlain() && !isKnown(c.Words[0]) && !slices.ContainsFunc(c.Before, isKnown)
}

// keepUntracked drops from the files to lend those that git tracks.
func (plan *Plan) keepUntracked(ctx context.Context) error {
	if len(plan.Local) == 0 {
		return nil
	}
	tracked, err := plan.Repo.Tracked(ctx, toolchain.Literally(plan.Local...)...)
	plan.Local = slices.DeleteFunc(plan.Local, func(name string) bool {
		return slices.ContainsFunc(tracked, func(file string) bool { return files.Within(file, name) })
	})
	if len(plan.Local) > 0 {
		plan.Note("Probes get a copy of your untracked %s (--no-setup).", strings.Join(plan.Local, ", "))
	}
	return err
}

// Owns reports that an untracked path of the checkout is no input to lend: the plan provides
// it or builds it, or it is a cache.
func (plan *Plan) Owns(name string) bool {
	return files.WithinAny(name, slices.Concat(plan.Owned, plan.Output, plan.Local)) || IsCache(name)
}

// Fit has a worktree's later probes follow the plan.
func (plan *Plan) Fit(w *worktree.Worktree) error { return w.Refit(plan.Check, &provider{plan: plan}) }
