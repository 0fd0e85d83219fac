package mcpserver

import (
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// What a reply holds at most. Whoever wrote the repository must not be able to fill
// a model's context.
const (
	maxProbes       = 20
	maxListed       = 50
	maxSubjectBytes = 200
	maxPatchBytes   = 8000
	maxLineBytes    = 2000
)

// A document is the command line's JSON document, with long lists cut.
type document struct {
	result.Result
	ProbesOmitted   int        `json:"probes_omitted,omitempty" jsonschema:"How many earlier probes are left out."`
	SuspectsOmitted int        `json:"suspects_omitted,omitempty" jsonschema:"How many newer suspects are left out."`
	Calls           []toolCall `json:"calls,omitempty" jsonschema:"The hints that can be called."`
	Cut             []string   `json:"cut,omitempty" jsonschema:"The other fields that are cut short."`
}

// A sessionReply is the answer of every tool that tells how a session stands.
type sessionReply struct {
	worded
	document
}

// describe makes the reply for a result, with notes that the session does not keep.
func describe(r *result.Result, notes ...string) *sessionReply {
	return describeAs(r, nextStep(r), notes...)
}

// describeAs is describe for a caller who knows better what to do next.
func describeAs(r *result.Result, next string, notes ...string) *sessionReply {
	d := abridge(r, maxProbes, maxListed)
	d.Notes = slices.Concat(d.Notes, notes)
	var hints []string
	hints, d.Calls = subject{session: r.ID, dir: r.Dir}.inToolTerms(r.Hints)
	return &sessionReply{worded{summarize(r, &d, hints, next)}, d}
}

// abridge cuts the long parts of a result in place. Only the document lacks the earlier probes and
// the later suspects, so that the words about the result can count them all.
func abridge(r *result.Result, probes, suspects int) document {
	d := document{ProbesOmitted: max(0, len(r.Probes)-probes), SuspectsOmitted: max(0, len(r.Suspects)-suspects)}
	for i := range r.Probes {
		clip(&r.Probes[i].Subject)
	}
	if r.Next != nil {
		clip(&r.Next.Subject)
	}
	for _, c := range r.Culprits {
		d.cutCulprit(c)
	}
	if f := r.Failure; f != nil {
		cutLists(&d, "failure", &f.Tests, &f.AlreadyFailing, &f.Flaky, &f.Unresolved)
	}
	d.cutExplanation(r.Explanation)
	if r.Likely != nil {
		d.cutStored(&r.Likely.Culprit)
	}
	for i := range r.Causes {
		cutLists(&d, "causes", &r.Causes[i].After, &r.Causes[i].With, &r.Causes[i].Untested)
	}
	if r.OutputChanged != nil {
		clip(&r.OutputChanged.Subject)
	}
	d.cutCommits("overturned", &r.Overturned)
	if u := r.Uncommitted; u != nil {
		cutLists(&d, "uncommitted.paths", &u.Paths)
		cutLists(&d, "uncommitted.withheld", &u.Withheld)
		d.cutPatch("uncommitted.patch", &u.Patch)
	}
	if r.Fix != nil {
		d.cutPatch("fix.patch", &r.Fix.Patch)
		cutLists(&d, "fix", &r.Fix.Breaks, &r.Fix.StillFailing)
	}
	d.Result = *r
	d.Probes = r.Probes[d.ProbesOmitted:]
	d.Suspects = r.Suspects[:len(r.Suspects)-d.SuspectsOmitted]
	return d
}

func (d *document) cutCulprit(c *result.Culprit) {
	cutLists(d, "culprit.changes", &c.Changes)
	cutLists(d, "culprit.submodules", &c.Submodules)
	for i := range c.Submodules {
		d.cutCommits("culprit.submodules.commits", &c.Submodules[i].Commits)
	}
	d.cutExplanation(c.Explanation)
	d.cutStored(&c.Culprit)
}

func (d *document) cutStored(c *state.Culprit) {
	clip(&c.Subject)
	clip(&c.Author)
	cutLists(d, "culprit.tests", &c.Tests)
}

func (d *document) cutExplanation(x *result.Explanation) {
	if x == nil {
		return
	}
	cutLists(d, "explanation.paths", &x.Paths)
	d.cutPatch("explanation.patch", &x.Patch)
	if x.Submodule != nil {
		d.cutCulprit(&x.Submodule.Culprit)
	}
}

func (d *document) cutCommits(field string, commits *[]result.Commit) {
	cutLists(d, field, commits)
	for i := range *commits {
		clip(&(*commits)[i].Subject)
	}
}

func (d *document) cutPatch(field string, patch *string) {
	if len(*patch) > maxPatchBytes {
		d.Cut = append(d.Cut, field)
		*patch = text.Clip(*patch, maxPatchBytes)
	}
}

// cutLists keeps the first items of each, and notes in d if there were more.
func cutLists[T any](d *document, field string, lists ...*[]T) {
	for _, list := range lists {
		if len(*list) > maxListed && !slices.Contains(d.Cut, field) {
			d.Cut = append(d.Cut, field)
		}
		*list = (*list)[:min(len(*list), maxListed)]
	}
}

// clip cuts a subject, or another line of that kind.
func clip(line *string) { *line = text.Clip(*line, maxSubjectBytes) }
