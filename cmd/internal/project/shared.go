package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// surveyShared finds the folders of which probes must have their own.
func (plan *Plan) surveyShared() {
	var shown []string
	for _, t := range all.Toolchains {
		if t.Setup.Shared == nil {
			continue
		}
		for _, folder := range t.Setup.Shared(&plan.Survey) {
			plan.shared = append(plan.shared, folder)
			if folder.What != "" && !slices.Contains(shown, folder.What) {
				shown = append(shown, folder.What)
			}
		}
	}
	if len(shown) > 0 {
		plan.Note("Probes get their own %s, so that yours stay as they are.", strings.Join(shown, ", "))
	}
}

// unshare comes after the parts, so that it finds the variables as they have left them.
func (plan *Plan) unshare(site worktree.Site, c *worktree.Command) {
	for _, f := range plan.shared {
		c.Env = append(c.Env, f.With...)
		value := toolchain.InProbe(plan.Root, site, toolchain.Getenv(c.Env, f.Variable))
		if _, inside := files.NameIn(site.Seen, value); !inside && !filepath.IsLocal(value) {
			value = filepath.Join(site.Seen, f.Name)
		}
		c.Env = append(c.Env, f.Variable+"="+value)
		if f.Bin != "" {
			c.Env = append(c.Env, "PATH="+filepath.Join(site.Seen, f.Bin)+string(os.PathListSeparator)+toolchain.Getenv(c.Env, "PATH"))
		}
	}
}
