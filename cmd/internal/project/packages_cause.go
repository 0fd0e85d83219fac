package project

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file says what the user can do about a package or a toolchain.

// inRepository matches a version that is a commit of a git repository, with its address.
var inRepository = regexp.MustCompile(`^(?:git\+)?(\w+://[^?#]+?)(?:\?[^#]*)?[#@]([0-9a-f]{7,64})$`)

// Cause describes the move between two neighbouring releases that breaks the check.
func (d Dependent) Cause(ctx context.Context, m state.Move) state.RootCause {
	cause := state.RootCause{Kind: state.PackageCause, Name: m.Name, Good: m.Old, Bad: m.New, Via: d.via(ctx, m.Name)}
	cause.Pin = d.plan.InFolder(d.Dir, d.knows.Pin(&d.plan.Survey, d.Dir, d.with(toolchain.Package{Name: m.Name, Version: m.Old})))
	from, to := inRepository.FindStringSubmatch(m.Old), inRepository.FindStringSubmatch(m.New)
	if from == nil || to == nil {
		cause.Published = d.published(ctx, toolchain.Package{Name: m.Name, Version: m.New})
		return cause
	}
	folder := path.Base(m.Name)
	cause.Search = text.Quote("git", "clone", "--", to[1], folder) + " && " +
		text.Quote("git", "-C", folder, "culprit", "run", from[2]+".."+to[2], "--") + " <check for the package>"
	return cause
}

// published returns the day of a release, or "".
func (d Dependent) published(ctx context.Context, p toolchain.Package) string {
	releases, _ := d.knows.Releases(ctx, &d.plan.Survey, d.Dir, p) // It only adds to the answer.
	for _, r := range releases {
		if r.Version == p.Version && !r.Time.IsZero() {
			return r.Time.UTC().Format(time.DateOnly)
		}
	}
	return ""
}

// via returns the direct dependency from which the way to a package is shortest, or "" if the
// package is one itself.
func (d Dependent) via(ctx context.Context, name string) string {
	needs := d.needs(ctx)
	var queue []string
	if d.Loose {
		queue = slices.Clone(needs[""])
	}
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

// PinPatch returns the patch to a commit with which a project that has no lockfile asks for the old
// version of a package. It is empty if no manifest has a place for that.
func (d Dependent) PinPatch(ctx context.Context, repo *git.Repo, commit string, m state.Move) ([]byte, error) {
	if !d.Loose {
		return nil, nil
	}
	p := d.with(toolchain.Package{Name: m.Name, Version: m.Old})
	before, after := map[string]git.Entry{}, map[string]git.Entry{}
	for _, name := range d.manifests.In(d.Dir) {
		if !p.Direct && path.Dir(name) != d.Dir {
			continue
		}
		entry, err := repo.Entry(ctx, commit, name)
		if err != nil {
			return nil, err
		}
		content, err := repo.ReadBlob(ctx, entry.Hash)
		if err != nil {
			return nil, err
		}
		before[name] = entry
		if entry.Hash, err = repo.WriteBlob(ctx, []byte(d.knows.Require(name, string(content), p))); err != nil {
			return nil, err
		}
		after[name] = entry
	}
	return repo.DiffEntries(ctx, before, after)
}

var (
	versionNumber = regexp.MustCompile(`\d+(\.\d+)+`)
	// pinnedNumber matches a version that has a line or a string to itself, as a name such as lts/iron has not.
	pinnedNumber = regexp.MustCompile(`(?m)(?:^(?:v|[a-z]+-)?|")(\d+(?:\.\d+)*)(?:"|\s*$)`)
)

// PinnedToolchains returns those that the checkout pins to another version than the check gets.
func (plan *Plan) PinnedToolchains(ctx context.Context) (pinned []state.PinnedToolchain) {
	for _, t := range all.Toolchains {
		for _, dir := range plan.Upward() {
			for _, name := range t.Setup.VersionFiles {
				name = path.Join(dir, name)
				want := pinnedNumber.FindStringSubmatch(plan.Text(name))
				if want == nil || !plan.mayUse(t.Setup) {
					continue
				}
				inUse := versionNumber.FindString(plan.Ask(ctx, t.Setup.Version(&plan.Survey)...))
				if inUse != "" && !strings.HasPrefix(inUse+".", want[1]+".") {
					pinned = append(pinned, state.PinnedToolchain{File: name, Pinned: want[1], InUse: inUse})
				}
			}
		}
	}
	return pinned
}
