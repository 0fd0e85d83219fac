package state

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
)

// A Status is how far a search is.
type Status string

// The statuses. Running is never stored: it is an Open session with a driver.
const (
	Open      Status = "open"
	Running   Status = "running"
	Found     Status = "found"
	Ambiguous Status = "ambiguous"
	Failed    Status = "failed"
)

// TooSlow is the reason of a search whose check needs more time than the limit allows.
const TooSlow = "too-slow"

// Standing is what followed from the probes when they were last saved. It spares
// readers the history. Whoever drives a session works it out anew.
type Standing struct {
	Status Status `json:"status"`
	// Reason says why a search Failed, and Witness which commit shows it.
	Reason  string `json:"reason,omitempty"`
	Witness string `json:"witness,omitempty"`
	// Base is the old end of the mainline.
	Base       string `json:"base,omitempty"`
	Candidates int    `json:"candidates"`
	Remaining  int    `json:"remaining"`
	// Next is the commit to test by hand.
	Next string `json:"next,omitempty"`

	// Failure is what is looked for, and Question what makes a run bad for the first culprit,
	// or for the one that is being searched. Without a Question, any failure does.
	Failure  *Failure  `json:"failure,omitempty"`
	Question *Question `json:"question,omitempty"`
	// Carried holds the edits that every run behind the result has: a test, or a branch's work.
	Carried []Edit `json:"carried,omitempty"`
	// Likely is the one commit that is left, while its proof is under way.
	Likely *Culprit `json:"likely,omitempty"`
	// Overturned holds those that were likely, until their proof failed.
	Overturned []Culprit `json:"overturned,omitempty"`
	// Uncommitted is set if the search Failed because those changes are to blame.
	Uncommitted *Uncommitted `json:"uncommitted,omitempty"`
	// WorkPaths lists the files of those changes that a culprit was proven with.
	WorkPaths []string `json:"work_paths,omitempty"`
	// OutputChange may be set if the search Failed because the bad end passes.
	OutputChange *OutputChange `json:"output_change,omitempty"`
	// Findings holds the culprits that are proven so far, oldest first.
	Findings []Finding `json:"findings,omitempty"`

	// Explanations holds those that were asked for, in the order of the findings.
	Explanations []*Explanation `json:"explanations,omitempty"`
	// Causes holds those that are no commit. They may stand beside a culprit, or in its place.
	Causes []RootCause `json:"causes,omitempty"`
	// Leads is set if there is neither, because no commit passes.
	Leads *Leads `json:"leads,omitempty"`
	// Borrowed is set if the search is Ambiguous because its first suspect fails only with the
	// user's dependencies, as far as is known. It lists the files that ask for others there.
	Borrowed []string `json:"borrowed,omitempty"`

	// Culprit is the first of the findings, once the search has ended.
	Culprit  *Culprit `json:"culprit,omitempty"`
	Suspects []string `json:"suspects,omitempty"`
	// Untried says that running again would try more of the suspects.
	Untried    bool    `json:"untried,omitempty"`
	Confidence float64 `json:"confidence,omitempty"`
	Rates      *Rates  `json:"rates,omitempty"`
	Shift      *Shift  `json:"shift,omitempty"`
}

// Culprits returns those that are proven, oldest first. A search by hand or by a metric has no findings.
func (st *Standing) Culprits() (culprits []Culprit) {
	for _, f := range st.Findings {
		culprits = append(culprits, f.Culprit)
	}
	if len(culprits) == 0 && st.Culprit != nil {
		return []Culprit{*st.Culprit}
	}
	return culprits
}

// Blames reports that a commit is the likely one, or a proven one.
func (st *Standing) Blames(commit string) bool {
	is := func(c *Culprit) bool { return c != nil && c.Commit == commit }
	isFound := slices.ContainsFunc(st.Findings, func(f Finding) bool { return is(&f.Culprit) })
	return isFound || is(st.Likely) || is(st.Culprit) || st.OutputChange != nil && st.OutputChange.Commit == commit
}

// Explanation returns that of a culprit or of [NotCommitted], or nil.
func (st *Standing) Explanation(subject string) *Explanation {
	for _, x := range st.Explanations {
		if x.Subject == subject {
			return x
		}
	}
	return nil
}

// A Culprit is the commit that a search found.
type Culprit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	Author  string `json:"author"`
	Date    string `json:"date"`
	// Parent is the commit that it was proven against. Onto is set if the two were
	// tested merged onto another. Parent is Onto for a root commit.
	Parent string `json:"parent,omitempty"`
	Onto   string `json:"onto,omitempty"`
	// Repeats is how often an exact search repeated the proof.
	Repeats int `json:"repeats,omitempty"`
	// MergedBy lists the merges that brought it in, outermost first.
	MergedBy []string `json:"merged_by,omitempty"`
	// Clash holds, for a merge of two good sides, the commit on each to blame.
	Clash []string `json:"clash,omitempty"`

	// Tests names the failing tests that it broke.
	Tests []string `json:"tests,omitempty"`
	// ChangedAt is set if it fails in another way than the bad end. It is the commit at
	// which the failure takes that end's form.
	ChangedAt string `json:"changed_at,omitempty"`
	// AddsTest says that the parent lacks the failing test.
	AddsTest bool `json:"adds_test,omitempty"`
	// TestAddedBy is set if it was proven with a test from a later commit, or from [NotCommitted].
	TestAddedBy string `json:"test_added_by,omitempty"`
	// TestTrimmed says that parts of that test were left out.
	TestTrimmed bool `json:"test_trimmed,omitempty"`
	// TestFailsSince is set if it brings a test that passes on no older commit that was tried.
	// It is the oldest one on which that test failed.
	TestFailsSince string `json:"test_fails_since,omitempty"`
	// WithBranch is the branch, as it was before a rebase, whose work it was proven with.
	WithBranch string `json:"with_branch,omitempty"`
	// RepairedBy lists the later commits whose repairs of the build its proof needed.
	RepairedBy []string `json:"repaired_by,omitempty"`
}

// The figures of a statistical search are stored as it gives them.
type (
	Rates = bisect.Rates
	Rate  = bisect.Rate
	Shift = bisect.Shift
)
