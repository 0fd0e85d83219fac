package project

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// KindOf implements [worktree.Project].
func (v *provider) KindOf(name string) worktree.Kind {
	plan := v.plan
	holds := func(inner string) bool { return files.Within(inner, name) }
	isReplaced := files.WithinAny(name, v.provided) || files.WithinAny(name, plan.Hidden) || files.WithinAny(name, plan.Output)
	switch {
	case isReplaced || IsCache(name) || !plan.options.Limits.allow(plan.Path(name)):
		return worktree.Withheld
	case files.WithinAny(name, plan.deleted):
		return worktree.Doomed
	case isInstalled(name) || isEnvironment(plan.Path(name)):
		return worktree.Installed
	case files.WithinAny(name, plan.Owned):
		return worktree.Built
	case slices.ContainsFunc(plan.Output, holds):
		return worktree.Withheld // What else is in that folder is likely to be as stale.
	}
	return worktree.Unknown
}

// BuildsAs reports that two plans have their probes built alike.
func (plan *Plan) BuildsAs(other *Plan) bool {
	return plan.Check.Build == other.Check.Build && len(plan.Parts) == len(other.Parts) && slices.Equal(plan.Output, other.Output)
}

// AddsNothingTo reports that a plan gives a probe of the user's own commit just what the plan for
// the reference does.
func (plan *Plan) AddsNothingTo(reference *Plan) bool {
	return plan.BuildsAs(reference) && len(plan.Hidden) == 0
}

var (
	// harnessName matches the usual names of tests and of the code that sets tools up.
	harnessName = regexp.MustCompile(`(?i)(^|[/_.-])(t|tests?|specs?|e2e|testdata|fixtures?|\w*conf(ig|test)?)([/_.-]|$)|` +
		`[a-z](?-i:Tests?|Spec)\.\w+$`)
	checkName    = regexp.MustCompile(`(?i)check|smoke|verify|repro`)
	settingsName = regexp.MustCompile(`(?i)(^|/)\.|\.(ini|cfg|toml|ya?ml|json|md)$`)
)

// IsSetting reports that a tracked file is a manifest or the like, and no code.
func IsSetting(name string) bool {
	return settingsName.MatchString(name) || len(knownAmong([]string{name})) > 0
}

// Code is what a check is there to test, among the files of a commit. The others make it run: the
// scripts that it calls, tests, manifests and settings.
type Code struct {
	// Sources keep the order in which they were given.
	Sources []string
	// Programs are scripts that the check calls, and that have no way to any copy of those.
	Programs []string
	// Escapes says that a script names some of the files by their full path, and there is no view to
	// lead that to the probe.
	Escapes bool
}

// CodeAmong finds none for a check of plain shell tools, which cannot get at any code but the probe's,
// unless it escapes.
func CodeAmong(r Request, names []string) (code Code) {
	plan := newPlan(r)
	code.Escapes = !r.Check.SamePath && slices.ContainsFunc(plan.namedInFull(plan.Scripted), func(named string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return files.Within(name, named) })
	})
	if !code.Escapes && !slices.ContainsFunc(plan.AllCalls(), plan.runsProgram) {
		return code
	}
	isHarness := map[string]bool{}
	for _, name := range knownAmong(slices.Clone(names)) {
		isHarness[name] = true
	}
	for _, c := range plan.AllCalls() {
		if name, inside := files.NameIn(plan.Root, c.Resolve(plan.Root, c.Words[0])); inside {
			isHarness[name] = true
			if plan.runsProgram(c) {
				code.Programs = append(code.Programs, name)
			}
		}
	}
	code.Sources = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return isHarness[name] || settingsName.MatchString(name) || harnessName.MatchString(name)
	})
	code.Programs = slices.DeleteFunc(code.Programs, func(name string) bool { return plan.mayDrive(name, code.Sources) })
	return code
}

// mayDrive reports that a script may get at a copy of some sources: it is named like a check, or
// names one of them, their top folder, the project or a server on this machine.
func (plan *Plan) mayDrive(script string, sources []string) bool {
	code := text.OfFile(plan.Path(script))
	if code == "" || harnessName.MatchString(script) || checkName.MatchString(script) {
		return true
	}
	ways := []string{"localhost", "127.0.0.1", filepath.Base(plan.Root)}
	for _, name := range sources {
		top, _, _ := strings.Cut(name, "/")
		if path.Ext(name) == path.Ext(script) {
			ways = append(ways, stemOf(name), stemOf(top), path.Base(path.Dir(name)))
		}
	}
	slices.Sort(ways)
	return slices.ContainsFunc(slices.Compact(ways), func(way string) bool {
		return way != "." && way != stemOf(script) && text.Mentions(code, way)
	})
}

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// runsProgram reports that a call is of no plain tool, nor of a shell or its script.
func (plan *Plan) runsProgram(c shell.Call) bool {
	isShell := func(word string) bool {
		return strings.HasSuffix(shell.Name(word), "sh") && len(shell.Name(word)) <= len("bash")
	}
	isScript := slices.ContainsFunc(c.Before, isShell) || path.Ext(c.Words[0]) == ".sh"
	wasRead := isScript && files.Exists(c.Resolve(plan.Root, c.Words[0]))
	return !c.IsPlain() && !isShell(c.Words[0]) && !wasRead
}
