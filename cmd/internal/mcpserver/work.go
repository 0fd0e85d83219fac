package mcpserver

import (
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// abridgeWork cuts the uncommitted changes, and what was found inside submodules.
func (d *document) abridgeWork() {
	if d.Uncommitted != nil {
		u := *d.Uncommitted
		u.Paths = head(d, "uncommitted.paths", u.Paths)
		u.Withheld = head(d, "uncommitted.withheld", u.Withheld)
		u.Patch = d.clipPatch("uncommitted.patch", u.Patch)
		d.Uncommitted = &u
	}
	for x := d.Explanation; x != nil && x.Submodule != nil; x = x.Submodule.Explanation {
		inner := *x.Submodule
		inner.Culprit = *d.abridgeCulprit(&inner.Culprit)
		if inner.Explanation != nil {
			inner.Explanation = new(*inner.Explanation)
			inner.Explanation.Paths = head(d, "explanation.submodule", inner.Explanation.Paths)
			inner.Explanation.Patch = d.clipPatch("explanation.submodule", inner.Explanation.Patch)
		}
		x.Submodule = &inner
	}
}

func (d *document) clipPatch(field, patch string) string {
	if len(patch) > maxPatchBytes {
		d.Cut = append(d.Cut, field)
	}
	return clip(patch, maxPatchBytes)
}

// work puts the same into words.
func (w *lines) work(r *result.Result) {
	if u := r.Uncommitted; u.AreToBlame() && u.Patch != "" {
		w.quote("The uncommitted hunks, whole in "+u.PatchFile, text.Lines(u.Patch))
	}
	paths, results := render.InSubmodules(r)
	for i, inner := range results {
		c := inner.Culprit
		w.add("Culprit inside the submodule: %s. Proof: %s.", c.Commit, render.Proof(inner, c))
		w.quote("The submodule, and that commit's subject", []string{paths[i], c.Subject})
		if inner.Explanation != nil {
			w.explanation(inner.Explanation)
		}
	}
}
