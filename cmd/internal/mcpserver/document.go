package mcpserver

import (
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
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

// abridge keeps the last probes and the first suspects. It leaves r as it is,
// because several calls may report one job's result.
func abridge(r *result.Result, probes, suspects int) document {
	d := document{
		Result:          *r,
		ProbesOmitted:   max(0, len(r.Probes)-probes),
		SuspectsOmitted: max(0, len(r.Suspects)-suspects),
	}
	d.Probes = slices.Clone(r.Probes[d.ProbesOmitted:])
	d.Suspects = r.Suspects[:len(r.Suspects)-d.SuspectsOmitted]
	for i := range d.Probes {
		d.Probes[i].Subject = text.Clip(d.Probes[i].Subject, maxSubjectBytes)
	}
	if r.Next != nil {
		d.Next = new(*r.Next)
		d.Next.Subject = text.Clip(d.Next.Subject, maxSubjectBytes)
	}
	d.Culprits = nil
	for _, c := range r.Culprits {
		d.Culprits = append(d.Culprits, d.abridgeCulprit(c))
	}
	if r.Culprit != nil {
		d.Culprit = d.Culprits[0]
	}
	if r.Failure != nil {
		d.Failure = new(*r.Failure)
		for _, tests := range []*[]string{&d.Failure.Tests, &d.Failure.AlreadyFailing, &d.Failure.Flaky, &d.Failure.Unresolved} {
			*tests = head(&d, "failure", *tests)
		}
	}
	d.Explanation = d.abridgeExplanation(r.Explanation)
	if r.Likely != nil {
		d.Likely = new(*r.Likely)
		d.Likely.Culprit = d.abridgeCulprit(&result.Culprit{Culprit: r.Likely.Culprit}).Culprit
	}
	d.Overturned = d.abridgeCommits("overturned", r.Overturned)
	if r.Uncommitted != nil {
		u := new(*r.Uncommitted)
		u.Paths = head(&d, "uncommitted.paths", u.Paths)
		u.Withheld = head(&d, "uncommitted.withheld", u.Withheld)
		u.Patch = d.clipPatch("uncommitted.patch", u.Patch)
		d.Uncommitted = u
	}
	if r.Fix != nil {
		d.Fix = new(*r.Fix)
		d.Fix.Patch = d.clipPatch("fix.patch", r.Fix.Patch)
		d.Fix.Breaks = head(&d, "fix", r.Fix.Breaks)
		d.Fix.StillFailing = head(&d, "fix", r.Fix.StillFailing)
	}
	return d
}

func (d *document) abridgeExplanation(whole *result.Explanation) *result.Explanation {
	if whole == nil {
		return nil
	}
	x := *whole
	x.Paths = head(d, "explanation.paths", x.Paths)
	x.Patch = d.clipPatch("explanation.patch", x.Patch)
	if m := x.Submodule; m != nil {
		x.Submodule = &result.SubmoduleCulprit{Culprit: *d.abridgeCulprit(&m.Culprit), Path: m.Path}
	}
	return &x
}

func (d *document) abridgeCommits(field string, whole []result.Commit) []result.Commit {
	commits := head(d, field, whole)
	for i := range commits {
		commits[i].Subject = text.Clip(commits[i].Subject, maxSubjectBytes)
	}
	return commits
}

func (d *document) clipPatch(field, patch string) string {
	if len(patch) > maxPatchBytes {
		d.Cut = append(d.Cut, field)
	}
	return text.Clip(patch, maxPatchBytes)
}

func (d *document) abridgeCulprit(whole *result.Culprit) *result.Culprit {
	c := *whole
	c.Subject = text.Clip(c.Subject, maxSubjectBytes)
	c.Author = text.Clip(c.Author, maxSubjectBytes)
	c.Changes = head(d, "culprit.changes", c.Changes)
	c.Submodules = head(d, "culprit.submodules", c.Submodules)
	for i, m := range c.Submodules {
		c.Submodules[i].Commits = d.abridgeCommits("culprit.submodules.commits", m.Commits)
	}
	c.Explanation = d.abridgeExplanation(c.Explanation)
	c.Tests = head(d, "culprit.tests", c.Tests)
	return &c
}

// head returns a copy of a list's first items, and notes in d if there were more.
func head[T any](d *document, field string, list []T) []T {
	if len(list) > maxListed && !slices.Contains(d.Cut, field) {
		d.Cut = append(d.Cut, field)
	}
	return slices.Clone(list[:min(len(list), maxListed)])
}
