package result

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/bisectlog"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// LogOf returns the session's verdicts as a log of git bisect. Those that git could not
// follow are left out: of merged probes, of a check that contradicts itself, and any that
// go against the others.
func LogOf(ctx context.Context, repo *git.Repo, s *state.Session) (*bisectlog.Log, error) {
	t := &s.Settings
	log := &bisectlog.Log{FindFix: t.FindFix, FirstParent: t.FirstParent, NoCheckout: t.NoCheckout}
	log.TermOld, log.TermNew = termsForGit(t)
	bounds := revgraph.Given(s)
	bounds.Assumed = bounds.Assumed && !t.HasCheck()
	if !bounds.Assumed {
		log.New = s.New.Commit
	}
	// Git gives up a replay whose start line leaves it with a merge base to test.
	for _, end := range s.Old {
		isBelow, err := repo.IsAncestor(ctx, end.Commit, s.New.Commit)
		switch {
		case err != nil:
			return nil, err
		case isBelow:
			log.Old = append(log.Old, end.Commit)
		default:
			log.Entries = append(log.Entries, bisectlog.Entry{Term: cmp.Or(log.TermOld, "good"), Rev: end.Commit, Subject: end.Name})
		}
	}

	direction := ledger.DirectionOf(s)
	terms := map[bisect.Verdict]string{
		direction.Old: cmp.Or(log.TermOld, "good"), direction.New: cmp.Or(log.TermNew, "bad"), bisect.Skip: "skip",
	}
	for _, r := range ledger.Read(s) {
		follows, err := gitFollows(ctx, repo, s, &bounds, r)
		if err != nil {
			return nil, err
		}
		if follows {
			log.Entries = append(log.Entries, bisectlog.Entry{Term: terms[r.Verdict], Rev: r.Commit, Subject: r.Facts.Subject})
		}
	}
	log.Entries = withoutLiftedSkips(log.Entries)
	if c := s.Standing.Culprit; c != nil {
		log.Culprit = bisectlog.Entry{Rev: c.Commit, Subject: c.Subject}
	}
	return log, nil
}

// termsForGit returns no terms for a plain search. To git, good is always old and bad new.
func termsForGit(t *state.Settings) (old, next string) {
	if !t.FindFix && t.TermOld == "" && t.TermNew == "" {
		return "", ""
	}
	if !t.FindFix {
		return cmp.Or(t.TermOld, "good"), cmp.Or(t.TermNew, "bad")
	}
	old = cmp.Or(t.TermOld, "broken")
	next = cmp.Or(t.TermNew, "fixed")
	if old == next || old == "bad" || next == "good" {
		return "broken", "fixed"
	}
	return old, next
}

// gitFollows reports whether a run belongs in the log, and moves the bounds by it if so.
func gitFollows(ctx context.Context, repo *git.Repo, s *state.Session, bounds *revgraph.Bounds, r ledger.Run) (bool, error) {
	isPlainRun := r.Role == ledger.Searching && r.Facts.Onto == "" && r.Facts.IsPlain() && len(s.Standing.Carried) == 0 && !ledger.IsStatistical(s)
	if r.Role != ledger.ByHand && !isPlainRun {
		return false, nil
	}
	if !r.Decided() {
		return true, nil
	}
	isNew := r.Verdict == ledger.DirectionOf(s).New
	// A branch that fails for reasons of its own would lead git astray.
	if c := s.Standing.Culprit; c != nil && isPlainRun {
		hasCulprit, err := repo.IsAncestor(ctx, c.Commit, r.Commit)
		if err != nil || hasCulprit != isNew {
			return false, err
		}
	}
	return bounds.Follow(ctx, repo, r.Commit, isNew)
}

// withoutLiftedSkips drops the skips of commits that also have a verdict, which git
// would let a skip outweigh.
func withoutLiftedSkips(entries []bisectlog.Entry) []bisectlog.Entry {
	judged := map[string]bool{}
	for _, entry := range entries {
		judged[entry.Rev] = judged[entry.Rev] || entry.Term != "skip"
	}
	return slices.DeleteFunc(entries, func(entry bisectlog.Entry) bool { return entry.Term == "skip" && judged[entry.Rev] })
}

// Remaining returns the arguments with which git log lists the commits that may still be
// the culprit.
func Remaining(ctx context.Context, repo *git.Repo, s *state.Session) ([]string, error) {
	if c := s.Standing.Culprit; c != nil {
		return []string{c.Commit + "^!"}, nil
	}
	// The log has the verdicts that git can follow.
	log, err := LogOf(ctx, repo, s)
	if err != nil {
		return nil, err
	}
	tip := s.New.Commit
	hidden := log.Old
	for _, entry := range log.Entries {
		switch entry.Term {
		case cmp.Or(log.TermNew, "bad"):
			tip = entry.Rev
		case cmp.Or(log.TermOld, "good"):
			hidden = append(hidden, entry.Rev)
		}
	}
	args := []string{tip}
	for _, commit := range hidden {
		args = append(args, "^"+commit)
	}
	if log.FirstParent {
		args = append(args, "--first-parent")
	}
	return args, nil
}
