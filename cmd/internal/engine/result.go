package engine

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// Version is that of the JSON documents.
const Version = 1

// A Result describes a session. It is the JSON document, so fields may be added
// but never renamed or removed. Good always means that the check passes.
type Result struct {
	Version int          `json:"version"`
	ID      string       `json:"id"`
	Repo    string       `json:"repo"`
	Status  state.Status `json:"status"`
	Reason  string       `json:"reason,omitempty"`
	// Message says in words why there is no culprit, and Hints what to try.
	Message string   `json:"message,omitempty"`
	Hints   []string `json:"hints,omitempty"`
	// Notes tell what the search changed about itself.
	Notes []string `json:"notes,omitempty"`

	// Range is the ends as they were typed, and Check the command as a shell has it.
	Range    string    `json:"range"`
	Check    string    `json:"check,omitempty"`
	FindFix  bool      `json:"find_fix,omitempty"`
	Strategy string    `json:"strategy"`
	Updated  time.Time `json:"updated"`

	Good       []string `json:"good"`
	Bad        string   `json:"bad,omitempty"`
	Candidates int      `json:"candidates"`
	Remaining  int      `json:"remaining"`
	Next       *Next    `json:"next,omitempty"`

	Culprit  *Culprit `json:"culprit,omitempty"`
	Suspects []string `json:"suspects"`
	// Confidence is that in the suspects together, or in no change.
	Confidence float64      `json:"confidence,omitempty"`
	Rates      *state.Rates `json:"rates,omitempty"`
	Metric     *Metric      `json:"metric,omitempty"`
	Excerpt    *Excerpt     `json:"excerpt,omitempty"`
	Probes     []Probe      `json:"probes"`

	Explanation *Explanation `json:"explanation,omitempty"`

	// Subjects holds, by hash, those of the commits that are worth showing.
	Subjects map[string]string `json:"-"`
	Settings state.Settings    `json:"-"`
}

// The strategies.
const (
	StrategyExact  = "exact"
	StrategyFlaky  = "flaky"
	StrategyMetric = "metric"
	StrategyManual = "manual"
)

// A List describes all sessions of a repository, the last used first.
type List struct {
	Version  int       `json:"version"`
	Current  string    `json:"current,omitempty"`
	Sessions []*Result `json:"sessions"`
	// Unreadable says which session files do not open, and why.
	Unreadable []string `json:"unreadable,omitempty"`
}

// A Commit is one with its subject.
type Commit struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
}

// Next is the commit to test by hand. Path is set if it was just put there.
type Next struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject,omitempty"`
	Path    string `json:"path,omitempty"`
}

// A Culprit is the commit that was found, with its proof and what it changed.
type Culprit struct {
	state.Culprit
	Confidence float64     `json:"confidence,omitempty"`
	Proof      *Proof      `json:"proof,omitempty"`
	Changes    []Change    `json:"changes,omitempty"`
	Submodules []Submodule `json:"submodules,omitempty"`
}

// A Proof counts the check's runs on the culprit and on its parent.
type Proof struct {
	Culprit state.Rate `json:"culprit"`
	Parent  state.Rate `json:"parent"`
}

// A Change is what the culprit did to one file.
type Change struct {
	Path    string `json:"path"`
	From    string `json:"from,omitempty"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
}

// A Submodule is one that the culprit moves.
type Submodule struct {
	Path    string   `json:"path"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Commits []Commit `json:"commits"`
	// Search is the command that searches the move.
	Search string `json:"search"`
}

// Metric is the change of the measured value: seconds, bytes or the check's number.
type Metric struct {
	state.Shift
	// Share is the culprit's part of the change between the ends.
	Share float64 `json:"share,omitempty"`
	// Points holds the measurements, oldest commit first.
	Points []Point `json:"-"`
}

// A Point is the values measured on one commit.
type Point struct {
	Commit string
	Values []float64
}

// An Excerpt is the end of the output that tells most.
type Excerpt struct {
	Commit string   `json:"commit"`
	Lines  []string `json:"lines"`
}

// A Probe is one run of the check, or one verdict by hand.
type Probe struct {
	Commit   string   `json:"commit"`
	Onto     string   `json:"onto,omitempty"`
	Hunks    string   `json:"hunks,omitempty"`
	Revert   string   `json:"revert,omitempty"`
	Subject  string   `json:"subject,omitempty"`
	Verdict  string   `json:"verdict"`
	Purpose  string   `json:"purpose"`
	Why      string   `json:"why,omitempty"`
	ExitCode *int     `json:"exit_code,omitempty"`
	Seconds  float64  `json:"seconds"`
	Value    *float64 `json:"value,omitempty"`
	Output   string   `json:"output,omitempty"`
	// Discarded probes were set aside, and prove nothing.
	Discarded bool `json:"discarded,omitempty"`
}

func (e *Engine) probeOf(s *state.Session, p state.Probe) Probe {
	probe := Probe{
		Commit: p.Commit, Onto: p.Onto, Hunks: p.Hunks, Revert: p.Revert, Subject: p.Subject, Verdict: verdictOf(s, p), Purpose: p.Purpose, Why: p.Why,
		ExitCode: p.ExitCode, Seconds: math.Round((p.SetupSeconds+p.Seconds)*1000) / 1000, Value: p.Value, Discarded: p.Discarded,
	}
	if p.Output != "" {
		probe.Output = filepath.Join(e.store.OutputDir(s.ID), p.Output)
	}
	return probe
}

// verdictOf is a probe's verdict in the light of the others.
func verdictOf(s *state.Session, p state.Probe) string {
	if p.Cause == state.Unrunnable && s.Standing.UnrunnableIsBad {
		return string(bisect.Bad)
	}
	return p.Verdict
}

func isManual(p state.Probe) bool { return p.Purpose == string(bisect.Manual) }

// counts reports that a probe is a run of the check that the search relies on.
func counts(s *state.Session, p state.Probe) bool {
	return !p.Discarded && !isManual(p) && p.Purpose != string(bisect.Explain) && (!p.Outside || s.Outside)
}

func isStatistical(s *state.Session) bool {
	return s.Settings.HasCheck() && (s.Settings.Flaky || s.Settings.Metric != "")
}

func checkOf(t *state.Settings) string { return cmp.Or(t.Exec, text.Quote(t.Command...)) }

func rangeOf(s *state.Session) string {
	var names []string
	for _, end := range s.Old {
		names = append(names, endName(end))
	}
	if len(names) == 0 {
		return endName(s.New)
	}
	return strings.Join(names, ",") + ".." + endName(s.New)
}

func endName(end state.End) string {
	if end.Name == end.Commit {
		return text.Short(end.Commit)
	}
	return end.Name
}

// summary describes a session from its file alone.
func (e *Engine) summary(s *state.Session) *Result {
	st, t := &s.Standing, &s.Settings
	r := &Result{
		Version: Version, ID: s.ID, Repo: cmp.Or(e.checkout(s), e.repo.CommonDir), Status: st.Status, Reason: st.Reason, Notes: s.Notes,
		Range: rangeOf(s), Check: checkOf(t), FindFix: t.FindFix, Strategy: StrategyExact, Updated: s.Updated.Truncate(time.Second),
		Good: commitsOf(s.Old), Bad: s.New.Commit, Candidates: st.Candidates, Remaining: st.Remaining,
		Suspects: append([]string{}, st.Suspects...), Confidence: st.Confidence, Rates: st.Rates, Probes: []Probe{},
		Subjects: map[string]string{}, Settings: *t, Explanation: e.explanationOf(s),
	}
	switch {
	case !t.HasCheck():
		r.Strategy = StrategyManual
	case t.Metric != "":
		r.Strategy = StrategyMetric
	case t.Flaky:
		r.Strategy = StrategyFlaky
	}
	if len(r.Good) == 0 && st.Base != "" {
		r.Good = []string{st.Base}
	}
	if t.FindFix {
		r.Good, r.Bad = []string{s.New.Commit}, append(r.Good, "")[0]
	}
	for _, p := range s.Probes {
		r.Probes = append(r.Probes, e.probeOf(s, p))
	}
	if st.Status == state.Open && st.Next != "" {
		r.Next = &Next{Commit: st.Next}
	}
	if c := st.Culprit; c != nil {
		r.Culprit, r.Confidence = &Culprit{Culprit: *c, Confidence: st.Confidence}, 0
		if t.HasCheck() {
			r.Culprit.Proof = &Proof{Culprit: rateOn(s, c.Commit, c.Onto), Parent: rateOn(s, c.Parent, c.Onto)}
		}
	}
	if shift := st.Shift; shift != nil {
		if r.Metric = (&Metric{Shift: *shift}); r.Culprit != nil && shift.End != shift.Start {
			r.Metric.Share = (shift.After - shift.Before) / (shift.End - shift.Start)
		}
	}
	return r
}

func rateOn(s *state.Session, commit, onto string) (rate state.Rate) {
	if commit == onto {
		onto = ""
	}
	for _, p := range s.Probes {
		if v := verdictOf(s, p); counts(s, p) && p.Commit == commit && p.Onto == onto && v != string(bisect.Skip) {
			if rate.Runs++; v == string(bisect.Bad) {
				rate.Failures++
			}
		}
	}
	return rate
}

// subjectOfOutput is the commit whose output shows what a search found, or "".
func subjectOfOutput(s *state.Session) string {
	if c := s.Standing.Culprit; c != nil {
		return c.Commit
	}
	return s.Standing.Witness
}

// telling returns a commit's last failure or else its last run. With no commit, it
// returns the last probe.
func telling(s *state.Session, commit string) (state.Probe, bool) {
	ran := func(p state.Probe) bool {
		return p.Output != "" && (commit == "" || p.Commit == commit && p.Purpose != string(bisect.Explain))
	}
	for _, fits := range []func(state.Probe) bool{
		func(p state.Probe) bool { return commit != "" && counts(s, p) && verdictOf(s, p) == string(bisect.Bad) },
		func(p state.Probe) bool { return commit != "" && counts(s, p) },
		func(state.Probe) bool { return true },
	} {
		for _, p := range slices.Backward(s.Probes) {
			if ran(p) && fits(p) {
				return p, true
			}
		}
	}
	return state.Probe{}, false
}
