package suspects

import (
	"maps"
	"math"
	"slices"
)

// BM25's usual parameters, known as k1 and b.
const (
	saturation    = 1.2
	lengthPenalty = 0.75
)

// leastMeanLength keeps a few words from counting as a long text where most commits have none.
const leastMeanLength = 4

// bm25 scores one field of every commit against the failure's words, as a search engine
// would: a rare word counts more, a repeated one less each time, and a long field less.
type bm25 struct {
	// worth is indexed by term, and scores by commit.
	worth, scores    []float64
	meanLength, best float64
}

// bm25 scores the field that of picks in each commit.
func (c *corpus) bm25(q query, of func(commit) field) bm25 {
	b := bm25{worth: make([]float64, len(c.terms)), scores: make([]float64, len(c.commits))}
	total := float64(len(c.commits))
	for _, commit := range c.commits {
		b.meanLength += float64(of(commit).length) / total
	}
	b.meanLength = max(b.meanLength, leastMeanLength)
	for term, n := range c.users {
		// A word that half of the commits use tells nothing.
		b.worth[term] = q.emphasis[term] * max(0, math.Log((total-n+0.5)/(n+0.5)))
	}
	for i, commit := range c.commits {
		f := of(commit)
		for _, term := range slices.Sorted(maps.Keys(f.uses)) {
			b.scores[i] += b.term(f, term)
		}
		b.best = max(b.best, b.scores[i])
	}
	return b
}

// term is what one of the failure's words adds to the score of a field.
func (b bm25) term(f field, term int) float64 {
	n := float64(f.uses[term])
	damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(f.length)/b.meanLength)
	return b.worth[term] * n * (saturation + 1) / (n + damping)
}

// share sets commit i's score against the best. The 1 keeps the best of some faint
// matches from counting as a good one.
func (b bm25) share(i int) float64 { return b.scores[i] / (b.best + 1) }
