package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const shownIgnored = 5

// skips gives the cure for each kind of skip and timeout that there was.
func (d diagnosis) skips() {
	s, t := d.s, &d.s.Settings
	var seen []state.Cause
	for _, p := range s.Probes {
		if !counts(s, p) || slices.Contains(seen, p.Cause) {
			continue
		}
		switch seen = append(seen, p.Cause); p.Cause {
		case state.Timeout:
			d.hint("the check timed out after %v; if that is too short: %s", t.Timeout, again(s, "--timeout", (4*t.Timeout).String()))
			if t.OnTimeout != string(bisect.Bad) && t.Metric == "" {
				d.hint("if the hang is the bug: %s", again(s, "--on-timeout", "bad"))
			}
		case state.BuildTimeout:
			d.hint("the build timed out; if the limit is too short: %s", again(s, "--build-timeout", (4*t.BuildTimeout).String()))
		case state.BuildFailed, state.Asked:
			if !slices.Contains(seen, state.BuildFailed) || !slices.Contains(seen, state.Asked) {
				d.hint("if a later commit makes them testable: %s <commit>", again(s, append(repeated("--patch", t.Patch...), "--patch")...))
			}
		case state.Unrunnable:
			d.hint("exit code %d means that a command is missing or cannot run; look for a typo, a missing tool or folder, or a file that is not executable", *p.ExitCode)
		case state.OtherFailure:
			d.hint("some failures do not match --bad-if; see one with: git culprit output %s", text.Short(p.Commit))
		case state.Conflict, state.NoValue:
			d.hint("%s was skipped: %s", text.Short(p.Commit), p.Why)
		}
	}
}

// skipsByHand says how to take back the first skip of a suspect that the user gave.
func (d diagnosis) skipsByHand() {
	for _, p := range d.s.Probes {
		if isManual(p) && p.Verdict == string(bisect.Skip) && slices.Contains(d.r.Suspects, p.Commit) {
			d.hint("suspects were skipped by hand; to have one tested after all: git culprit undo --session %s %s", d.s.ID, text.Short(p.Commit))
			return
		}
	}
}

// leftovers offers --fresh if a commit only got those verdicts among another's files.
func (d diagnosis) leftovers(verdicts ...bisect.Verdict) {
	clean := map[string]bool{}
	for _, p := range d.s.Probes {
		if counts(d.s, p) && slices.Contains(verdicts, bisect.Verdict(verdictOf(d.s, p))) {
			clean[p.Commit] = clean[p.Commit] || p.Clean
		}
	}
	t := &d.s.Settings
	if t.Fresh || !slices.Contains(slices.Collect(maps.Values(clean)), false) {
		return
	}
	if measuresMachine(t) && t.Build == "" {
		d.hint("if the check also builds, that blurs its %s; move that part to --build, which is not measured", t.Metric)
	}
	d.hint("if the build output of one commit gets in the way of the next: %s", again(d.s, "--fresh"))
}

// brokenCheck covers what makes a check fail on every commit.
func (d diagnosis) brokenCheck(ctx context.Context) {
	d.skips()
	d.supplied(ctx)
	d.missingFiles(ctx)
}

// supplied names a script that the witness only had because it was supplied. If
// that is the program under test, old commits were judged by today's code.
func (d diagnosis) supplied(ctx context.Context) {
	witness := d.s.Standing.Witness
	for _, name := range d.s.Carried.Supply {
		if file, err := d.repo.File(ctx, witness, name); witness != "" && err == nil && file == nil {
			d.hint("%s lacks %s, so it ran with today's; if that is the code under test, name a good end that has it", text.Short(witness), name)
		}
	}
}

// missingFiles names what the checkout has and probes lack, first what the output
// or the command mentions.
func (d diagnosis) missingFiles(ctx context.Context) {
	t := &d.s.Settings
	ignored, _ := d.repo.Ignored(ctx) // Without it there is one hint fewer.
	ignored = slices.DeleteFunc(ignored, func(name string) bool {
		return slices.ContainsFunc(slices.Concat(t.Copy, t.Link), func(dir string) bool { return within(path.Clean(name), dir) })
	})
	if len(ignored) == 0 || !t.HasCheck() {
		return
	}
	said := d.r.Check
	if d.r.Excerpt != nil {
		said += strings.Join(d.r.Excerpt.Lines, "\n")
	}
	rank := func(name string) int {
		if strings.Contains(said, path.Base(name)) {
			return 0
		}
		return 1 + strings.Count(path.Clean(name), "/")
	}
	slices.SortStableFunc(ignored, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	names := strings.Join(ignored[:min(len(ignored), shownIgnored)], ", ")
	if len(ignored) > shownIgnored {
		names += fmt.Sprintf(" and %d more", len(ignored)-shownIgnored)
	}
	// A flag replaces the session's whole list.
	flag, paths := "--copy", t.Copy
	if strings.HasSuffix(ignored[0], "/") {
		flag, paths = "--link", t.Link
	}
	paths = append(slices.Clone(paths), ignored[0])
	d.hint("probes lack what git ignores in your checkout: %s; bring in what the check needs with --copy or --link: %s",
		names, again(d.s, repeated(flag, seenFrom(d.repo.Prefix, paths...)...)...))
}
