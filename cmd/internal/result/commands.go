package result

import (
	"cmp"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// rerun is the command for a new search with the session's check and options, from its
// folder. The caller gives the ends, and with them the direction. local keeps the options
// that say where this user's probes run.
func rerun(s *state.Session, local bool, ends ...string) advice.Command {
	t := ledger.InForce(s)
	// A name such as HEAD may have moved.
	t.Patch = slices.Clone(t.Patch)
	for i, p := range s.Carried.Patches[:min(len(s.Carried.Patches), len(t.Patch))] {
		t.Patch[i] = cmp.Or(text.Short(p.Commit), t.Patch[i])
	}
	// A named check is spelled out, as the reader's configuration may lack it.
	options := config.Flags(t, s.Subdir, func(o *config.Option) bool {
		return o.Name != "check" && o.Name != "exec" && o.Name != "find-fix" && (local || !o.Local)
	})
	command := advice.Command{Verb: "run", Args: ends, Options: options, Check: t.Command}
	if t.Exec != "" {
		command.Options = append(command.Options, advice.Set("x", t.Exec))
	}
	if !t.HasCheck() {
		command.Verb = "start"
	}
	return command
}

// rerunHere is rerun for this user: from their folder, and on the session's machines.
func (d description) rerunHere(ends ...string) advice.Command {
	command := rerun(d.session, true, ends...)
	if d.session.Subdir != d.repo.Prefix {
		command.Dir = config.SeenFrom(d.repo.Prefix, d.session.Subdir)
	}
	return command
}

// resume is the command that goes on with the session.
func (d description) resume(options ...advice.Option) advice.Command {
	return advice.Resume(d.session.ID, options...)
}

// endsByHash names ends so that they mean the same to a reader.
func endsByHash(s *state.Session, old []string, next string) []string {
	const enough = 12
	args := either(s, nil, []string{"--find-fix"})
	if len(old) == 1 {
		return append(args, old[0][:enough]+".."+next[:enough])
	}
	for _, commit := range old {
		args = append(args, "--good", commit[:enough])
	}
	return append(args, "--bad", next[:enough])
}
