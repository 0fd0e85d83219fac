package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file answers what a search for a guilty package asks. It compares lists of packages, and
// leaves it to the toolchains to get those.

// A Dependent is a project of one toolchain at one commit, with what it asks for.
type Dependent struct {
	// Toolchain is a name from the list, and Dir the project's folder.
	Toolchain, Dir string
	toolchain.Inventory

	plan      *Plan
	knows     *toolchain.Packages
	manifests toolchain.Manifests
}

// Dependents returns those of a commit that the check may use, and whose packages may be pinned.
func (plan *Plan) Dependents(ctx context.Context, repo *git.Repo, commit string) (found []Dependent, err error) {
	if plan.Root == "" || !plan.FollowsLockfiles || !plan.MayRun || !slices.ContainsFunc(plan.Tracked, IsManifest) {
		return nil, nil
	}
	texts, err := manifestsOf(ctx, repo, commit)
	if err != nil {
		return nil, fmt.Errorf("read the manifests of %s: %w", text.Short(commit), err)
	}
	for _, t := range all.Toolchains {
		if t.Setup.Packages == nil || !plan.mayUse(t.Setup) {
			continue
		}
		for _, dir := range plan.Folders() {
			d := Dependent{Toolchain: t.Name, Dir: dir, plan: plan, knows: t.Setup.Packages, manifests: texts}
			if d.Inventory = d.knows.Asked(texts, dir); d.Loose || len(d.Packages) > 0 {
				found = append(found, d)
			}
		}
	}
	return found, nil
}

// maxManifests bounds how many of a commit's are read, the ones nearest to the top first.
const maxManifests = 300

func manifestsOf(ctx context.Context, repo *git.Repo, commit string) (toolchain.Manifests, error) {
	entries, err := repo.Entries(ctx, commit)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(knownAmong(slices.Sorted(maps.Keys(entries))), func(name string) bool {
		return !endsLikeAny(name, manifests) || isInstalled(name) || !entries[name].IsFile()
	})
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	texts := toolchain.Manifests{}
	for _, name := range names[:min(len(names), maxManifests)] {
		content, err := repo.ReadBlob(ctx, entries[name].Hash)
		if err != nil {
			return nil, err
		}
		texts[name] = text.Unix(text.Decode(content))
	}
	return texts, nil
}

// IsLike reports that another commit's is the same project.
func (d Dependent) IsLike(other Dependent) bool {
	return d.Toolchain == other.Toolchain && d.Dir == other.Dir
}

// today returns what the project gets now: the user's packages, if it asks for the same as theirs.
func (d Dependent) today(ctx context.Context) ([]toolchain.Package, error) {
	users := toolchain.Manifests{}
	for _, name := range d.plan.Tracked {
		if endsLikeAny(name, manifests) {
			users[name] = d.plan.Text(name)
		}
	}
	installed := d.knows.Installed(&d.plan.Survey, d.Dir)
	if len(installed) > 0 && slices.Equal(d.knows.Asked(users, d.Dir).Packages, d.Packages) {
		return installed, nil
	}
	chosen, err := d.knows.AsOf(ctx, &d.plan.Survey, d.manifests, d.Dir, time.Now())
	if errors.Is(err, toolchain.ErrNoDates) {
		return installed, nil
	}
	return chosen, err
}

// MovedSince returns the packages that an install chooses otherwise today than at that time. The
// project must be loose.
func (d Dependent) MovedSince(ctx context.Context, when time.Time) ([]toolchain.Move, error) {
	then, err := d.knows.AsOf(ctx, &d.plan.Survey, d.manifests, d.Dir, when)
	if err != nil {
		return nil, err
	}
	now, err := d.today(ctx)
	return slices.DeleteFunc(toolchain.Moves(then, now), func(m toolchain.Move) bool { return toolchain.CompareVersions(m.Old, m.New) > 0 }), err
}

// maxSuspects bounds how many packages are taken back where there are no dates.
const maxSuspects = 12

// Suspects returns today's packages that are named, and unless onlyNamed is set, then the direct ones.
func (d Dependent) Suspects(ctx context.Context, isNamed func(name string) bool, onlyNamed bool) ([]toolchain.Package, error) {
	now, err := d.today(ctx)
	var named, direct []toolchain.Package
	for _, p := range now {
		p = d.with(p)
		switch {
		case isNamed(p.Name) && (p.Direct || !onlyNamed):
			named = append(named, p)
		case p.Direct && !onlyNamed:
			direct = append(direct, p)
		}
	}
	suspects := slices.Concat(named, direct)
	return suspects[:min(len(suspects), maxSuspects)], err
}

// with adds to a package what the project says of it.
func (d Dependent) with(p toolchain.Package) toolchain.Package {
	for _, own := range d.Packages {
		if own.Name == p.Name {
			p.Direct = p.Direct || own.Direct
			p.Range = own.Range
		}
	}
	return p
}

// Releases lists a package's, oldest first.
func (d Dependent) Releases(ctx context.Context, p toolchain.Package) ([]toolchain.Release, error) {
	releases, err := d.knows.Releases(ctx, &d.plan.Survey, d.Dir, p)
	slices.SortFunc(releases, func(a, b toolchain.Release) int { return toolchain.CompareVersions(a.Version, b.Version) })
	return releases, err
}

// Published returns the day of a release whose list did not tell, or "".
func (d Dependent) Published(ctx context.Context, p toolchain.Package) string {
	if d.knows.Published == nil {
		return ""
	}
	return d.knows.Published(ctx, &d.plan.Survey, p)
}

// Pin returns the command, for the user's folder, with which they can have a version.
func (d Dependent) Pin(name, version string) string {
	command := d.knows.Pin(&d.plan.Survey, d.Dir, d.with(toolchain.Package{Name: name, Version: version}))
	if d.Dir == d.plan.Subdir {
		return command
	}
	return "(cd " + text.Quote(d.plan.FromSubdir(d.Dir)) + " && " + command + ")"
}

// Via returns the direct dependency from which the way to a package is shortest, or "" if the
// package is one itself.
func (d Dependent) Via(ctx context.Context, name string) string {
	if d.with(toolchain.Package{Name: name}).Direct || d.knows.Needs == nil {
		return ""
	}
	needs := d.knows.Needs(ctx, &d.plan.Survey, d.manifests, d.Dir)
	queue := slices.Clone(needs[""])
	for _, p := range d.Packages {
		if p.Direct {
			queue = append(queue, p.Name)
		}
	}
	via := map[string]string{}
	for _, direct := range queue {
		via[direct] = direct
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, need := range needs[queue[0]] {
			if via[need] == "" {
				via[need] = via[queue[0]]
				queue = append(queue, need)
			}
		}
	}
	if via[name] == name {
		return ""
	}
	return via[name]
}

// IsTool reports that a package is named like one of a toolchain's programs.
func IsTool(name string) bool {
	return slices.ContainsFunc(all.Toolchains, func(t toolchain.Toolchain) bool { return t.Setup.Programs.MatchString(name) })
}
