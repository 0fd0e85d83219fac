package suspects

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file takes a second look at the likeliest commits, and goes by the lines that they change.

const (
	// Reading a commit's changes takes some 2 ms, and the first few dozen hold most of the
	// gain. So alwaysOpened commits are opened for any check, openedPerSecond more for each
	// second that it takes, and none that changes more than maxOpenedFiles.
	alwaysOpened    = 50
	openedPerSecond = 50
	maxOpened       = 500
	maxOpenedFiles  = 60
	// maxChangedWords is how much of a commit's source, and of its tests, is looked at.
	maxChangedWords = 5000
)

// These were fitted as the factors of the first look were. The first two scale a BM25
// score, and the third the logarithm of the number of changed words of source.
const (
	sourceLinesFactor = 1.5
	testLinesFactor   = 0.7
	amountFactor      = 0.22
)

// goodMatch is the share of the best score from which changed lines are given as a reason.
const goodMatch = 0.5

// changedWords are those of the lines that a commit changes, by the kind of file.
type changedWords [fileKinds]field

// worthOpening returns the commits with the greatest shares, as indexes of the corpus.
func (c *corpus) worthOpening(shares [][]float64, seconds float64) []int {
	total := make([]float64, len(c.commits))
	var picks []int
	for i, commit := range c.commits {
		for _, ofFailure := range shares {
			total[i] += ofFailure[i]
		}
		if total[i] > 0 && len(commit.files) <= maxOpenedFiles {
			picks = append(picks, i)
		}
	}
	slices.SortStableFunc(picks, func(a, b int) int { return cmp.Compare(total[b], total[a]) })
	return picks[:min(len(picks), int(min(alwaysOpened+openedPerSecond*seconds, maxOpened)))]
}

// A secondLook holds the changed words of some commits of a corpus.
type secondLook struct {
	// commits has the index in the corpus for each entry of words.
	commits []int
	words   []changedWords
}

// open reads the changes of some commits. It makes do with those that git can show, which
// in a partial clone may be none.
func (c *corpus) open(ctx context.Context, repo *git.Repo, picks []int) secondLook {
	hashes := make([]string, len(picks))
	place := map[string]int{}
	for k, i := range picks {
		hashes[k] = c.commits[i].hash
		place[hashes[k]] = k
	}
	words := make([]changedWords, len(picks))
	read, _ := repo.ChangedLines(ctx, hashes, func(line git.ChangedLine) {
		id, isKnown := c.fileIDs[line.Path]
		if !isKnown || c.files[id].kind == proseFile {
			return
		}
		if f := &words[place[line.Commit]][c.files[id].kind]; f.length < maxChangedWords {
			f.append(c.read(line.Text))
		}
	})
	return secondLook{commits: picks[:len(read)], words: words[:len(read)]}
}

// reshare divides anew what the opened commits have of one failure's shares. It returns
// those whose changed source matches the failure well.
func (look secondLook) reshare(shares []float64, t *textScore) (matching []int) {
	source := look.bm25(t, sourceFile)
	tests := look.bm25(t, testFile)
	var before, after float64
	for k, i := range look.commits {
		amount := math.Log1p(float64(look.words[k][sourceFile].length))
		before += shares[i]
		shares[i] *= math.Exp(sourceLinesFactor*source.share(k) + testLinesFactor*tests.share(k) + amountFactor*amount)
		after += shares[i]
		if source.share(k) >= goodMatch {
			matching = append(matching, i)
		}
	}
	for _, i := range look.commits {
		shares[i] *= before / cmp.Or(after, 1)
	}
	return matching
}

func (look secondLook) bm25(t *textScore, kind fileKind) bm25 {
	fields := make([]field, len(look.words))
	users := make([]float64, len(t.corpus.terms))
	for k, words := range look.words {
		fields[k] = words[kind]
		for term := range users {
			if fields[k].has(term) {
				users[term]++
			}
		}
	}
	return newBM25(t.query, fields, users)
}
