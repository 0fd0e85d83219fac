package result

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Summary describes a session from its file alone.
func Summary(repo *git.Repo, s *state.Session) *Result {
	st, t, runs := &s.Standing, ledger.InForce(s), ledger.Read(s)
	r := &Result{
		Version:     Version,
		ID:          s.ID,
		Repo:        cmp.Or(places.Checkout(repo, s), repo.CommonDir),
		Status:      st.Status,
		Reason:      st.Reason,
		Notes:       s.Notes,
		Range:       RangeOf(s),
		Check:       CheckOf(&s.Settings),
		FindFix:     t.FindFix,
		Strategy:    strategyOf(t),
		Updated:     s.Updated.Truncate(time.Second),
		Candidates:  st.Candidates,
		Remaining:   st.Remaining,
		Suspects:    append([]string{}, st.Suspects...),
		Causes:      st.Causes,
		Rates:       st.Rates,
		Metric:      metricOf(st),
		Probes:      []Probe{},
		Uncommitted: uncommittedOf(repo, s),
		Subjects:    map[string]string{},
		Settings:    *t,
	}
	r.Dir = filepath.Join(r.Repo, repo.Prefix)
	r.Good, r.Bad = endsOf(s)
	r.Failure = failureOf(s, runs)
	r.Culprits = culpritsOf(s, runs)
	r.Likely = likelyOf(s, runs)
	for _, c := range st.Overturned {
		r.Overturned = append(r.Overturned, Commit{Commit: c.Commit, Subject: c.Subject})
	}
	for _, c := range r.Culprits {
		c.Explanation = explanationOf(repo, s, st.Explanation(c.Commit))
	}
	for _, run := range runs {
		r.Probes = append(r.Probes, ProbeOf(repo, s, run))
	}
	if st.Status == state.Open && st.Next != "" {
		r.Next = &Next{Commit: st.Next}
	}
	if st.Culprit == nil {
		r.Confidence = st.Confidence
		return r
	}
	r.Culprit = r.Culprits[0]
	r.Culprit.Confidence = st.Confidence
	r.Explanation, r.Culprit.Explanation = r.Culprit.Explanation, nil
	return r
}

// MarkRunning shows an open session as running if someone is driving it.
func (r *Result) MarkRunning(store *state.Store) {
	if r.Status == state.Open && store.Busy(r.ID) {
		r.Status = state.Running
		r.Next = nil
		r.Hints = nil
	}
}

func strategyOf(t *state.Settings) string {
	switch {
	case !t.HasCheck():
		return StrategyManual
	case t.Metric != "":
		return StrategyMetric
	case t.Flaky:
		return StrategyFlaky
	}
	return StrategyExact
}

// endsOf returns the ends that pass, and the one that fails.
func endsOf(s *state.Session) (good []string, bad string) {
	old := revgraph.Given(s).Old
	if len(old) == 0 && s.Standing.Base != "" {
		old = []string{s.Standing.Base}
	}
	if !s.Settings.FindFix {
		return old, s.New.Commit
	}
	if len(old) > 0 {
		bad = old[0]
	}
	return []string{s.New.Commit}, bad
}

func proofOf(c *state.Culprit, runs ledger.Runs) *Proof {
	runs = runs.Counting()
	return &Proof{Culprit: runs.Of(c.Commit, c.Onto).Rate(), Parent: runs.Of(c.Parent, c.Onto).Rate()}
}

func metricOf(st *state.Standing) *Metric {
	shift := st.Shift
	if shift == nil {
		return nil
	}
	m := &Metric{Shift: *shift}
	if st.Culprit != nil && shift.End != shift.Start {
		m.Share = (shift.After - shift.Before) / (shift.End - shift.Start)
	}
	return m
}

// ProbeOf describes one run.
func ProbeOf(repo *git.Repo, s *state.Session, r ledger.Run) Probe {
	p, purpose := r.Facts, r.Purpose
	if p.Explains != "" {
		purpose = bisect.Explain
	}
	return Probe{
		Commit:    p.Commit,
		Onto:      p.Onto,
		Hunks:     p.Find(state.HunksEdit).Hunks,
		Revert:    p.Find(state.RevertEdit).To,
		Subject:   p.Subject,
		Verdict:   string(r.Verdict),
		Term:      ledger.TermFor(s, r.Verdict),
		Purpose:   string(purpose),
		Why:       r.Why,
		ExitCode:  p.ExitCode,
		Seconds:   math.Round((p.SetupSeconds+p.Seconds)*1000) / 1000,
		Value:     p.Value,
		Output:    outputFile(repo, s, p.Output),
		Discarded: p.Discarded,
	}
}

// outputFile returns the path of a file among the session's output, or "" for no name.
func outputFile(repo *git.Repo, s *state.Session, name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(state.NewStore(repo.CommonDir).OutputDir(s.ID), name)
}

// CheckOf returns the check as a shell has it.
func CheckOf(t *state.Settings) string { return cmp.Or(t.Exec, text.Quote(t.Command...)) }

// RangeOf returns the ends as they were typed.
func RangeOf(s *state.Session) string {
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

// either picks what holds in a search for a bug, or for a fix.
func either[T any](s *state.Session, bug, fix T) T {
	if s.Settings.FindFix {
		return fix
	}
	return bug
}
