package suspects

import (
	"context"
	"math"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	// Reading a commit takes some 0.3 ms, and a good guess saves about three runs. So
	// alwaysRanked commits are read for any check, rankedPerSecond more for each second
	// that it takes, and never more than maxRanked.
	alwaysRanked    = 2000
	rankedPerSecond = 2000
	maxRanked       = 50_000
	// leastRankedShare is the part of a range below which ranking is not worth starting.
	leastRankedShare = 0.1

	// With no good end, the newest recentRanked commits are ranked. What broke
	// lately is likelier: a commit that is recentHalf back counts half.
	recentRanked = 1000
	recentHalf   = 30
)

// worthRanking returns how many of the newest commits to read.
func worthRanking(scope Scope, seconds float64) int {
	if len(scope.Range.Hidden) == 0 {
		return recentRanked
	}
	limit := min(alwaysRanked+rankedPerSecond*seconds, maxRanked)
	if limit < leastRankedShare*float64(scope.Count) {
		return 0
	}
	return int(limit)
}

// fromFailure ranks by the bad end's run: what it said, and what it read.
func fromFailure(ctx context.Context, repo *git.Repo, scope Scope, clues Clues) (state.Guess, error) {
	c := newCorpus(clues.Tests, clues.Lines)
	limit := worthRanking(scope, clues.Seconds)
	if limit == 0 || len(c.terms)+len(c.mentions)+len(clues.Read) == 0 {
		return state.Guess{}, nil
	}
	if err := repo.Changelog(ctx, scope.Range, limit, c.add); err != nil {
		return state.Guess{}, err
	}
	return c.guess(scope, clues.Read, len(c.commits) == limit), nil
}

// guess turns the scores into weights. partial says that the range has older commits
// than those in the corpus.
func (c *corpus) guess(scope Scope, read []string, partial bool) state.Guess {
	text := c.scoreText()
	readFile := c.changedOf(read)
	guess := state.Guess{From: text.clues()}
	if readFile != nil {
		guess.From = append(guess.From, state.FilesRead)
	}
	if len(guess.From) == 0 {
		return guess
	}

	odds := make([]float64, len(c.commits))
	var total float64
	for i, commit := range c.commits {
		cleared := c.reverted[commit.hash] || readFile != nil && readFile[i] == ""
		if cleared {
			continue
		}
		odds[i] = math.Exp(text.score(i))
		if len(scope.Range.Hidden) == 0 {
			odds[i] *= recentHalf / float64(recentHalf+i)
		}
		total += odds[i]
	}

	covered := scope.Count
	if partial {
		covered = len(c.commits)
	}
	for i, commit := range c.commits {
		if odds[i] == 0 {
			continue
		}
		s := state.Suspect{Commit: commit.hash, Weight: 1 + boost*float64(covered)*odds[i]/total}
		if s.Weight < leastWeight {
			continue
		}
		s.Reasons = text.reasons(i)
		if readFile != nil {
			s.Reasons = append(s.Reasons, "changes "+readFile[i]+", which the check read")
		}
		guess.Suspects = append(guess.Suspects, s)
	}
	return guess
}

// changedOf returns, for each commit, one of the files that it changes and that were
// read, or "" if it has none. The result is nil if that does not tell commits apart.
func (c *corpus) changedOf(read []string) []string {
	wasRead := map[string]bool{}
	inFolder := map[string]bool{}
	for _, file := range read {
		wasRead[file] = true
		inFolder[path.Dir(file)] = true
	}
	changed := make([]string, len(c.commits))
	fitting := 0
	for i, commit := range c.commits {
		if at := slices.IndexFunc(commit.files, func(id int) bool { return wasRead[c.files[id].path] }); at >= 0 {
			changed[i] = c.files[commit.files[at]].path
		}
		// The check cannot read a file that is gone, and may fail for that very reason.
		for _, id := range commit.deleted {
			if folder := path.Dir(c.files[id].path); changed[i] == "" && inFolder[folder] {
				changed[i] = folder + "/"
			}
		}
		if changed[i] != "" {
			fitting++
		}
	}
	if !tellsApart(fitting, len(c.commits)) {
		return nil
	}
	return changed
}
