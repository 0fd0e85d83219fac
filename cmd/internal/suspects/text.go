package suspects

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A commit's score is a sum of terms, and its odds are e to that power. The factors were
// fitted to real regressions of the Git project, for the greatest likelihood of their
// culprits; git-culprit-benchmarks(7) says how those are derived. They have no stack
// traces, so namedSourceFactor is a judgement, and so is onlyProseFactor.
const (
	// These three scale a field's BM25 score, as a share of the best commit's.
	subjectFactor = 2.4
	messageFactor = 4.4
	pathsFactor   = 1.6
	// companyFactor scales how well the other commits match that change the same source
	// file. It leads from "rebase" to sequencer.c, and on to a commit that names neither.
	companyFactor = 5.8

	// These are added if the failure names a file that the commit changes.
	namedTestFactor   = 0.5
	namedSourceFactor = 3

	// Bigger changes break more. The logarithms of the number of source files, up to
	// manyFiles, and of the message's length count. Changing no source counts against.
	sizeFactor      = 0.45
	manyFiles       = 20
	lengthFactor    = 0.6
	onlyTestsFactor = -1.3
	onlyProseFactor = -4

	// leastMatch is the BM25 score that some commit must reach for the words to count.
	// One word reaches it if at most a fifth of the commits use it.
	leastMatch = 1.25
	// shownWords is how many of the matching words a reason gives.
	shownWords = 4
)

// A textScore sets the failure's words and file names against each commit.
type textScore struct {
	corpus                    *corpus
	subjects, messages, paths bm25
	// matches is each commit's BM25 score in all fields, as a share of the best one's,
	// and byFile sums that up over the commits of each file. Both are nil if no commit
	// matches.
	matches, byFile []float64
	// named holds the files that the failure mentions, unless most commits change them.
	named map[int]bool
}

func (c *corpus) scoreText(q query) *textScore {
	t := &textScore{
		corpus:   c,
		subjects: c.bm25(q, func(c commit) field { return c.subject }),
		messages: c.bm25(q, func(c commit) field { return c.message }),
		paths:    c.bm25(q, func(c commit) field { return c.paths }),
		named:    map[int]bool{},
	}
	for id, f := range c.files {
		if 2*f.changes <= len(c.commits) && q.mentions.has(f.path) {
			t.named[id] = true
		}
	}

	matches := make([]float64, len(c.commits))
	var best float64
	for i := range matches {
		matches[i] = t.subjects.scores[i]/2 + t.messages.scores[i] + t.paths.scores[i]
		best = max(best, matches[i])
	}
	if best < leastMatch {
		return t
	}
	t.matches = matches
	t.byFile = make([]float64, len(c.files))
	for i, commit := range c.commits {
		matches[i] /= best + 1
		for _, id := range commit.files {
			t.byFile[id] += matches[i]
		}
	}
	return t
}

// tells reports whether the failure points at some commits more than at others.
func (t *textScore) tells() bool { return t.matches != nil || len(t.named) > 0 }

// score is the logarithm of commit i's odds. Without clues it is 0 for all.
func (t *textScore) score(i int) float64 {
	if !t.tells() {
		return 0
	}
	score := lengthFactor * math.Log1p(float64(t.corpus.commits[i].message.length))
	var changed [fileKinds]int
	for _, id := range t.corpus.commits[i].files {
		changed[t.corpus.files[id].kind]++
	}
	switch {
	case changed[sourceFile] > 0:
		score += sizeFactor * math.Log1p(float64(min(changed[sourceFile], manyFiles)))
	case changed[testFile] > 0:
		score += onlyTestsFactor
	default:
		score += onlyProseFactor
	}
	if named := t.namedFile(i); named != nil && named.kind == sourceFile {
		score += namedSourceFactor
	} else if named != nil {
		score += namedTestFactor
	}
	if t.matches == nil {
		return score
	}
	_, company := t.company(i)
	return score + companyFactor*company + t.fieldScore(i)
}

// fieldScore adds up commit i's matches. A field in which no commit matches, as where all
// messages are "wip", leaves its factor to the others.
func (t *textScore) fieldScore(i int) float64 {
	var score, factors, telling float64
	add := func(field bm25, factor float64) {
		score += factor * field.share(i)
		factors += factor
		telling += factor * min(1, field.best/leastMatch)
	}
	add(t.subjects, subjectFactor)
	add(t.messages, messageFactor)
	add(t.paths, pathsFactor)
	return score * factors / telling
}

// namedFile returns a file of commit i that the failure names: a source file if it can.
func (t *textScore) namedFile(i int) *file {
	var named *file
	for _, id := range t.corpus.commits[i].files {
		if t.named[id] && (named == nil || named.kind != sourceFile) {
			named = &t.corpus.files[id]
		}
	}
	return named
}

// company returns the source file of commit i whose other commits match best, and their
// mean match. A file with few commits counts for less.
func (t *textScore) company(i int) (path string, match float64) {
	for _, id := range t.corpus.commits[i].files {
		f := t.corpus.files[id]
		mean := (t.byFile[id] - t.matches[i]) / float64(f.changes+1)
		if f.kind == sourceFile && mean > match {
			path = f.path
			match = mean
		}
	}
	return path, match
}

func (t *textScore) reasons(i int) []string {
	var reasons []string
	if named := t.namedFile(i); named != nil {
		reasons = append(reasons, "changes "+named.path+", which the failure names")
	}
	if t.matches == nil {
		return reasons
	}
	if words := t.sharedWords(i); len(words) > 0 {
		return append(reasons, "shares words with the failure: "+strings.Join(words, ", "))
	}
	if path, _ := t.company(i); path != "" && reasons == nil {
		return []string{"changes " + path + ", as commits with the failure's words do"}
	}
	return reasons
}

// sharedWords returns the failure's words that count most for commit i.
func (t *textScore) sharedWords(i int) []string {
	worth := func(term int) float64 {
		c := t.corpus.commits[i]
		return t.messages.term(c.message, term) + t.paths.term(c.paths, term)
	}
	var terms []int
	for term := range t.corpus.written {
		if worth(term) > 0 {
			terms = append(terms, term)
		}
	}
	slices.SortStableFunc(terms, func(a, b int) int { return cmp.Compare(worth(b), worth(a)) })
	var words []string
	for _, term := range terms[:min(len(terms), shownWords)] {
		words = append(words, t.corpus.written[term])
	}
	return words
}
