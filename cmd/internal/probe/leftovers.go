package probe

import (
	"context"
	"io"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/state"
)

// This file is for a build that asks for a file of another commit. Its records of what depends on
// what are then left over from that one, or from the user's build. It is run once more without them.

// builtIn lists the commits that a slot has had since it was last clean, with the user's, from which it may have started.
func builtIn(s *state.Session, slot int) []string {
	commits := []string{s.New.Commit}
	for _, p := range s.Probes {
		if p.Slot == slot && p.Clean {
			commits = commits[:1]
		}
		if p.Slot == slot && !slices.Contains(commits, p.Commit) {
			commits = append(commits, p.Commit)
		}
	}
	return commits
}

func (j *job) probe(ctx context.Context, r runner, out io.Writer) (failure.Result, error) {
	read, err := r.Probe(ctx, j.order.Code, out)
	anew := j.order.Code
	anew.Clean = true
	anew.Lacks = j.askedOfOthers(ctx, read.Evidence)
	if err != nil || len(anew.Lacks) == 0 {
		return read, err
	}
	read, err = r.Probe(ctx, anew, out)
	for _, name := range failure.Unfound(read.Evidence) {
		j.prober.needed.Store(name, true)
	}
	return read, err
}

// askedOfOthers returns the files that a build has missed, and that only those commits have.
func (j *job) askedOfOthers(ctx context.Context, e *state.Evidence) []string {
	return slices.DeleteFunc(failure.Unfound(e), func(name string) bool {
		has := func(commit string) bool {
			entry, _ := j.prober.repo.Entry(ctx, commit, name) // Without an answer, the run stands.
			return entry.IsFile()
		}
		_, isNeeded := j.prober.needed.Load(name)
		return isNeeded || has(j.Commit()) || !slices.ContainsFunc(j.earlier, has)
	})
}
