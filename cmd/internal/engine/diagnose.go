package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	shownIgnored = 5
	// restShare is the part of a metric's change that is worth a second search.
	restShare = 0.25
)

// A diagnosis says why a session has no culprit, and which options would cure that.
type diagnosis struct {
	*Engine
	s *state.Session
	r *Result
}

func (e *Engine) diagnose(ctx context.Context, s *state.Session, r *Result) {
	d := diagnosis{e, s, r}
	switch st := &s.Standing; {
	case st.Status == state.Open && s.Settings.HasCheck():
		d.hint("go on with: %s", again(s))
	case st.Status == state.Open && st.Next == "":
		d.hint("name a commit from after the change: git culprit new <rev>")
	case st.Status == state.Found:
		d.restOfChange()
		d.explained()
	case st.Status == state.Ambiguous:
		d.ambiguous(ctx)
	case st.Status == state.Failed:
		d.failed(ctx)
	}
}

func (d diagnosis) hint(format string, args ...any) {
	d.r.Hints = append(d.r.Hints, fmt.Sprintf(format, args...))
}

// repeated gives a flag once for each value that is not empty.
func repeated(flag string, values ...string) (args []string) {
	for _, v := range values {
		if v != "" {
			args = append(args, flag, v)
		}
	}
	return args
}

// seenFrom writes paths of the checkout as they are typed in one of its folders.
func seenFrom(dir string, paths ...string) (typed []string) {
	for _, name := range paths {
		if rel, err := filepath.Rel(cmp.Or(dir, "."), name); err == nil {
			name = filepath.ToSlash(rel)
		}
		typed = append(typed, name)
	}
	return typed
}

// rerun is the command for a new search with the session's check, from its folder.
func rerun(s *state.Session, first ...string) string {
	t, args := &s.Settings, append([]string{"git", "culprit", "run"}, first...)
	add := func(flag string, values ...string) { args = append(args, repeated(flag, values...)...) }
	add("--build", t.Build)
	add("--bad-if", t.BadIf)
	add("--metric", t.Metric)
	add("--copy", seenFrom(s.Subdir, t.Copy...)...)
	add("--link", seenFrom(s.Subdir, t.Link...)...)
	add("--patch", t.Patch...)
	if t.OnTimeout == string(bisect.Bad) {
		add("--on-timeout", "bad")
	}
	if usual, _ := time.ParseDuration(config.Find("timeout").Default); t.HasCheck() && t.Timeout != usual {
		add("--timeout", t.Timeout.String())
	}
	if t.Flaky {
		args = append(args, "--flaky")
	}
	if t.Fresh {
		args = append(args, "--fresh")
	}
	switch {
	case t.Exec != "":
		args = append(args, "-x", t.Exec)
	case len(t.Command) > 0:
		args = append(append(args, "--"), t.Command...)
	default:
		args[2] = "start"
	}
	return text.Quote(args...)
}

// name says which end a commit is, as the user typed it.
func (d diagnosis) name(commit string) string {
	for _, end := range append([]state.End{d.s.New}, d.s.Old...) {
		if end.Commit == commit && !strings.HasPrefix(commit, end.Name) {
			return fmt.Sprintf("%s (%s)", end.Name, text.Short(commit))
		}
	}
	return text.Short(commit)
}

func (d diagnosis) failed(ctx context.Context) {
	s, st := d.s, &d.s.Standing
	witness := d.name(st.Witness)
	switch st.Reason {
	case string(bisect.GoodIsBad):
		d.r.Message = fmt.Sprintf("The check fails on the good end %s too.", witness)
		d.brokenCheck(ctx)
		d.wrongEnd()
	case string(bisect.BadIsGood):
		d.r.Message = fmt.Sprintf("The check passes on the bad end %s.", witness)
		d.hint("if it fails only sometimes: %s", again(s, "--flaky"))
		d.hint("probes test commits; what is not committed gets in only by --copy or --patch")
		if supplied := s.Carried.Supply; len(supplied) > 0 && s.Settings.FindFix {
			d.hint("%s is supplied where a commit lacks it; to look for the commit that added it, begin the check with: git cat-file -e HEAD:%[1]s &&", supplied[0])
		}
		d.wrongEnd()
	case baseIsBad:
		d.baseIsBad(ctx)
	case string(bisect.NoGoodCommit):
		d.r.Message = fmt.Sprintf("The check never %s, as far back as %s.", either(s, "passed", "failed"), witness)
		if shallow, _ := d.repo.ShallowCommits(); len(shallow) > 0 {
			d.hint("this clone is shallow; get the rest and search again: git fetch --unshallow")
		}
		d.brokenCheck(ctx)
		d.leftovers(bisect.Verdict(either(s, "bad", "good")))
	case string(bisect.NoChange):
		d.noChange(ctx)
	default:
		d.r.Message = "The check does not give one commit the same verdict twice, so no verdict proves anything."
		d.hint("search statistically: %s", again(s, "--flaky"))
		d.skips()
	}
}

// either picks the wording for a search for a bug, or for a fix.
func either(s *state.Session, bug, fix string) string {
	if s.Settings.FindFix {
		return fix
	}
	return bug
}

func (d diagnosis) wrongEnd() {
	s, witness := d.s, d.s.Standing.Witness
	if slices.ContainsFunc(s.Probes, func(p state.Probe) bool { return p.Commit == witness && p.Purpose == string(bisect.Manual) }) {
		d.hint("that goes against its verdict by hand; take that back with: git culprit undo --session %s %s", s.ID, text.Short(witness))
		return
	}
	if !slices.ContainsFunc(s.Probes, func(p state.Probe) bool { return p.Commit == witness && p.Cause == state.Unrunnable }) {
		d.hint("if the ends are swapped, and the check %s: %s", either(s, "failed first and passes now", "passed first and fails now"),
			again(s, either(s, "--find-fix", "--find-fix=false")))
		if witness != s.New.Commit && !s.Settings.FindFix {
			d.hint("if the bug is older, have a good end found: %s", rerun(s, "--bad", text.Short(witness)))
		}
	}
}

func (d diagnosis) baseIsBad(ctx context.Context) {
	s, base := d.s, text.Short(d.s.Standing.Witness)
	b, _ := d.boundsOf(ctx, s) // At worst these are the ends as they were given.
	name := func(commit string) string {
		for _, end := range append([]state.End{s.New}, s.Old...) {
			if end.Commit == commit {
				return endName(end)
			}
		}
		return text.Short(commit)
	}
	other := "the other end"
	i := slices.IndexFunc(b.old, func(old string) bool {
		yes, _ := d.repo.IsAncestor(ctx, s.Standing.Witness, old)
		return yes
	})
	if i >= 0 {
		other = name(b.old[i])
		if merged, _ := d.repo.IsAncestor(ctx, b.old[i], b.tip()); merged && s.Settings.FirstParent {
			d.r.Message = fmt.Sprintf("The check already %s on %s, where the branch of %s leaves the mainline.", either(s, "fails", "passes"), base, other)
			d.hint("follow that branch: %s", again(s, "--no-first-parent"))
			return
		}
	}
	d.r.Message = fmt.Sprintf("The check already %s on %s, where %s and %s part. It was %s before that, and %s on the way to %[3]s.",
		either(s, "fails", "passes"), base, other, name(b.tip()), either(s, "broken", "fixed"), either(s, "fixed", "broken"))
	before, after := []string{"--bad", base}, []string{"--find-fix", base + ".." + other}
	if s.Settings.FindFix {
		before, after = append(after[:1:1], before...), after[1:]
	}
	d.hint("find what %s it: %s", either(s, "broke", "fixed"), rerun(s, before...))
	if i >= 0 {
		d.hint("find what %s it: %s", either(s, "fixed", "broke"), rerun(s, after...))
	}
}

func (d diagnosis) noChange(ctx context.Context) {
	if d.s.Settings.Metric != "" {
		d.r.Message = fmt.Sprintf("The metric does not change in this range by as much as its noise (%g standard deviation).", bisect.MinShift)
		return
	}
	d.r.Message = fmt.Sprintf("The check fails as often at one end as at the other. The search looked for a rise from never to %.0f%% of runs, or by %.0f points from any rate.",
		100*bisect.MinRate, 100*bisect.MinRateChange)
	if r := d.s.Standing.Rates; r != nil && r.Before.Failures == r.Before.Runs {
		d.brokenCheck(ctx)
	}
}

func (d diagnosis) ambiguous(ctx context.Context) {
	s, st := d.s, &d.s.Standing
	runs := 0
	for _, p := range s.Probes {
		if counts(s, p) {
			runs++
		}
	}
	suspects := text.Count(len(st.Suspects), "suspect")
	switch {
	case onlySkips(s):
		d.r.Message = "Every probe was skipped, so the check itself may be at fault."
		defer d.missingFiles(ctx)
	case isStatistical(s) && runs >= s.Settings.MaxRuns:
		d.r.Message = fmt.Sprintf("After %s, the limit, it is down to %s.", text.Count(runs, "run"), suspects)
		d.hint("allow more runs: %s", again(s, "--max-runs", fmt.Sprint(2*s.Settings.MaxRuns)))
	default:
		d.r.Message = fmt.Sprintf("Commits that could not be tested leave %s, and no proof.", suspects)
	}
	d.skips()
	d.leftovers(bisect.Skip)
	if st.Untried {
		d.hint("try the suspects that were not probed yet: %s", again(s))
	}
}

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

// leftovers offers --fresh if a commit only got that verdict among another's files.
func (d diagnosis) leftovers(verdict bisect.Verdict) {
	clean := map[string]bool{}
	for _, p := range d.s.Probes {
		if counts(d.s, p) && verdictOf(d.s, p) == string(verdict) {
			clean[p.Commit] = clean[p.Commit] || p.Clean
		}
	}
	if !d.s.Settings.Fresh && slices.Contains(slices.Collect(maps.Values(clean)), false) {
		d.hint("if the build output of one commit gets in the way of the next: %s", again(d.s, "--fresh"))
	}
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

// restOfChange offers a search for what a metric's culprit does not account for.
func (d diagnosis) restOfChange() {
	m, c := d.r.Metric, d.r.Culprit
	if m == nil {
		return
	}
	// Less than the interval's width could be noise.
	least := max(restShare*math.Abs(m.End-m.Start), m.High-m.Low)
	if math.Abs(m.Before-m.Start) > least && d.s.Standing.Base != "" {
		d.hint("the metric also changes before it: %s", rerun(d.s, text.Short(d.s.Standing.Base)+".."+text.Short(c.Parent)))
	}
	if math.Abs(m.End-m.After) > least && c.Commit != d.s.New.Commit {
		d.hint("the metric also changes after it: %s", rerun(d.s, text.Short(c.Commit)+".."+text.Short(d.s.New.Commit)))
	}
}
