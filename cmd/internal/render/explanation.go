package render

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const shownPatchLines = 200

// steering matches the characters that make a terminal do more than print.
var steering = regexp.MustCompile(`[\x00-\x08\x0e-\x1f\x{80}-\x{9f}]`)

// Hunks says in words how far a result's culprit was narrowed.
func Hunks(r *result.Result) string {
	x := r.Explanation
	part, runs := fmt.Sprintf("%s of %s", text.Number(x.Hunks), text.Number(x.Of)), text.Count(x.Runs, "run")
	switch {
	case x.Status == state.Unproven:
		return "none is to blame by itself: the parent, with and without them, did not behave as the search saw"
	case x.Status == state.Unfinished:
		return fmt.Sprintf("down to %s after %s, and not finished", part, runs)
	case x.Status == state.Partial:
		return fmt.Sprintf("down to %s after %s, the limit; fewer may do", part, runs)
	case x.Of == 0:
		return "none, as the commit changes no file"
	}
	effect := "the parent fail"
	if r.Strategy == result.StrategyMetric {
		effect = "at least half of the change"
	} else if r.FindFix {
		effect = "the parent pass"
	}
	if x.Hunks == 1 {
		return fmt.Sprintf("%s makes %s (%s)", part, effect, runs)
	}
	words := fmt.Sprintf("%s together make %s (%s)", part, effect, runs)
	if x.Supporting > 0 && x.Supporting < x.Hunks {
		words += fmt.Sprintf("; %d of them only for the check to work", x.Supporting)
	}
	return words
}

// Revert says in words what undoing a result's culprit does, if that is known.
func Revert(r *result.Result) string {
	x := r.Explanation
	end := text.Short(x.RevertOn) + " without it"
	cures, stays := "cures: "+end+" passes", "still bad: "+end+" fails, so there is a second cause"
	if r.Strategy == result.StrategyMetric {
		cures, stays = "cures: "+end+" loses at least half of the change", "still bad: "+end+" keeps most of the change, so there is a second cause"
	} else if r.FindFix {
		cures, stays = end+" fails again", end+" still passes, so there is a second fix"
	}
	words := map[state.Revert]string{
		state.Cures: cures, state.StillBad: stays, state.Untested: "untested: " + end + " gives no verdict",
		state.Conflicts: "conflicts with other changes in " + text.Short(x.RevertOn),
	}[x.Revert]
	if x.RevertWhy != "" {
		words += " (" + x.RevertWhy + ")"
	}
	return words
}

// Code makes a line safe to show, and keeps its tabs so that it can be pasted.
func Code(line string) string {
	cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
	for i := range cells {
		cells[i] = text.Line(steering.ReplaceAllString(cells[i], "\ufffd"))
	}
	return strings.Join(cells, "\t")
}

// A PatchLine is one that is safe to show. Kind is "header", "added", "removed" or "".
type PatchLine struct{ Kind, Text string }

// PatchLines returns up to limit lines of a patch, and how many more there are.
func PatchLines(patch string, limit int) (lines []PatchLine, more int) {
	inHunk := false
	for line := range strings.Lines(patch) {
		if len(lines) == limit {
			more++
			continue
		}
		kind := map[byte]string{'+': "added", '-': "removed", '@': "header"}[line[0]]
		if inHunk = line[0] == '@' || inHunk && line[0] != 'd'; !inHunk {
			kind = "header"
		}
		lines = append(lines, PatchLine{kind, Code(line)})
	}
	return lines, more
}

func (p *page) explanation() {
	x := p.r.Explanation
	if x == nil {
		return
	}
	p.field("Hunks", p.wrap(Hunks(p.r), labelWidth))
	if x.Revert != "" {
		p.field("Revert", p.wrap(Revert(p.r), labelWidth))
	}
	if x.Patch != "" {
		p.field("Patch", text.Line(x.PatchFile))
	}
}

// patch writes the hunks, and reports whether there are any. A pipe gets them byte
// for byte or not at all. `git apply` passes over the rest of the page, on which
// foreign text never starts a line.
func (p *page) patch() bool {
	x := p.r.Explanation
	switch {
	case x == nil || x.Patch == "":
		return false
	case p.Width == 0 && !p.Color && steering.MatchString(x.Patch):
		p.line("\n  The patch has control characters, so it is only in its file.")
	case p.Width == 0 && !p.Color:
		p.WriteString("\n" + x.Patch)
	default:
		p.line("")
		lines, more := PatchLines(x.Patch, shownPatchLines)
		for _, line := range lines {
			p.line("%s", p.paint(map[string]color{"header": cyan, "added": green, "removed": red}[line.Kind], line.Text))
		}
		p.more(more, " lines in the patch's file")
	}
	return true
}
