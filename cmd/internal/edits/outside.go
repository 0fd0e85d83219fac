package edits

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Outside tells of what a commit does not hold: its packages, the clock and the toolchain. What
// an index answers is kept in the session. One that cannot be asked has nothing, which is noted.
type Outside struct {
	*Maker
	limits project.Limits
	note   func(string)

	plans      memo[*project.Plan]
	dependents memo[[]project.Dependent]
	lists      memo[[]string]
	pinned     memo[[]state.PinnedToolchain]
	// unanswered holds the questions that an index has refused. The next command asks again.
	unanswered memo[bool]
}

// NewOutside returns that of a maker's session.
func NewOutside(m *Maker, limits project.Limits, note func(string)) *Outside {
	return &Outside{Maker: m, limits: limits, note: note}
}

func (o *Outside) plan(ctx context.Context) (*project.Plan, error) {
	return o.plans.get("", func() (*project.Plan, error) {
		request, err := inputs.ProjectRequest(ctx, o.repo, o.session)
		if err != nil {
			return nil, err
		}
		request.Options.Limits = o.limits
		return project.Survey(ctx, request)
	})
}

func (o *Outside) dependentsOf(ctx context.Context, commit string) ([]project.Dependent, error) {
	return o.dependents.get(commit, func() ([]project.Dependent, error) {
		plan, err := o.plan(ctx)
		if err != nil {
			return nil, err
		}
		if commit, err = o.Resolve(ctx, commit); err != nil {
			return nil, err
		}
		return plan.Dependents(ctx, o.repo, commit)
	})
}

// lookUp returns the session's answer to a question about a commit's packages, or else has each
// project add its part. A commit without any leaves no trace.
func lookUp[T any](
	ctx context.Context, o *Outside, kept *map[string]T, commit, question string, ask func(project.Dependent, *T) error,
) (answer T, err error) {
	key := commit + " " + question
	if known, isKnown := (*kept)[key]; isKnown || o.unanswered[key] {
		return known, nil
	}
	dependents, err := o.dependentsOf(ctx, commit)
	if err != nil || len(dependents) == 0 {
		return answer, err
	}
	for _, d := range dependents {
		err := ask(d, &answer)
		if refusal, isRefused := errors.AsType[*toolchain.QueryError](err); isRefused {
			o.note(fmt.Sprintf("Other releases of the packages could not be looked up, as %v.", refusal))
			o.unanswered.put(key, true)
			return *new(T), nil
		}
		if err != nil {
			return answer, err
		}
	}
	(*memo[T])(kept).put(key, answer)
	return answer, nil
}

// Clues say which packages to take back where an index has no dates.
type Clues struct {
	// Text may name some, which are tried before all direct ones.
	Text string
	// If To is set, only those are tried that the change to it From another commit names.
	From, To string
}

// Older returns mixes of older packages to try a commit with, the likeliest first: for each project
// without a lockfile, those that it got at a time. clues is nil if nothing is to be guessed.
func (o *Outside) Older(ctx context.Context, commit string, when time.Time, clues *Clues) ([][]state.Move, error) {
	question := "as of " + when.UTC().Format(time.RFC3339)
	if clues != nil {
		question += " or by the clues " + clues.To
	}
	return lookUp(ctx, o, &o.session.Lookups.Mixes, commit, question, func(d project.Dependent, mixes *[][]state.Move) error {
		if !d.Loose {
			return nil
		}
		moves, err := d.MovedSince(ctx, when)
		if len(moves) > 0 {
			*mixes = append(*mixes, moves)
		}
		if !errors.Is(err, toolchain.ErrNoDates) {
			return err
		}
		if clues == nil {
			return nil
		}
		guesses, err := o.guess(ctx, d, *clues)
		*mixes = append(*mixes, guesses...)
		return err
	})
}

func (o *Outside) guess(ctx context.Context, d project.Dependent, clues Clues) ([][]state.Move, error) {
	if clues.To != "" {
		diff, err := o.repo.Diff(ctx, clues.From, clues.To)
		if err != nil {
			return nil, err
		}
		clues.Text = string(diff)
	}
	isNamed := func(name string) bool {
		word := strings.ReplaceAll(regexp.QuoteMeta(name), "-", "[-_]")
		return regexp.MustCompile(`(?i)(^|[^\w.-])` + word + `($|[^\w-])`).MatchString(clues.Text)
	}
	return d.Guesses(ctx, isNamed, clues.To != "")
}

// Bumps returns the packages that one commit asks for in other versions than an older one. Either
// may be [state.NotCommitted].
func (o *Outside) Bumps(ctx context.Context, from, to string) ([]state.Move, error) {
	older, err := o.dependentsOf(ctx, from)
	if err != nil {
		return nil, err
	}
	mixes, err := lookUp(ctx, o, &o.session.Lookups.Mixes, to, "since "+from, func(d project.Dependent, mixes *[][]state.Move) error {
		*mixes = append(*mixes, d.BumpsSince(ctx, older))
		return nil
	})
	return slices.Concat(mixes...), err
}

// UserIgnoresBumps reports that the user has not installed what the lockfiles have moved to since a commit.
func (o *Outside) UserIgnoresBumps(ctx context.Context, since string) (bool, error) {
	moves, err := o.Bumps(ctx, since, o.session.New.Commit)
	if err != nil || len(moves) == 0 {
		return false, err
	}
	dependents, err := o.dependentsOf(ctx, o.session.New.Commit)
	return len(dependents) > 0 && !slices.ContainsFunc(dependents, func(d project.Dependent) bool { return !d.IsIgnoredByUser(moves) }), err
}

// Between returns the releases between the two versions of a commit's package.
func (o *Outside) Between(ctx context.Context, commit string, m state.Move) ([]string, error) {
	return lookUp(ctx, o, &o.session.Lookups.Releases, commit, nameOf(m), func(d project.Dependent, versions *[]string) (err error) {
		if d.Has(m) {
			*versions, err = d.Between(ctx, m)
		}
		return err
	})
}

// Cause describes a move between neighbouring releases that breaks a commit. It lacks the proof.
func (o *Outside) Cause(ctx context.Context, commit string, m state.Move) (state.RootCause, error) {
	return lookUp(ctx, o, &o.session.Lookups.Causes, commit, nameOf(m), func(d project.Dependent, cause *state.RootCause) error {
		if !d.Has(m) {
			return nil
		}
		*cause = d.Cause(ctx, m)
		if commit != o.session.New.Commit || m.WasAsked {
			return nil
		}
		patch, err := d.PinPatch(ctx, o.repo, commit, m)
		cause.Patch = string(patch)
		return err
	})
}

func nameOf(m state.Move) string {
	return strings.Join([]string{m.Toolchain, m.Dir, m.Name, m.Old, m.New}, " ")
}

// PinnedToolchains returns those that the checkout pins to another version than the check gets.
func (o *Outside) PinnedToolchains(ctx context.Context) ([]state.PinnedToolchain, error) {
	return o.pinned.get("", func() ([]state.PinnedToolchain, error) {
		plan, err := o.plan(ctx)
		if err != nil {
			return nil, err
		}
		return plan.PinnedToolchains(ctx), nil
	})
}

// DateOf returns when a commit was made.
func (o *Outside) DateOf(ctx context.Context, commit string) (time.Time, error) {
	info, err := o.Describe(ctx, commit)
	date, _ := time.Parse(time.RFC3339, info.Date) // One that cannot be read counts as old.
	return date, err
}

// LastBefore returns the newest commit on a tip's mainline from before a time, or "".
func (o *Outside) LastBefore(ctx context.Context, tip string, when time.Time) (string, error) {
	found, err := o.lists.get(tip+when.String(), func() ([]string, error) {
		commit, err := o.repo.LastBefore(ctx, tip, when)
		return []string{commit}, err
	})
	return strings.Join(found, ""), err
}

// Touching returns the commits after one, and up to another, that change some files.
func (o *Outside) Touching(ctx context.Context, from, to string, names []string) ([]string, error) {
	return o.lists.get(fmt.Sprint(from, to, names), func() ([]string, error) {
		return o.repo.Touching(ctx, git.Range{Tips: []string{to}, Hidden: []string{from}}, literally(names))
	})
}

// Pinning returns the edit that installs some versions.
func Pinning(pins []state.Pin) state.Edit {
	var names []string
	for _, pin := range pins {
		names = append(names, fmt.Sprint(pin))
	}
	slices.Sort(names)
	label := "with a mix of " + text.Count(len(pins), "package")
	if len(pins) == 1 {
		label = "with " + pins[0].Name + " " + pins[0].Version
	}
	return state.Edit{Kind: state.PackagesEdit, ID: toolchain.Digest(names...), Pins: pins, Label: text.Line(label)}
}

func applyPins(e state.Edit, code *worktree.Probe) {
	for _, pin := range e.Pins {
		code.Pins = append(code.Pins, worktree.Version(pin))
	}
}
