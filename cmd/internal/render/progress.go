package render

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/schedule"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

const (
	// liveDelay keeps quick searches from flickering.
	liveDelay = 300 * time.Millisecond
	liveSlots = 16
	barWidth  = 10
)

// Progress is an [engine.Observer] that prints a lasting line for each probe and,
// on a terminal, live lines below them.
type Progress struct {
	w       io.Writer
	style   Style
	quiet   bool
	verbose bool
	// learned holds the keys of what Learned has printed.
	learned []string
	// early holds the notes that came while it awaitsHeading.
	awaitsHeading bool
	early         string
	// left is the count of commits that was shown last.
	left int

	mu          sync.Mutex
	session     *result.Result
	now         schedule.Progress
	phases      map[int]worktree.Phase
	isSearching bool // and not explaining
	began       time.Time
	spent       float64 // seconds, in probes
	probes      int
	confirmed   int // probes of the proof that is under way
	drawn       int // live lines on the screen
	timer       *time.Timer
}

// NewProgress returns a Progress that must be closed. A verbose one also shows what
// checks print.
func NewProgress(w io.Writer, style Style, quiet, verbose bool) *Progress {
	return &Progress{
		w: w, style: style, quiet: quiet, verbose: verbose,
		session: &result.Result{}, phases: map[int]worktree.Phase{}, began: time.Now(),
	}
}

// Close takes the live lines away.
func (p *Progress) Close() {
	p.sayEarly()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.now = schedule.Progress{}
	p.show("")
}

// Began prints what is searched.
func (p *Progress) Began(r *result.Result) {
	p.mu.Lock()
	p.session = r
	p.mu.Unlock()
	if r.Status == "open" {
		p.say(p.style.heading(r) + "\n")
	}
	p.sayEarly()
}

// heading says what is searched, and with which check. A terminal gets one line of that.
func (s Style) heading(r *result.Result) string {
	what := text.Line(scope(r)) + ": "
	// However narrow the terminal, the start of the check shows.
	const least = 30
	return what + s.fit(r.Check, min(runewidth.StringWidth(what), s.Width-least))
}

func scope(r *result.Result) string {
	what := fmt.Sprintf("%s, %s", text.Count(r.Candidates, "commit"), r.Range)
	if !strings.Contains(r.Range, "..") {
		what = "back from " + r.Range
	}
	if r.FindFix {
		what += ", for a fix"
	}
	switch {
	case len(r.Probes) > 0:
		return fmt.Sprintf("Resuming session %s: %s, %s left", r.ID, what, text.Number(r.Remaining))
	case r.Strategy != result.StrategyExact:
		return fmt.Sprintf("Searching %s, until %s sure", what, Percent(r.Settings.Confidence))
	case strings.Contains(r.Range, ".."):
		return fmt.Sprintf("Searching %s, about %s", what, text.Count(max(1, rounds(r.Remaining, 1)), "probe"))
	}
	return "Searching " + what
}

func rounds(remaining, slots int) int {
	return int(math.Ceil(math.Log2(float64(max(1, remaining)))/math.Log2(float64(slots+1)) - 1e-9))
}

// Learned prints what is new of a search's standing.
func (p *Progress) Learned(r *result.Result) {
	learn := func(key, lines string) {
		if !slices.Contains(p.learned, key) {
			p.say(lines)
			p.learned = append(p.learned, key)
		}
	}
	isOpen := r.Status == state.Open
	if r.Failure != nil && isOpen {
		learn("failure", p.style.paint(bold, "Looking for:")+" "+p.style.fit(r.Failure.Summary, len("Looking for: "))+"\n")
	}
	for _, c := range r.Culprits {
		if isOpen {
			learn(c.Commit, p.style.proven(c))
		}
		if x := r.ExplanationOf(c); x != nil && x.Status == state.Unfinished {
			learn("hunks "+c.Commit, p.note(fmt.Sprintf("Narrowing %s: %s.", text.Short(c.Commit), text.Count(x.Of, "hunk"))))
		}
	}
	if u := r.Uncommitted; u.AreToBlame() && u.Status == state.Unfinished {
		learn("hunks", p.note("Narrowing your changes: "+text.Count(u.Of, "hunk")+"."))
	}
	for _, f := range unproven(r) {
		if isOpen || p.isSearching {
			learn(f.Label+f.Commit, p.style.unproven(r, f))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isSearching = isOpen
}

// Entered notes what a slot is busy with, for its live line.
func (p *Progress) Entered(slot int, phase worktree.Phase) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.phases[slot] = phase
}

// Probed prints a probe's line.
func (p *Progress) Probed(probe result.Probe, remaining int) {
	p.mu.Lock()
	p.spent, p.probes = p.spent+probe.Seconds, p.probes+1
	p.confirmed++
	if probe.Purpose != "confirm" {
		p.confirmed = 0
	}
	metric, isExact := p.session.Settings.Metric, p.session.Strategy == result.StrategyExact
	p.mu.Unlock()

	count := ""
	if remaining >= 0 && probe.Purpose == "search" {
		count = text.Number(remaining) + " left"
		// A skip, and a statistical search, show by themselves why the count does not fall.
		switch {
		case isExact && remaining == p.left && probe.Verdict != "skip":
			count = "still " + text.Number(remaining)
		case isExact && 0 < p.left && p.left < remaining:
			count = "up to " + text.Number(remaining)
		}
	}
	p.say(p.style.probe(probe, metric, count))
	if count != "" {
		p.left = remaining
	}
}

// probe writes one probe. count says what it has left of the range.
func (s Style) probe(p result.Probe, metric, count string) string {
	verdict := s.paint(verdictColors[p.Verdict], fmt.Sprintf("%-4s", p.Term))
	used := len("  good  1234567  ") + max(0, len(p.Term)-len("good"))
	if metric != "" {
		verdict, used = s.paint(verdictColors[p.Verdict], fmt.Sprintf("%10s", p.Term)), used+6
		if p.Value != nil {
			verdict = fmt.Sprintf("%10s", Value(metric, *p.Value))
		}
	}
	after := map[string]string{"endpoint": "end", "confirm": "confirm", "manual": "by hand", "explain": "explain"}[p.Purpose]
	switch {
	case p.Discarded:
		after = "set aside"
	case after == "":
		after = count
	}
	if p.Purpose != "manual" {
		after = fmt.Sprintf("%6s %11s", Seconds(p.Seconds), after)
	}
	subject := p.What()
	room := 44
	if s.Width > 0 {
		room = min(72, max(8, s.Width-used-len("999.9s 99,999 left")-2))
		subject = runewidth.Truncate(text.Line(subject), room, "…")
	}
	line := fmt.Sprintf("  %s  %s  %s %s", verdict, s.hash(p.Commit), runewidth.FillRight(text.Line(subject), room), s.paint(dim, strings.TrimRight(after, " ")))
	return strings.TrimRight(line, " ") + "\n"
}

// AwaitHeading keeps notes back until [Progress.Began], so that the first line shows the check.
func (p *Progress) AwaitHeading() { p.awaitsHeading = true }

// Noted prints a note.
func (p *Progress) Noted(note string) {
	line := p.note(note)
	if p.awaitsHeading {
		p.early += line
		return
	}
	p.say(line)
}

func (p *Progress) note(note string) string { return p.style.paint(cyan, p.style.wrap(note, 0)) + "\n" }

// sayEarly prints the notes that have waited for the heading.
func (p *Progress) sayEarly() {
	p.awaitsHeading = false
	p.say(p.early)
	p.early = ""
}

func (p *Progress) say(lines string) {
	if !p.quiet {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.show(lines)
	}
}

// Progressed updates the live lines.
func (p *Progress) Progressed(now schedule.Progress) {
	if p.style.Width > 0 && !p.quiet {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.now = now
		p.show("")
	}
}

// show writes lasting lines, and the live ones below them. The caller holds mu.
func (p *Progress) show(lasting string) {
	var out strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&out, "\r\x1b[%dA\x1b[J", p.drawn)
		p.style.Width = StyleOf(p.w, "").Width // The window may have been resized.
	}
	out.WriteString(lasting)
	live := p.live()
	if p.timer != nil {
		p.timer.Stop()
	}
	if len(live) > 0 {
		p.timer = time.AfterFunc(liveDelay, func() { p.say("") })
	}
	if p.drawn = 0; time.Since(p.began) >= liveDelay {
		for _, line := range live {
			out.WriteString(p.style.paint(dim, p.style.fit(line, 0)) + "\n")
			p.drawn++
		}
	}
	if out.Len() > 0 {
		_, _ = io.WriteString(p.w, out.String()) // A search goes on if nobody watches.
	}
}

func (p *Progress) live() []string {
	if !slices.ContainsFunc(p.now.Slots, func(s schedule.SlotProgress) bool { return s.Commit != "" || s.Opening }) {
		return nil
	}
	var slots []string
	for i, s := range p.now.Slots {
		doing := "idle"
		if s.Commit != "" {
			doing = fmt.Sprintf("%s %-8s %s", text.Short(s.Commit), p.phases[i], Seconds(time.Since(s.Since).Seconds()))
		} else if s.Opening {
			doing = "waiting"
		}
		if len(p.now.Slots) > 1 {
			doing = fmt.Sprintf("  slot %-2d %s %s", i, doing, s.Purpose)
		}
		slots = append(slots, doing)
	}
	left := max(1, p.now.Remaining)
	done := barWidth
	if p.session.Candidates > left {
		done = int(barWidth * (1 - math.Log(float64(left))/math.Log(float64(p.session.Candidates))))
	} else if left > 1 {
		done = 0
	}
	line := fmt.Sprintf("  %s%s %s left", strings.Repeat("━", done), strings.Repeat("·", barWidth-done), text.Number(left))
	if p.probes > 0 && p.session.Strategy == result.StrategyExact && p.isSearching {
		proof := result.ProofRuns(&p.session.Settings) - p.confirmed
		toGo := max(1, rounds(left, len(slots))+max(0, proof))
		line += ", about " + Seconds(float64(toGo)*p.spent/float64(p.probes)) + " with the proof"
	}
	if len(slots) == 1 {
		return []string{line + "   " + slots[0]}
	}
	if len(slots) > liveSlots {
		slots = append(slots[:liveSlots], fmt.Sprintf("  and %d more slots", len(slots)-liveSlots))
	}
	return append([]string{line}, slots...)
}
