package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	// ShownSuspects is how many suspects get their subjects looked up.
	ShownSuspects = 20
	excerptLines  = 12
	excerptBytes  = 16 << 10
	excerptWidth  = 400
)

// describe is summary with the details that take git or the probes' output.
func (e *Engine) describe(ctx context.Context, s *state.Session) (*Result, error) {
	r, st := e.summary(s), &s.Standing
	shown := slices.Concat(st.Suspects[:min(len(st.Suspects), ShownSuspects)], []string{st.Next, st.Witness})
	if c := r.Culprit; c != nil {
		shown = slices.Concat(shown, c.MergedBy, c.Clash, []string{c.Onto})
		e.addChanges(ctx, s, c)
	}
	commits, err := e.repo.Commits(ctx, slices.DeleteFunc(shown, func(hash string) bool { return hash == "" })...)
	if err != nil {
		return nil, fmt.Errorf("describe session %s: %w", s.ID, err)
	}
	for _, c := range commits {
		r.Subjects[c.Hash] = c.Subject
	}
	if r.Next != nil {
		r.Next.Subject = r.Subjects[r.Next.Commit]
	}
	if r.Metric != nil {
		if r.Metric.Points, err = e.points(ctx, s); err != nil {
			return nil, err
		}
	}
	if p, ok := excerpted(s); ok {
		if lines := tail(filepath.Join(e.store.OutputDir(s.ID), p.Output)); len(lines) > 0 {
			r.Excerpt = &Excerpt{Commit: p.Commit, Lines: lines}
		}
	}
	e.diagnose(ctx, s, r)
	return r, nil
}

// addChanges leaves out what git cannot tell, as in a partial clone that is
// offline. The culprit stands without it.
func (e *Engine) addChanges(ctx context.Context, s *state.Session, c *Culprit) {
	parent := c.Parent
	if parent == c.Onto {
		parent = "" // A root is proven against the commit that it was merged onto.
	}
	changes, _ := e.repo.Changes(ctx, parent, c.Commit)
	for _, change := range changes {
		c.Changes = append(c.Changes, Change(change))
	}
	moves, _ := e.repo.Moves(ctx, c.Parent, c.Commit)
	for _, m := range moves {
		sub := Submodule{Path: m.Path, From: m.From, To: m.To, Commits: []Commit{}}
		for _, commit := range m.Commits {
			sub.Commits = append(sub.Commits, Commit{Commit: commit.Hash, Subject: commit.Subject})
		}
		args := []string{"git", "-C", filepath.Join(e.checkout(s), m.Path), "culprit", "run"}
		if s.Settings.FindFix {
			args = append(args, "--find-fix")
		}
		sub.Search = text.Quote(append(args, text.Short(m.From)+".."+text.Short(m.To), "--")...) + " <check for the submodule>"
		c.Submodules = append(c.Submodules, sub)
	}
}

// excerpted picks the probe whose output shows the failure, or why there is no answer.
func excerpted(s *state.Session) (state.Probe, bool) {
	switch st := &s.Standing; {
	case st.Status == state.Open || st.Culprit != nil && s.Settings.Metric != "":
		return state.Probe{}, false
	case st.Culprit != nil && s.Settings.FindFix:
		return telling(s, st.Culprit.Parent)
	case st.Status == state.Ambiguous:
		for _, p := range slices.Backward(s.Probes) {
			if counts(s, p) && verdictOf(s, p) == string(bisect.Skip) {
				return p, true
			}
		}
		return state.Probe{}, false
	}
	return telling(s, subjectOfOutput(s))
}

// tail returns the last lines of an output file, safe to show.
func tail(path string) []string {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	_, _ = file.Seek(-excerptBytes, io.SeekEnd) // A shorter file is read whole.
	data, _ := io.ReadAll(file)
	lines := text.Lines(string(data))
	lines = lines[max(0, len(lines)-excerptLines):]
	for i, line := range lines {
		if runes := []rune(line); len(runes) > excerptWidth {
			lines[i] = string(runes[:excerptWidth]) + "..."
		}
	}
	return lines
}

// points orders a metric's measurements along the history.
func (e *Engine) points(ctx context.Context, s *state.Session) ([]Point, error) {
	h, err := readHistory(ctx, e.repo, git.Range{Tips: []string{s.New.Commit}, Hidden: commitsOf(s.Old)})
	if err != nil {
		return nil, err
	}
	var points []Point
	for _, p := range s.Probes {
		if p.Value == nil || !counts(s, p) {
			continue
		}
		i := slices.IndexFunc(points, func(point Point) bool { return point.Commit == p.Commit })
		if i < 0 {
			i, points = len(points), append(points, Point{Commit: p.Commit})
		}
		points[i].Values = append(points[i].Values, *p.Value)
	}
	slices.SortStableFunc(points, func(a, b Point) int { return int(h.commit(a.Commit) - h.commit(b.Commit)) })
	return points, nil
}
