package report

import (
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// work adds the user's uncommitted changes if they are to blame, and the culprits inside
// submodules.
func (w *writeUp) work(r *result.Result) {
	if u := r.Uncommitted; u.AreToBlame() {
		w.say("Hunks", render.UncommittedHunks(u))
		if len(u.Withheld) > 0 {
			w.say("Note", render.Withheld(u))
		}
		if u.Patch != "" {
			w.patch(&result.Explanation{Patch: u.Patch, Parent: r.Bad})
		}
	}
	paths, results := render.InSubmodules(r)
	for i, inner := range results {
		c := inner.Culprit
		w.quote("Submodule", paths[i])
		w.Facts = append(w.Facts, fact{Name: "Its culprit", Commit: newCommit(c.Commit, c.Subject)})
		w.say("Its proof", render.Proof(inner, c))
		if x := inner.Explanation; x != nil && x.Patch != "" {
			w.say("Its hunks", render.Hunks(inner))
			w.patch(x)
			w.Sections[len(w.Sections)-1].Title = "The hunks in the submodule, against " + text.Short(x.Parent)
		}
	}
}
