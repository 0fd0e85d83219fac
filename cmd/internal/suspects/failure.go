package suspects

import (
	"cmp"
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
	c := newCorpus(clues.Failures)
	limit := worthRanking(scope, clues.Seconds)
	if limit == 0 || len(c.queries)+len(clues.Read) == 0 {
		return state.Guess{}, nil
	}
	if err := repo.Changelog(ctx, scope.Range, limit, c.add); err != nil {
		return state.Guess{}, err
	}
	r := c.rank(scope, clues.Read)
	if len(r.from) == 0 {
		return state.Guess{}, nil
	}
	if clues.Seconds >= blameSeconds {
		for k, t := range r.texts {
			c.weighByBlame(ctx, repo, scope, t, r.shares[k])
		}
	}
	covered := scope.Count
	if len(c.commits) == limit && len(scope.Range.Hidden) > 0 {
		covered = limit
	}
	return c.guess(r, covered), nil
}

// A ranking is how likely each commit of a corpus is.
type ranking struct {
	// from is empty if no clue tells commits apart, and then so is the rest.
	from []state.Clue
	// Each failing test may have a culprit of its own, so each has its text and its shares.
	texts  []*textScore
	shares [][]float64
	// readFile is from [corpus.changedOf].
	readFile []string
}

func (c *corpus) rank(scope Scope, read []string) ranking {
	r := ranking{readFile: c.changedOf(read)}
	for _, q := range c.queries {
		if t := c.scoreText(q); t.tells() {
			r.texts = append(r.texts, t)
		}
	}
	r.from = cluesOf(r.texts, r.readFile != nil)
	if len(r.texts) == 0 && r.readFile != nil {
		r.texts = append(r.texts, c.scoreText(query{}))
	}
	base := c.baseOdds(scope, r.readFile)
	for _, t := range r.texts {
		r.shares = append(r.shares, sharesOf(t, base))
	}
	return r
}

// guess turns shares into weights. covered counts the part of the range that the corpus
// stands for.
func (c *corpus) guess(r ranking, covered int) state.Guess {
	guess := state.Guess{From: r.from}
	for i, commit := range c.commits {
		s := state.Suspect{Commit: commit.hash, Weight: 1}
		strongest := 0
		for k := range r.texts {
			s.Weight += boost * float64(covered) * r.shares[k][i] / float64(len(r.texts))
			if r.shares[k][i] > r.shares[strongest][i] {
				strongest = k
			}
		}
		if s.Weight < leastWeight {
			continue
		}
		s.Reasons = r.texts[strongest].reasons(i)
		if r.readFile != nil {
			s.Reasons = append(s.Reasons, "changes "+r.readFile[i]+", which the check read")
		}
		guess.Suspects = append(guess.Suspects, s)
	}
	return guess
}

func cluesOf(texts []*textScore, readsTell bool) []state.Clue {
	var clues []state.Clue
	if slices.ContainsFunc(texts, func(t *textScore) bool { return t.matches != nil }) {
		clues = append(clues, state.FailureWords)
	}
	if slices.ContainsFunc(texts, func(t *textScore) bool { return len(t.named) > 0 }) {
		clues = append(clues, state.FilesNamed)
	}
	if readsTell {
		clues = append(clues, state.FilesRead)
	}
	return clues
}

// baseOdds holds each commit's odds whatever the failure says. They are 0 for one that
// was reverted, or that changes nothing that the check read.
func (c *corpus) baseOdds(scope Scope, readFile []string) []float64 {
	odds := make([]float64, len(c.commits))
	for i, commit := range c.commits {
		switch {
		case c.reverted[commit.hash], readFile != nil && readFile[i] == "":
		case len(scope.Range.Hidden) == 0:
			odds[i] = recentHalf / float64(recentHalf+i)
		default:
			odds[i] = 1
		}
	}
	return odds
}

// sharesOf divides 1 among the commits, unless none has any odds.
func sharesOf(t *textScore, base []float64) []float64 {
	shares := make([]float64, len(base))
	var total float64
	for i := range shares {
		shares[i] = base[i] * math.Exp(t.score(i))
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= cmp.Or(total, 1)
	}
	return shares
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
