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
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file finds the packages that may be to blame for a failure. It compares lists of them, and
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
	if plan.Root == "" || !plan.FollowsLockfiles || !plan.MayRun {
		return nil, nil
	}
	for _, t := range all.Toolchains {
		isOwn := func(name string) bool { return endsLikeAny(name, t.Setup.Manifests) && !isInstalled(name) }
		if t.Setup.Packages == nil || !plan.mayUse(t.Setup) || !slices.ContainsFunc(plan.Tracked, isOwn) {
			continue
		}
		texts, err := manifestsOf(ctx, repo, commit, isOwn)
		if err != nil {
			return nil, fmt.Errorf("read the manifests of %s: %w", text.Short(commit), err)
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
const maxManifests = 100

func manifestsOf(ctx context.Context, repo *git.Repo, commit string, isOwn func(string) bool) (toolchain.Manifests, error) {
	entries, err := repo.Entries(ctx, commit)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(knownAmong(slices.Sorted(maps.Keys(entries))), func(name string) bool {
		return !isOwn(name) || !entries[name].IsFile()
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

// Has reports that a package is one of this project's.
func (d Dependent) Has(m state.Move) bool { return d.Toolchain == m.Toolchain && d.Dir == m.Dir }

// BumpsSince returns the packages that an older commit's project asked for in other versions.
func (d Dependent) BumpsSince(ctx context.Context, older []Dependent) (moves []state.Move) {
	for _, other := range older {
		if other.Toolchain == d.Toolchain && other.Dir == d.Dir {
			moves = toolchain.Moves(d.knows.Versions, other.Packages, d.Packages)
		}
	}
	for i := range moves {
		moves[i].WasAsked = true
	}
	return d.own(ctx, moves)
}

// IsIgnoredByUser reports that the project has a lockfile which made some moves, and that the user
// has not installed from it: they have other versions of most of those packages.
func (d Dependent) IsIgnoredByUser(moves []state.Move) bool {
	if d.Loose || d.knows.Installed == nil {
		return false
	}
	balance := 0
	for _, p := range d.knows.Installed(&d.plan.Survey, d.Dir) {
		switch i := slices.IndexFunc(moves, func(m state.Move) bool { return d.Has(m) && m.Name == p.Name }); {
		case i >= 0 && moves[i].New == p.Version:
			balance++
		case i >= 0:
			balance--
		}
	}
	return balance < 0
}

// own makes some moves the project's, and puts each package before those that need it. A new
// release mostly wants new ones of those, so the mixes that move only the first few install.
func (d Dependent) own(ctx context.Context, moves []state.Move) (sorted []state.Move) {
	var needs map[string][]string
	if len(moves) > 1 {
		needs = d.needs(ctx)
	}
	visited := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if visited[name] {
			return
		}
		visited[name] = true
		for _, need := range needs[name] {
			visit(need)
		}
		for _, m := range moves {
			if m.Name == name {
				m.Toolchain, m.Dir = d.Toolchain, d.Dir
				sorted = append(sorted, m)
			}
		}
	}
	for _, m := range moves {
		visit(m.Name)
	}
	return sorted
}

func (d Dependent) needs(ctx context.Context) map[string][]string {
	return d.knows.Needs(ctx, &d.plan.Survey, d.manifests, d.Dir)
}

// today returns what the project gets now: the user's packages, if it asks for the same as theirs.
func (d Dependent) today(ctx context.Context) ([]toolchain.Package, error) {
	users := toolchain.Manifests{}
	for name := range d.manifests {
		users[name] = d.plan.Text(name)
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

// MovedSince returns the packages that an install chooses newer today than at that time, or
// [toolchain.ErrNoDates]. The project must be loose.
func (d Dependent) MovedSince(ctx context.Context, when time.Time) ([]state.Move, error) {
	then, err := d.knows.AsOf(ctx, &d.plan.Survey, d.manifests, d.Dir, when)
	if err != nil {
		return nil, err
	}
	now, err := d.today(ctx)
	isOlderToday := func(m state.Move) bool { return d.knows.Versions.Compare(m.Old, m.New) > 0 }
	return d.own(ctx, slices.DeleteFunc(toolchain.Moves(d.knows.Versions, then, now), isOlderToday)), err
}

// Where there are no dates, at most maxNamed packages are taken back one by one, and then
// maxDirect of them together.
const (
	maxNamed  = 2
	maxDirect = 12
)

// Guesses returns mixes of older releases for an index that has no dates: of each package that
// isNamed, and then, unless onlyNamed is set, of all direct ones.
func (d Dependent) Guesses(ctx context.Context, isNamed func(string) bool, onlyNamed bool) (mixes [][]state.Move, err error) {
	now, err := d.today(ctx)
	if err != nil {
		return nil, err
	}
	var sets [][]toolchain.Package
	var direct []toolchain.Package
	for _, p := range now {
		p = d.with(p)
		if isNamed(p.Name) && len(sets) < maxNamed && (p.Direct || !onlyNamed) {
			sets = append(sets, []toolchain.Package{p})
		}
		if p.Direct && !onlyNamed && len(direct) < maxDirect {
			direct = append(direct, p)
		}
	}
	// One package may be from elsewhere, so a refusal counts only if nothing is left to try.
	var refused error
	for _, set := range append(sets, direct) {
		var steps [len(stepsBack)][]state.Move
		for _, p := range set {
			older, err := d.between(ctx, p, "", p.Version)
			if errors.As(err, new(*toolchain.QueryError)) {
				refused = err
			} else if err != nil {
				return nil, err
			}
			for i, step := range stepsBack {
				if len(older) > 0 {
					steps[i] = append(steps[i], state.Move{Name: p.Name, Old: older[step(older, p.Version)], New: p.Version})
				}
			}
		}
		for _, moves := range steps {
			if len(moves) > 0 {
				mixes = append(mixes, d.own(ctx, moves))
			}
		}
	}
	if len(mixes) == 0 {
		return nil, refused
	}
	return mixes, nil
}

// stepsBack each pick one of the releases before a version: the last, the last of another major
// line, the one in the middle, and the first.
var stepsBack = [...]func(older []string, version string) int{
	func(older []string, _ string) int { return len(older) - 1 },
	func(older []string, version string) int {
		if line := slices.IndexFunc(older, func(other string) bool { return toolchain.SameLine(other, version) }); line >= 0 {
			return max(0, line-1)
		}
		return len(older) - 1
	},
	func(older []string, _ string) int { return len(older) / 2 },
	func([]string, string) int { return 0 },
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

// Between lists the releases between the two versions of a move, oldest first.
func (d Dependent) Between(ctx context.Context, m state.Move) ([]string, error) {
	p := toolchain.Package{Name: m.Name}
	switch {
	case inRepository.MatchString(m.New):
		return nil, nil
	case !m.WasAsked && !m.HasTwin:
		p = d.with(p)
	}
	return d.between(ctx, p, m.Old, m.New)
}

func (d Dependent) between(ctx context.Context, p toolchain.Package, from, to string) (versions []string, err error) {
	system := d.knows.Versions
	releases, err := d.knows.Releases(ctx, &d.plan.Survey, d.Dir, p)
	for _, r := range releases {
		// A move may go either way.
		isBetween := system.Compare(from, r.Version)*system.Compare(r.Version, to) > 0
		if isBetween && toolchain.IsFinal(system, r.Version) {
			versions = append(versions, r.Version)
		}
	}
	slices.SortFunc(versions, system.Compare)
	if system.Compare(from, to) > 0 {
		slices.Reverse(versions)
	}
	return versions, err
}
