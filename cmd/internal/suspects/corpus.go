package suspects

import (
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	// maxFailures is how many failing tests are ranked for, and maxTerms how many
	// different words of each are looked for.
	maxFailures = 4
	maxTerms    = 48
	// lineEmphasis is what a word of the failure's lines counts, against one of the
	// failing test's name.
	lineEmphasis = 0.5
)

var revertOf = regexp.MustCompile(`This reverts commit ([0-9a-f]{40,64})`)

// A corpus is what is kept of the commits that are ranked: their files, and how often
// they use the failure's words. Messages are not kept, so it stays small.
type corpus struct {
	// terms numbers the words of all failures, and written has each as it was spelt.
	terms   map[string]int
	written []string
	queries []query
	// users counts, for each term, the commits that have it in their message or their paths.
	// A project's own name may be rare in messages, but the paths show that it is no clue.
	users map[int]float64

	commits []commit
	files   []file
	fileIDs map[string]int
	// reverted holds the commits that a later one undoes.
	reverted map[string]bool
}

// A query is one failure, as it is looked for.
type query struct {
	// emphasis says what each of its terms counts.
	emphasis map[int]float64
	mentions mentions
}

type commit struct {
	hash string
	// files and deleted index the files of the corpus.
	files, deleted          []int
	subject, message, paths field
}

type file struct {
	path string
	kind fileKind
	// changes counts the commits that change the file.
	changes int
}

// A field is a text, reduced to its length in words and its uses of the failure's.
type field struct {
	length int
	// uses is by term.
	uses map[int]int
}

func newCorpus(failures []Failure) *corpus {
	c := &corpus{terms: map[string]int{}, users: map[int]float64{}, fileIDs: map[string]int{}, reverted: map[string]bool{}}
	for _, f := range failures[:min(len(failures), maxFailures)] {
		lines := strings.Join(f.Lines, "\n")
		q := query{emphasis: map[int]float64{}, mentions: findMentions(f.Test + "\n" + lines)}
		c.lookFor(q, f.Test, 1)
		if len(q.emphasis) == 0 {
			c.lookFor(q, lines, 1)
		} else {
			c.lookFor(q, lines, lineEmphasis)
		}
		if len(q.emphasis)+len(q.mentions) > 0 {
			c.queries = append(c.queries, q)
		}
	}
	return c
}

func (c *corpus) lookFor(q query, text string, emphasis float64) {
	eachWord(withoutPlaces(text), func(term, written string) {
		if len(q.emphasis) == maxTerms {
			return
		}
		if _, known := c.terms[term]; !known {
			c.terms[term] = len(c.written)
			c.written = append(c.written, written)
		}
		q.emphasis[c.terms[term]] = max(q.emphasis[c.terms[term]], emphasis)
	})
}

// add takes the commits newest first.
func (c *corpus) add(e git.LogEntry) {
	subject, _, _ := strings.Cut(e.Message, "\n")
	added := commit{hash: e.Hash, subject: c.read(subject), message: c.read(e.Message), paths: c.read(strings.Join(e.Paths, " "))}
	for term := range c.written {
		if added.message.uses[term]+added.paths.uses[term] > 0 {
			c.users[term]++
		}
	}
	for _, path := range e.Paths {
		id := c.fileID(path)
		c.files[id].changes++
		added.files = append(added.files, id)
	}
	for _, path := range e.Deleted {
		added.deleted = append(added.deleted, c.fileID(path))
	}
	c.commits = append(c.commits, added)
	if match := revertOf.FindStringSubmatch(e.Message); match != nil && !c.reverted[e.Hash] {
		c.reverted[match[1]] = true
	}
}

func (c *corpus) fileID(path string) int {
	id, known := c.fileIDs[path]
	if !known {
		id = len(c.files)
		c.fileIDs[path] = id
		c.files = append(c.files, file{path: path, kind: kindOf(path)})
	}
	return id
}

func (c *corpus) read(text string) field {
	f := field{uses: map[int]int{}}
	if len(c.terms) == 0 {
		return f
	}
	eachWord(text, func(term, _ string) {
		f.length++
		if i, wanted := c.terms[term]; wanted {
			f.uses[i]++
		}
	})
	return f
}
