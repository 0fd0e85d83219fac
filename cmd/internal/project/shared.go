package project

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// ownFolders gives probes their own of each.
type ownFolders struct {
	root    string
	folders []toolchain.SharedFolder
}

// surveyShared comes last, so that it finds the variables as the other parts have left them.
func (plan *Plan) surveyShared() {
	own := ownFolders{root: plan.Root}
	var shown []string
	for _, t := range all.Toolchains {
		if t.Setup.Shared == nil {
			continue
		}
		for _, folder := range t.Setup.Shared(&plan.Survey) {
			own.folders = append(own.folders, folder)
			if folder.What != "" && !slices.Contains(shown, folder.What) {
				shown = append(shown, folder.What)
			}
		}
	}
	if len(own.folders) > 0 {
		plan.Parts = append(plan.Parts, own)
	}
	if len(shown) > 0 {
		plan.Note("Probes get their own %s, so that yours stay as they are.", strings.Join(shown, ", "))
	}
}

func (ownFolders) Provide(context.Context, toolchain.Probe) error { return nil }

func (o ownFolders) Adapt(site worktree.Site, c *worktree.Command) {
	for _, f := range o.folders {
		c.Env = append(c.Env, f.With...)
		value := toolchain.InProbe(o.root, site, toolchain.Getenv(c.Env, f.Variable))
		if _, inside := files.NameIn(site.Seen, value); !inside && !filepath.IsLocal(value) {
			value = filepath.Join(site.Seen, f.Name)
		}
		c.Env = append(c.Env, f.Variable+"="+value)
		if f.Bin != "" {
			c.Env = append(c.Env, "PATH="+filepath.Join(site.Seen, f.Bin)+string(os.PathListSeparator)+toolchain.Getenv(c.Env, "PATH"))
		}
	}
}
