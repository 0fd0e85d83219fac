package result

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ShownSuspects is how many suspects get their subjects looked up.
const ShownSuspects = 20

// A description is a result while its details are added.
type description struct {
	repo    *git.Repo
	session *state.Session
	// settings are those in force.
	settings *state.Settings
	runs     ledger.Runs
	result   *Result
}

// Describe is [Summary] with the details that take git or the probes' output, and with advice.
func Describe(ctx context.Context, repo *git.Repo, s *state.Session) (*Result, error) {
	d := description{repo: repo, session: s, settings: ledger.InForce(s), runs: ledger.Read(s), result: Summary(repo, s)}
	for _, c := range d.result.Culprits {
		d.addChanges(ctx, c)
	}
	// A finished session outlasts its commits, and then does without what only they tell.
	err := revgraph.ExplainGone(ctx, repo, s, d.addSubjects(ctx))
	if err != nil && !errors.Is(err, revgraph.ErrGone) {
		return nil, fmt.Errorf("describe session %s: %w", s.ID, err)
	}
	for _, c := range d.result.Culprits {
		d.addOrigin(ctx, c)
	}
	d.addExcerpt()
	d.diagnose(ctx)
	return d.result, nil
}

func (d description) addSubjects(ctx context.Context) error {
	r, st := d.result, &d.session.Standing
	shown := slices.Concat(st.Suspects[:min(len(st.Suspects), ShownSuspects)], []string{st.Next, st.Witness})
	for _, c := range r.Culprits {
		shown = slices.Concat(shown, c.MergedBy, c.Clash, []string{c.Onto, c.ChangedAt})
	}
	for _, run := range d.runs {
		if slices.Contains(shown, run.Commit) {
			r.Subjects[run.Commit] = run.Facts.Subject
		}
	}
	commits, err := d.repo.Commits(ctx, slices.DeleteFunc(shown, func(hash string) bool { return hash == "" })...)
	for _, c := range commits {
		r.Subjects[c.Hash] = c.Subject
	}
	if r.Next != nil {
		r.Next.Subject = r.Subjects[r.Next.Commit]
	}
	return err
}

// addChanges leaves out what git cannot tell, as in a partial clone that is offline. The
// culprit stands without it.
func (d description) addChanges(ctx context.Context, c *Culprit) {
	parent := c.Parent
	if parent == c.Onto {
		parent = "" // A root is proven against the commit that it was merged onto.
	}
	var moves []git.Move
	var beside sync.WaitGroup
	beside.Go(func() { moves, _ = d.repo.Moves(ctx, c.Parent, c.Commit) })
	c.Changes, _ = d.repo.Changes(ctx, parent, c.Commit)
	beside.Wait()
	for _, m := range moves {
		search := advice.Command{
			Dir: filepath.Join(places.Checkout(d.repo, d.session), m.Path), Verb: "run",
			Good: []string{text.Short(m.From)}, Bad: text.Short(m.To), Options: d.direction(), Blank: "-- <check for the submodule>",
		}
		sub := Submodule{Path: m.Path, From: m.From, To: m.To, Commits: []Commit{}, Search: search.String()}
		for _, commit := range m.Commits {
			sub.Commits = append(sub.Commits, Commit{Commit: commit.Hash, Subject: commit.Subject})
		}
		c.Submodules = append(c.Submodules, sub)
	}
}

// pullRequest matches the subjects that forges give a merged or a squashed pull request.
var pullRequest = regexp.MustCompile(`\([#!](\d{1,9})\)\s*$|(?i)^merged? .*pull request #(\d{1,9})\b|^Merged PR (\d{1,9}):`)

// addOrigin says how a culprit got to its users: by which pull request, and in which release.
func (d description) addOrigin(ctx context.Context, c *Culprit) {
	c.ReleasedIn, _ = revgraph.ReleasedIn(ctx, d.repo, c.Commit) // The culprit stands without it.
	subjects := []string{c.Subject}
	for _, merge := range slices.Backward(c.MergedBy) {
		subjects = append(subjects, d.result.Subjects[merge])
	}
	for _, subject := range subjects {
		if m := pullRequest.FindStringSubmatch(subject); m != nil {
			c.PullRequest, _ = strconv.Atoi(strings.Join(m[1:], ""))
			return
		}
	}
}
