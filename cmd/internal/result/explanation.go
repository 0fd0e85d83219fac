package result

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// An Explanation is the part of the culprit that matters, and what reverting does.
type Explanation struct {
	Status state.Narrowing `json:"status"`
	Hunks  int             `json:"hunks"`
	Of     int             `json:"of"`
	// Supporting counts those of Hunks without which the check gives no verdict.
	Supporting int      `json:"supporting,omitempty"`
	Paths      []string `json:"paths"`
	// Lines show how Parent fails with the hunks.
	Lines []string `json:"lines,omitempty"`
	// Patch applies to Parent. JSON cannot hold bytes that are not UTF-8, so
	// PatchFile has it too.
	Parent    string `json:"parent"`
	Patch     string `json:"patch,omitempty"`
	PatchFile string `json:"patch_file,omitempty"`
	// Revert is what undoing the culprit on RevertOn does.
	Revert    state.Revert `json:"revert,omitempty"`
	RevertOn  string       `json:"revert_on"`
	RevertWhy string       `json:"revert_why,omitempty"`
	Runs      int          `json:"runs"`
	// Submodule is set if the hunks move one, and one of its commits is to blame.
	Submodule *SubmoduleCulprit `json:"submodule,omitempty"`
}

// A SubmoduleCulprit is the commit to blame inside a submodule that the culprit moves. The
// culprit is embedded because its fields stand beside the others in JSON.
type SubmoduleCulprit struct {
	Culprit
	Path string `json:"path"`
}

// ExplanationOf returns that of one of the result's culprits, or nil.
func (r *Result) ExplanationOf(c *Culprit) *Explanation {
	if c == r.Culprit {
		return r.Explanation
	}
	return c.Explanation
}

func explanationOf(repo *git.Repo, s *state.Session, stored *state.Explanation) *Explanation {
	if stored == nil {
		return nil
	}
	x := &Explanation{
		Status:     stored.Status,
		Hunks:      stored.Hunks,
		Of:         stored.Of,
		Supporting: stored.Props,
		Paths:      append([]string{}, stored.Paths...),
		Parent:     stored.Parent,
		PatchFile:  outputFile(repo, s, stored.Patch),
		Revert:     stored.Revert,
		RevertOn:   stored.Tip,
		RevertWhy:  stored.RevertWhy,
		Runs:       stored.Runs,
	}
	if m := stored.Submodule; m != nil {
		x.Submodule = &SubmoduleCulprit{Path: m.Path, Culprit: Culprit{
			Culprit:     m.Finding.Culprit,
			Proof:       &Proof{Culprit: m.Finding.OnCulprit, Parent: m.Finding.OnParent},
			Explanation: explanationOf(repo, s, m.Explanation),
		}}
	}
	return x
}

func (x *Explanation) readPatches() {
	if x == nil {
		return
	}
	patch, _ := os.ReadFile(x.PatchFile) // If it was deleted, explaining again writes it anew.
	x.Patch = string(patch)
	if x.Submodule != nil {
		x.Submodule.Explanation.readPatches()
	}
}

// explained adds the patch to a culprit's explanation, and says what to do next.
func (d description) explained(c *Culprit) {
	s, x := d.session, d.result.ExplanationOf(c)
	if x == nil {
		return
	}
	stored := s.Standing.Explanation(c.Commit)
	x.readPatches()
	if run, ok := d.runs.Named(stored.Output); ok && run.Facts.Evidence != nil {
		x.Lines = linesOf(run.Facts.Evidence, c.Tests)
	}
	explain := func(options ...advice.Option) advice.Command {
		command := advice.On(s.ID, "explain", options...)
		if c != d.result.Culprit {
			command.Rev = text.Short(c.Commit)
		}
		return command
	}
	switch {
	case x.Status == state.Unfinished && !state.NewStore(d.repo.CommonDir).Busy(s.ID):
		d.try("go on with", explain())
	case x.Status == state.Partial:
		d.try("allow more runs", explain(advice.Set("max-runs", strconv.Itoa(max(2*x.Runs, x.Runs+20)))))
	case x.Status == state.Unproven:
		d.say("hunks are tested as changes that are not committed; a check that reads HEAD does not see them")
		if !ledger.IsStatistical(s) {
			d.try("if the check fails only sometimes", explain(advice.Switch("flaky")))
			d.try("if its output differs from run to run, say what the failure is", explain(advice.Fill("bad-if", "<regex>")))
		}
	}

	undo := cmp.Or(stored.UndoCommit, outputFile(d.repo, s, stored.Undo))
	if x.Revert == state.StillBad && undo != "" {
		second := d.rerunHere(text.Short(x.RevertOn), text.Short(c.Commit))
		second.Options = slices.Insert(second.Options, 0, advice.Set("patch", undo))
		d.try("find the second "+either(s, "cause", "fix"), second)
	}
}

// AddFix gives a result the cure for all of its culprits or for one, and what to try if there is none.
func (r *Result) AddFix(cure state.Cure, isOfAll bool) {
	r.Fix = &cure
	if strings.Contains(cure.Patch, "\n+Subproject commit ") {
		r.Hints = append(r.Hints, advice.TryShell("it moves a submodule, which takes",
			"git apply --index "+text.Quote(cure.PatchFile)+" && git submodule update --recursive"))
	}
	if cure.Patch != "" || cure.Passes {
		return
	}
	for _, cause := range r.Causes {
		if cause.Pin != "" {
			r.Hints = append(r.Hints, advice.TryShell("pin the package with", cause.Pin))
		}
	}
	if isOfAll && len(r.Culprits) > 1 {
		r.Hints = append(r.Hints, advice.Try("to cure one culprit only", advice.On(r.ID, "fix").WithBlank("<rev>")))
	}
}
