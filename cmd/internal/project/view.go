package project

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// This file deals with the checkout's own path. In the same-path view it leads to the probe.
// Outside it, a command that names it is given the probe's.

// rootVariable is the way for a command to name the real checkout.
const rootVariable = "CULPRIT_ROOT"

var fromRootVariable = regexp.MustCompile(`\$\{?` + rootVariable + `\}?"?/([\w.@+/-]+)`)

// daemonClients are those that belong to no toolchain. Sudo does not work in the view.
var daemonClients = shell.Named("docker", "docker-compose", "podman", "podman-compose", "nerdctl", "kubectl", "vagrant", "sudo", "doas")

// SuitsView reports that nothing in the commands speaks against the same-path view.
func SuitsView(r Request) bool {
	plan := newPlan(r)
	home, _ := os.UserHomeDir()
	_, coversHome := files.NameIn(plan.Root, home)
	_, coversTemp := files.NameIn(plan.Root, os.TempDir())
	// A link becomes a mount there, through which `rm -r` would delete the user's files.
	hasLinks := len(r.Check.Link) > 0
	// Git-annex changes the modes in its store, which is read-only there.
	return !coversHome && !coversTemp && !hasLinks && !r.Repo.HasAnnex() &&
		!plan.callsDaemon() && !plan.wantsRealCheckout() && !plan.makesNeighbour()
}

// makesNeighbour reports that the commands name something beside the checkout that is not there,
// as in "mkdir ../out". In the view they would make it among the user's folders.
func (plan *Plan) makesNeighbour() bool {
	return slices.ContainsFunc(upwardPath.FindAllString(plan.commandText(), -1), func(name string) bool {
		name = path.Join(plan.Subdir, name)
		return !filepath.IsLocal(name) && !files.Exists(plan.Path(name))
	})
}

// callsDaemon reports that a program has its work done outside the probe. That would find the
// real checkout.
func (plan *Plan) callsDaemon() bool {
	isClient := func(word string) bool {
		name := shell.Name(word)
		return daemonClients.MatchString(name) || slices.ContainsFunc(all.Toolchains, func(t toolchain.Toolchain) bool {
			return t.Setup.Daemons != nil && t.Setup.Daemons.MatchString(name)
		})
	}
	return slices.ContainsFunc(plan.AllCalls(), func(c shell.Call) bool {
		return !c.Idle && (isClient(c.Words[0]) || slices.ContainsFunc(c.Before, isClient))
	})
}

// wantsRealCheckout reports that the commands or their scripts name what the view would cover: the
// checkout by its variable, or something in its git folder.
func (plan *Plan) wantsRealCheckout() bool {
	texts := []string{plan.commandText()}
	for _, c := range plan.AllCalls() {
		texts = append(texts, text.OfFile(shell.FileOf(plan.Root, c)))
	}
	mentions := func(t string) bool { return strings.Contains(t, rootVariable) }
	isGits := func(name string) bool { return files.Within(name, ".git") }
	return slices.ContainsFunc(texts, mentions) || slices.ContainsFunc(plan.namedInFull(plan.AllCalls()), isGits)
}

func (plan *Plan) commandText() string {
	check := plan.Check
	return strings.Join(append([]string{plan.options.Setup, check.Build, check.Script}, check.Command...), " ")
}

// namedInFull returns the paths of the checkout that some calls give from the top of the disk.
func (plan *Plan) namedInFull(calls []shell.Call) (names []string) {
	for _, c := range calls {
		for _, abs := range c.AbsolutePaths() {
			if name, inside := files.NameIn(plan.Root, abs); inside {
				names = append(names, name)
			}
		}
	}
	return names
}

// surveyFullPaths finds the untracked things that the commands name by their full paths. The view
// must bring them in, and outside it those paths stay as they are. It also finds what they
// may delete.
func (plan *Plan) surveyFullPaths(ctx context.Context) error {
	if plan.Root == "" {
		return nil
	}
	names := plan.namedInFull(plan.AllCalls())
	if plan.Check.SamePath {
		plan.deleted = plan.Deleted()
		for _, match := range fromRootVariable.FindAllStringSubmatch(plan.commandText(), -1) {
			names = append(names, path.Clean(match[1]))
		}
	}
	for _, name := range names {
		isMissing := !files.Exists(plan.Path(name))
		if name == "." || isMissing || plan.Carries(name) || plan.Owns(name) {
			continue
		}
		tracked, err := plan.Tracks(ctx, name)
		if err != nil {
			return err
		}
		isLendable := text.OfFile(plan.Path(name)) != "" && worktree.CheckPath(name) == nil
		if !tracked && (isLendable || !plan.Check.SamePath) {
			plan.named = append(plan.named, name)
		}
	}
	const probe = "\x00"
	if plan.Auto && !plan.Check.SamePath && strings.Contains(plan.withProbesPath(plan.commandText(), probe), probe) {
		plan.Note("Where the command has your checkout's path, each probe gets its own (--no-setup).")
	}
	return nil
}

// withProbesPath replaces the checkout's path in a word, as in "--volume=/home/me/app:/src".
func (plan *Plan) withProbesPath(word, probe string) string {
	if plan.Root == "" || !strings.Contains(word, plan.Root) {
		return word
	}
	whole := regexp.MustCompile(`(^|[\s=:,'"]|^-\w)` + regexp.QuoteMeta(plan.Root) + `([/\\][^\s:,;'"]*|$|[\s:,;'"])`)
	return whole.ReplaceAllStringFunc(word, func(match string) string {
		before, rest, _ := strings.Cut(match, plan.Root)
		name := path.Clean("./" + filepath.ToSlash(rest))
		// The probe may itself lie in the checkout.
		staysUsers := files.WithinAny(name, plan.named) || files.Within(name, ".git") || strings.HasPrefix(plan.Root+rest, probe)
		if staysUsers {
			return match
		}
		return before + probe + rest
	})
}
