package suspects

import (
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	// maxTerms is how many different words of a failure are looked for.
	maxTerms = 64
	// lineEmphasis is what a word of the failure's lines counts, against one of the
	// failing test's name.
	lineEmphasis = 0.5
)

var revertOf = regexp.MustCompile(`This reverts commit ([0-9a-f]{40,64})`)

// A corpus is what is kept of the commits that are ranked: their files, and how often
// they use the failure's words. Messages are not kept, so it stays small.
type corpus struct {
	// terms numbers the failure's words, and written has each as the failure spells it.
	terms    map[string]int
	written  []string
	emphasis []float64
	mentions mentions

	commits []commit
	files   []file
	fileIDs map[string]int
	// reverted holds the commits that a later one undoes.
	reverted map[string]bool
}

type commit struct {
	hash string
	// files and deleted index the files of the corpus.
	files, deleted          []int
	subject, message, paths field
}

type file struct {
	path  string
	kind  fileKind
	words field
	// changes counts the commits that change the file.
	changes int
}

// A field is a text, reduced to its length in words and its uses of the failure's.
type field struct {
	length int
	// uses is indexed by term. It is nil if the text has none.
	uses []int32
}

func newCorpus(tests, lines []string) *corpus {
	names := strings.Join(tests, "\n")
	text := strings.Join(lines, "\n")
	c := &corpus{
		terms:    map[string]int{},
		mentions: findMentions(names + "\n" + text),
		fileIDs:  map[string]int{},
		reverted: map[string]bool{},
	}
	c.lookFor(names, 1)
	if len(c.terms) == 0 {
		c.lookFor(text, 1)
	} else {
		c.lookFor(text, lineEmphasis)
	}
	return c
}

func (c *corpus) lookFor(text string, emphasis float64) {
	eachWord(withoutPlaces(text), func(term, written string) {
		if _, known := c.terms[term]; !known && len(c.terms) < maxTerms {
			c.terms[term] = len(c.written)
			c.written = append(c.written, written)
			c.emphasis = append(c.emphasis, emphasis)
		}
	})
}

// add takes the commits newest first.
func (c *corpus) add(e git.LogEntry) {
	subject, _, _ := strings.Cut(e.Message, "\n")
	added := commit{hash: e.Hash, subject: c.read(subject), message: c.read(e.Message)}
	for _, path := range e.Paths {
		id := c.fileID(path)
		c.files[id].changes++
		added.files = append(added.files, id)
		added.paths.append(c.files[id].words)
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
		c.files = append(c.files, file{path: path, kind: kindOf(path), words: c.read(path)})
	}
	return id
}

func (c *corpus) read(text string) field {
	var f field
	if len(c.terms) == 0 {
		return f
	}
	eachWord(text, func(term, _ string) {
		f.length++
		if i, wanted := c.terms[term]; wanted {
			if f.uses == nil {
				f.uses = make([]int32, len(c.terms))
			}
			f.uses[i]++
		}
	})
	return f
}

func (f *field) append(other field) {
	f.length += other.length
	if f.uses == nil && other.uses != nil {
		f.uses = make([]int32, len(other.uses))
	}
	for i, n := range other.uses {
		f.uses[i] += n
	}
}
