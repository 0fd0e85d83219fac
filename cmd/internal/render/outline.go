package render

import (
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// shownItems is how many of a culprit's files are listed, or of a submodule's commits.
const shownItems = 20

// A Block is one paragraph about a result: a headline with facts, or a listing under a label.
// Its text is not yet safe to show.
type Block struct {
	Fact
	Facts []Fact
	// A listing has Lines, and More that it leaves out, or else a Patch.
	Lines []string
	More  int
	Patch string
}

// IsListing reports that the block has no headline, but only a label.
func (b Block) IsListing() bool { return b.Commit+b.Text == "" }

// An outline collects the blocks about a result.
type outline struct {
	r      *result.Result
	blocks []Block
}

// Outline says how a search has ended. The terminal, a report and a reply to an agent all show it.
func Outline(r *result.Result) []Block {
	o := &outline{r: r}
	if r.Culprit != nil {
		o.found()
	} else {
		o.unfound()
	}
	return o.blocks
}

func (o *outline) add(headline Fact, facts ...Fact) {
	o.blocks = append(o.blocks, Block{Fact: headline, Facts: facts})
}

// list adds at most limit of the lines, if there are any.
func (o *outline) list(label string, lines []string, limit int) {
	if shown := min(len(lines), limit); shown > 0 {
		o.blocks = append(o.blocks, Block{Fact: Fact{Label: label}, Lines: lines[:shown], More: len(lines) - shown})
	}
}

func (o *outline) quote(label string, lines []string) { o.list(label, lines, len(lines)) }

// patch adds the hunks of an explanation, and reports whether it has any.
func (o *outline) patch(label string, x *result.Explanation) bool {
	if x == nil || x.Patch == "" {
		return false
	}
	o.blocks = append(o.blocks, Block{Fact: Fact{Label: label + ", against " + text.Short(x.Parent)}, Patch: x.Patch})
	return true
}

func (o *outline) found() {
	r, first := o.r, o.r.Culprit
	o.add(o.headline(first), slices.Concat(aboutCulprit(r, first), aboutSearch(r))...)
	o.causes("")
	if !o.patch("The hunks", r.Explanation) {
		o.files(first.Changes)
	}
	o.excerpt()
	if !o.inside(r.Explanation) {
		o.submodules(first.Submodules)
	}
	for _, c := range r.Culprits[1:] {
		o.further(c)
	}
}

func (o *outline) unfound() {
	r := o.r
	switch {
	case len(r.Causes) > 0:
		o.causes(" No commit is to blame.")
	case r.Uncommitted.AreToBlame():
		o.add(Fact{Label: "Not a commit:", Text: r.Message}, aboutSearch(r)...)
	default:
		o.add(Fact{Label: "No culprit:", Text: r.Message}, aboutSearch(r)...)
	}
	if r.Uncommitted.AreToBlame() {
		o.patch("The hunks", &result.Explanation{Patch: r.Uncommitted.Patch, Parent: r.Bad})
	}
	var suspects []string
	for _, hash := range r.Suspects {
		suspects = append(suspects, text.Short(hash)+" "+r.Subjects[hash])
	}
	o.list("Suspects, oldest first", suspects, result.ShownSuspects)
	o.excerpt()
}

func (o *outline) headline(c *result.Culprit) Fact {
	return Fact{Label: Title(o.r), Commit: c.Commit, Text: c.Subject}
}

// further adds a culprit other than the first.
func (o *outline) further(c *result.Culprit) {
	o.add(o.headline(c), aboutCulprit(o.r, c)...)
	o.patch("The hunks of "+text.Short(c.Commit), c.Explanation)
	o.quote("Output on "+text.Short(c.Commit), c.Lines)
	o.inside(c.Explanation)
}

// inside adds the culprit in the submodule that some hunks move, and reports whether there is one.
func (o *outline) inside(x *result.Explanation) bool {
	if x == nil || x.Submodule == nil {
		return false
	}
	o.add(Fact{Label: "In the submodule", Text: x.Submodule.Path, IsForeign: true})
	o.further(&x.Submodule.Culprit)
	return true
}

// causes adds those that are no commit. Each headline is followed by remark.
func (o *outline) causes(remark string) {
	for _, cause := range o.r.Causes {
		o.add(Fact{Label: "Cause:", Text: result.Headline(cause) + "." + remark, IsForeign: true}, aboutCause(o.r, cause)...)
	}
}

func (o *outline) excerpt() {
	switch e := o.r.Excerpt; {
	case e == nil:
	case e.Before != nil:
		o.quote("Before, only on "+text.Short(e.Before.Commit), e.Before.Lines)
		o.quote("After, only on "+text.Short(e.Commit), e.Lines)
	default:
		label, lines := "Output on "+text.Short(e.Commit), e.Lines
		if e.WithChanges {
			label += " with your changes"
		}
		if e.Signal != "" {
			lines = append(slices.Clip(lines), "Ended by "+e.Signal)
		}
		o.quote(label, lines)
	}
}

func (o *outline) files(changes []git.Change) {
	var lines []string
	for _, c := range changes {
		name, size := c.Path, fmt.Sprintf("+%d -%d", c.Added, c.Deleted)
		if c.From != "" {
			name = c.From + " => " + name
		}
		if c.Binary {
			size = "binary"
		}
		lines = append(lines, fmt.Sprintf("%-9s %s", size, name))
	}
	o.list("Files", lines, shownItems)
}

func (o *outline) submodules(moved []result.Submodule) {
	for _, m := range moved {
		var f facts
		f.say("Moves", text.Short(m.From)+".."+text.Short(m.To))
		f.add(Fact{Label: "Search", Text: m.Search, IsLocal: true})
		o.add(Fact{Label: "Submodule", Text: m.Path, IsForeign: true}, f...)
		var lines []string
		for _, c := range m.Commits {
			lines = append(lines, text.Short(c.Commit)+" "+c.Subject)
		}
		o.list("Its commits", lines, shownItems)
	}
}
