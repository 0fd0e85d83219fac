package tactic_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file makes a world a tactic.Source, and applies the edits that it gives. An edit's
// Hunks hold one digit for each part that it changes.

func hashOf(commit int) string { return fmt.Sprintf("%04d%036d", commit, 0) }

func numberOf(hash string) int {
	commit, _ := strconv.Atoi(hash[:4])
	return commit
}

func (w *world) filesOf(name string) files {
	if name == state.NotCommitted {
		return *w.work
	}
	return w.commits[numberOf(name)].files
}

func (*world) Describe(context.Context, string) (git.Commit, error) {
	return git.Commit{Date: "2020-01-01T00:00:00Z"}, nil
}

func (*world) LikelyToStart(context.Context, string) string { return "" }

func (w *world) Undoing(_ context.Context, commit, tip string) ([]string, error) {
	culprit := numberOf(commit)
	var undoing []string
	for later := culprit + 1; later <= numberOf(tip); later++ {
		isBetween := w.isAncestor(culprit, later) && w.isAncestor(later, numberOf(tip))
		sharesLine := slices.ContainsFunc(w.linesChanged(later), func(line string) bool {
			return slices.Contains(w.linesChanged(culprit), line)
		})
		if isBetween && sharesLine {
			undoing = append(undoing, hashOf(later))
		}
	}
	return undoing, nil
}

// linesChanged names the lines that a commit changes. A merge changes none.
func (w *world) linesChanged(commit int) (lines []string) {
	c := w.commits[commit]
	if len(c.parents) != 1 {
		return nil
	}
	for i, was := range w.commits[c.parents[0]].files {
		now := c.files[i]
		for line, isChanged := range map[string]bool{
			"value": was.code.value != now.code.value, "wants": was.test.wants != now.test.wants, "spoil": was.isSpoiled != now.isSpoiled,
		} {
			if isChanged {
				lines = append(lines, parts[i]+line)
			}
		}
	}
	return lines
}

func (w *world) Work(context.Context) (*state.Edit, error) {
	if w.work == nil {
		return nil, nil
	}
	return &state.Edit{Kind: state.WorkEdit, ID: "work"}, nil
}

func (w *world) Tests(_ context.Context, from, to string, failing []state.Test, _ state.Reach) (*edits.TestChange, error) {
	failing = slices.DeleteFunc(slices.Clone(failing), func(t state.Test) bool { return t.Runner == "" })
	before, after := w.filesOf(from), w.filesOf(to)
	change := &edits.TestChange{Edit: state.Edit{Kind: state.TestsEdit, From: from, To: to}, Paths: []string{"shop_test.go"}}
	for i, p := range after {
		isWanted := len(failing) == 0 || slices.ContainsFunc(failing, func(t state.Test) bool { return t.Name == p.test.name(i) })
		if !p.test.exists || p.test == before[i].test || !isWanted {
			continue
		}
		change.Edit.Hunks += strconv.Itoa(i)
		oldLines, newLines := before[i].test.lines(i), p.test.lines(i)
		change.Added = append(change.Added, without(newLines, oldLines)...)
		change.Removed = append(change.Removed, without(oldLines, newLines)...)
		before[i].test = p.test
	}
	if change.Edit.Hunks == "" {
		return nil, nil
	}
	change.Edit.ID = from + to + change.Edit.Hunks
	change.IsAllOfWork = to == state.NotCommitted && from == hashOf(w.head) && before == after
	change.IsInAllFiles = change.IsAllOfWork
	return change, nil
}

func (*world) Parts(context.Context, state.Edit, *state.Probe) ([]newtest.Part, error) {
	return nil, nil
}

func (t test) lines(i int) []string {
	if !t.exists {
		return nil
	}
	return []string{t.pkg() + t.name(i), fmt.Sprint(parts[i], t.calls, " is ", t.wants), fmt.Sprint(parts[i], " says ", t.wording)}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func (w *world) Repairs(_ context.Context, _, fixer string, named []string) ([]state.Edit, error) {
	c := w.commits[numberOf(fixer)]
	var inNamed, all string
	for i, was := range w.commits[c.parents[0]].files {
		if was == c.files[i] {
			continue
		}
		all += strconv.Itoa(i)
		if slices.ContainsFunc(named, func(file string) bool { return strings.HasSuffix(file, parts[i]+".go") }) {
			inNamed += strconv.Itoa(i)
		}
	}
	var repairs []state.Edit
	for _, hunks := range slices.Compact([]string{inNamed, all}) {
		if hunks != "" {
			repairs = append(repairs, state.Edit{Kind: state.RepairEdit, ID: fixer + hunks, To: fixer, Hunks: hunks})
		}
	}
	return repairs, nil
}

// Pieces has one for each part whose code a commit changes.
func (w *world) Pieces(_ context.Context, commit string) (pieces []int, _ error) {
	c := w.commits[numberOf(commit)]
	for i, was := range w.commits[c.parents[0]].files {
		if was.code != c.files[i].code {
			pieces = append(pieces, i)
		}
	}
	return pieces, nil
}

func (w *world) Rebase(context.Context, state.End, string) (*edits.Rebase, error) {
	r := w.rebase
	if r == nil {
		return nil, nil
	}
	way := state.Edit{Kind: state.BranchEdit, ID: "branch", To: hashOf(r.before), Hunks: strconv.Itoa(r.part)}
	return &edits.Rebase{Base: hashOf(r.base), Upstream: hashOf(r.upstream), After: hashOf(w.head), Ways: []state.Edit{way}}, nil
}

func (w *world) Select(_ context.Context, tests []state.Test) (*state.Selection, error) {
	only := &state.Selection{Tests: tests}
	for _, t := range tests {
		only.ID += t.ID()
	}
	return only, nil
}

// assemble returns the files that a trial tests, or false if they cannot be put together.
func (w *world) assemble(t state.Trial) (f files, fits bool) {
	f, fits = w.filesOf(t.Commit), true
	if t.Onto != "" {
		f, fits = w.merged(numberOf(t.Commit), numberOf(t.Onto))
	}
	for _, e := range t.Edits {
		if e.Kind == state.WorkEdit {
			f = *w.work
		}
		if e.Kind == state.PartEdit {
			left, _ := bisect.Subset(e.Hunks).Indexes(len(f))
			parent := f
			f = w.filesOf(e.To)
			for _, i := range left {
				f[i].code = parent[i].code
			}
			continue
		}
		for _, digit := range e.Hunks {
			i := int(digit - '0')
			switch e.Kind {
			case state.TestsEdit:
				f[i].test = w.filesOf(e.To)[i].test
			case state.BranchEdit:
				f[i].test.exists = true
			default:
				fixer := w.commits[numberOf(e.To)]
				fits = fits && f[i].patch(w.commits[fixer.parents[0]].files[i], fixer.files[i])
			}
		}
	}
	return f, fits
}

// patch makes in a part the change from before to after, and reports false for a conflict.
func (p *part) patch(before, after part) bool {
	return patchLine(&p.code.isBroken, before.code.isBroken, after.code.isBroken) &&
		patchLine(&p.code.value, before.code.value, after.code.value) &&
		patchLine(&p.code.version, before.code.version, after.code.version) &&
		patchLine(&p.test, before.test, after.test) &&
		patchLine(&p.isSpoiled, before.isSpoiled, after.isSpoiled)
}

func patchLine[T comparable](line *T, before, after T) bool {
	if before != after && *line == before {
		*line = after
	}
	return before == after || *line == after
}
