package result

import (
	"context"
	"math"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Ranking is what a search suspected before it probed. No verdict changes it.
type Ranking struct {
	Version int    `json:"version"`
	Session string `json:"session"`
	// Candidates counts the commits of the range, and Total the suspects among them.
	Candidates int `json:"candidates"`
	Total      int `json:"total"`
	// Pending says that the guess is still to come, as the bad end has not been run.
	Pending bool `json:"pending,omitempty"`
	// Suspects holds the likeliest, in that order.
	Suspects []Ranked `json:"suspects"`
}

// Ranked is one suspect.
type Ranked struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Weight is its share of all commits' weight, from 0 to 1.
	Weight  float64  `json:"weight"`
	Reasons []string `json:"reasons"`
}

// Fill describes the first suspects, at most limit, of those that weigh more than the mean
// of all commits. Candidates must be set.
func (r *Ranking) Fill(ctx context.Context, repo *git.Repo, suspects []state.Suspect, limit int) error {
	all := float64(r.Candidates)
	for _, s := range suspects {
		all += s.Weight - 1
	}
	var likely []string
	for _, s := range suspects {
		if s.Weight*float64(r.Candidates) > all {
			likely = append(likely, s.Commit)
		}
	}
	r.Total = len(likely)
	r.Suspects = []Ranked{}
	commits, err := repo.Commits(ctx, likely[:min(len(likely), limit)]...)
	for i, c := range commits {
		r.Suspects = append(r.Suspects, Ranked{
			Commit:  c.Hash,
			Subject: c.Subject,
			Weight:  math.Floor(1e6*suspects[i].Weight/all) / 1e6,
			Reasons: append([]string{}, suspects[i].Reasons...),
		})
	}
	return err
}
