// Package project makes a probe test its commit, with that commit's dependencies. It
// holds all that we know of Go, Node, Python, Rust and C builds.
//
// A worktree has only what git tracks. The user's checkout also has what they installed,
// and much of that points back at the checkout. Say the user ran `pip install -e .`: a
// probe that used their environment would import today's code on every commit.
//
// So [Survey] looks at the checkout and the commands once, and returns a [Plan]. Each
// ecosystem that is in use adds a part to it. For every probe, the part lends a copy of
// what the user has, pointed at the probe, or installs the commit's own where that
// differs. What it makes is a layer, which is kept and moved in again when it next fits.
package project

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Options say how far the user wants probes to be set up.
type Options struct {
	// Setup is a shell command that installs dependencies. It runs again when a file
	// that matches SetupIf differs, or with none given, a manifest or a lockfile.
	Setup   string
	SetupIf []string
	// Auto allows what is done unasked. Without it, there is only the care that an
	// install among the user's commands stays in the probe.
	Auto bool
	// NoSamePath keeps Auto from turning on [worktree.Check].SamePath.
	NoSamePath bool
	Limits     Limits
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

// A Plan is how all probes of a session are set up.
type Plan struct {
	// Check is the one that was surveyed, with what the plan changes in it.
	Check worktree.Check
	// Notes say what is done unasked, in one line each.
	Notes []string
	// Outside, if set, names a file of the checkout that a tool would find from a
	// worktree below it. Probes should then run elsewhere.
	Outside string
	// Unhidden, if set, names a package that does not work below a folder whose name starts
	// with a dot.
	Unhidden string

	options Options
	parts   []part
	// commands describes what may be run unasked.
	commands []string
	// local holds untracked files of the checkout that a probe gets if it lacks them.
	local []string
	// named and deleted hold untracked paths that the commands read by their full
	// names, and that they delete. Only the same-path view needs them.
	named, deleted []string
	// installs says that the user's own commands install something.
	installs bool
}

// An ecosystem is a language with its tools.
type ecosystem struct {
	// manifests name the files, in any folder, that say what to install.
	manifests []string
	// buildFiles name the other files that may refer to something beside the checkout.
	buildFiles []string
	// programs matches the names of its tools.
	programs *regexp.Regexp
	// installer, if set, matches a command that installs dependencies.
	installer *regexp.Regexp
	// alwaysFor, if set, matches the programs that work in a probe only after the survey.
	alwaysFor *regexp.Regexp
	// build returns the usual command to make output from the folder dir, or "".
	build func(dir, output string) string
	// shared, if set, lists the folders that probes must not share with the user.
	shared func(s *survey) []sharedFolder
	// survey adds to the plan what the checkout needs.
	survey func(ctx context.Context, s *survey) error
}

// ecosystems lists them all. C builds come first, as they decide on the same-path view.
func ecosystems() []ecosystem { return []ecosystem{cBuilds, golang, rust, node, python} }

// A part is what one ecosystem does for each probe. Slots share it.
type part interface {
	// provide puts into the worktree what the probe needs.
	provide(ctx context.Context, p *probe) error
	// adapt changes a command so that it uses that.
	adapt(site worktree.Site, c *worktree.Command)
}

// Survey works out how to set up the probes of a check. It changes nothing.
func Survey(ctx context.Context, r Request) (*Plan, error) {
	s := newSurvey(r)
	return s.plan, s.complete(ctx)
}

// Preview describes what the plan for a check may run unasked, and itself runs nothing
// of the project's.
func Preview(ctx context.Context, r Request) ([]string, error) {
	s := newSurvey(r)
	s.preview = true
	err := s.complete(ctx)
	return s.plan.commands, err
}

func (s *survey) complete(ctx context.Context) error {
	auto := s.plan.options.Auto
	s.plan.installs = slices.ContainsFunc(ecosystems(), s.installs)
	tracked, err := s.repo.Tracked(ctx)
	if err != nil {
		return err
	}
	s.tracked = knownAmong(tracked)
	for _, e := range ecosystems() {
		if auto && s.mayUse(e) || s.installs(e) || e.alwaysFor != nil && s.names(e.alwaysFor) {
			if err := e.survey(ctx, s); err != nil {
				return err
			}
		}
	}
	surveyNeighbours(s)
	surveyShared(s)
	return errors.Join(surveyOutput(ctx, s), surveyView(ctx, s), s.keepUntracked(ctx))
}

// Claim is [worktree.Claim] for a worktree that follows the plan.
func (plan *Plan) Claim(ctx context.Context, repo *git.Repo, place string, slot int) (*worktree.Worktree, error) {
	w, err := worktree.Claim(ctx, repo, place, plan.Check, slot)
	if err == nil {
		w.SetProject(&provider{plan: plan, failed: map[string]string{}})
	}
	return w, err
}

func manifests() (names []string) {
	for _, e := range ecosystems() {
		names = append(names, e.manifests...)
	}
	return names
}

// knownAmong picks the manifests and build files. Git takes far longer to match that
// many pathspecs in a large tree.
func knownAmong(listed []string) []string {
	patterns := manifests()
	for _, e := range ecosystems() {
		patterns = append(patterns, e.buildFiles...)
	}
	// Looking for a pattern's longest plain part is many times quicker than matching it.
	plain := make([]string, len(patterns))
	for i, pattern := range patterns {
		plain[i] = slices.MaxFunc(strings.Split(pattern, "*"), func(a, b string) int { return len(a) - len(b) })
	}
	return slices.DeleteFunc(listed, func(file string) bool {
		for i, pattern := range patterns {
			if strings.Contains(file, plain[i]) && endsLike(file, pattern) {
				return false
			}
		}
		return true
	})
}

// endsLike reports whether a glob matches a file's path from some folder on.
func endsLike(file, glob string) bool {
	start := len(file)
	for range strings.Count(glob, "/") + 1 {
		start = strings.LastIndexByte(file[:max(start, 0)], '/')
	}
	matches, _ := path.Match(glob, file[start+1:]) // The globs are valid.
	return matches
}

// anywhere returns pathspecs for files with those names in any folder.
func anywhere(names []string) (pathspecs []string) {
	for _, name := range names {
		pathspecs = append(pathspecs, ":(glob)**/"+name)
	}
	return pathspecs
}
