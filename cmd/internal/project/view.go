package project

import (
	"context"
	"path"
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

var fromRootVariable = regexp.MustCompile(`\$\{?CULPRIT_ROOT\}?"?/([\w.@+/-]+)`)

// surveyView fits the same-path view to the commands. It covers the checkout, so the
// untracked files that they name by full paths must be brought in. And a folder that is
// mounted cannot be deleted, so one that they delete is left out.
func (plan *Plan) surveyView(ctx context.Context) error {
	plan.NoView = plan.daemonClient()
	if !plan.Check.SamePath {
		return nil
	}
	plan.deleted = plan.Deleted()
	var names []string
	for _, c := range plan.AllCalls() {
		for _, abs := range c.AbsolutePaths() {
			if name, inside := files.NameIn(plan.Root, abs); inside {
				names = append(names, name)
			}
		}
	}
	check := plan.Check
	commands := strings.Join(append([]string{plan.options.Setup, check.Build, check.Script}, check.Command...), " ")
	for _, match := range fromRootVariable.FindAllStringSubmatch(commands, -1) {
		names = append(names, path.Clean(match[1]))
	}
	for _, name := range names {
		if text.OfFile(plan.Path(name)) == "" || worktree.CheckPath(name) != nil {
			continue
		}
		tracked, err := plan.Tracks(ctx, name)
		if err != nil {
			return err
		}
		if !tracked {
			plan.named = append(plan.named, name)
		}
	}
	return nil
}

// daemonClients are those that belong to no toolchain. Sudo does not work in the view.
var daemonClients = shell.Named("docker", "docker-compose", "podman", "podman-compose", "nerdctl", "kubectl", "vagrant", "sudo", "doas")

// daemonClient returns a program of the commands that has its work done outside the probe, or "".
func (plan *Plan) daemonClient() string {
	for _, c := range plan.AllCalls() {
		isClient := daemonClients.MatchString(c.Name()) || slices.ContainsFunc(all.Toolchains, func(t toolchain.Toolchain) bool {
			return t.Setup.Daemons != nil && t.Setup.Daemons.MatchString(c.Name())
		})
		if isClient && !c.Idle {
			return c.Name()
		}
	}
	return ""
}
