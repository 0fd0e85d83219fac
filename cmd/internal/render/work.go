package render

import (
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// workCaveats says in words what of the user's own work a culprit was tested with.
func workCaveats(c *result.Culprit) []string {
	var caveats []string
	switch c.TestAddedBy {
	case "":
	case state.NotCommitted:
		caveats = append(caveats, "both were given your uncommitted test, which reveals this older bug")
	default:
		caveats = append(caveats, "both were given the test from "+text.Short(c.TestAddedBy)+", which reveals this older bug")
	}
	if c.TestFailsSince != "" {
		caveats = append(caveats, "it brings the test, which has failed from the start: carried back, that passes on no "+
			"commit tried, and fails as far back as "+text.Short(c.TestFailsSince))
	}
	if c.WithBranch != "" {
		caveats = append(caveats, "it came from upstream with the rebase; both were tested with the branch's work on top")
	}
	return caveats
}

// UncommittedHunks says in words how far the user's changes were narrowed.
func UncommittedHunks(u *result.Uncommitted) string {
	part := fmt.Sprintf("%s of %s", text.Number(u.Hunks), text.Number(u.Of))
	switch u.Status {
	case state.Minimal:
		return part
	case state.Partial:
		return part + " at the limit of runs; fewer may do"
	default:
		return "all, as they were not narrowed"
	}
}

// Withheld says in words which of those files the patch lacks.
func Withheld(u *result.Uncommitted) string {
	return "untracked and not proven guilty, so not shown: " + text.List(u.Withheld)
}

// uncommitted writes the user's changes that are to blame.
func (p *page) uncommitted() {
	u := p.r.Uncommitted
	if !u.AreToBlame() {
		return
	}
	p.field("Hunks", UncommittedHunks(u))
	if len(u.Withheld) > 0 {
		p.field("Note", p.wrap(Withheld(u), labelWidth))
	}
	if u.Patch != "" {
		p.field("Patch", text.Line(u.PatchFile))
	}
	p.patchToRead(u.Patch, "  ")
}

// InSubmodules lists the culprits inside submodules, outermost first. Each comes as a
// result of its own, for [Hunks] and [Proof].
func InSubmodules(r *result.Result) (paths []string, results []*result.Result) {
	for x := r.Explanation; x != nil && x.Submodule != nil; x = x.Submodule.Explanation {
		inner := *r
		inner.Culprit = &x.Submodule.Culprit
		inner.Explanation = x.Submodule.Explanation
		paths = append(paths, x.Submodule.Path)
		results = append(results, &inner)
	}
	return paths, results
}

// insideSubmodules writes the culprits inside submodules, and reports whether there are any.
func (p *page) insideSubmodules() bool {
	paths, results := InSubmodules(p.r)
	for i, r := range results {
		p.line("\nIn the submodule %s:", text.Line(paths[i]))
		inner := &page{Style: p.Style, r: r}
		inner.culprit(r.Culprit)
		inner.explanation()
		if r.Explanation != nil {
			inner.patchToRead(r.Explanation.Patch, "  ")
		}
		p.WriteString(inner.String())
	}
	return len(results) > 0
}
