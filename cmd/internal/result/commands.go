package result

import (
	"cmp"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// rerun is the command for a new search between other ends, with the session's check and options
// and from its folder. local keeps the options that say where this user's probes run.
func (d description) rerun(local bool, next string, old ...string) advice.Command {
	s, t := d.session, *d.settings
	// A name such as HEAD may have moved.
	t.Patch = slices.Clone(t.Patch)
	for i, p := range s.Carried.Patches[:min(len(s.Carried.Patches), len(t.Patch))] {
		t.Patch[i] = cmp.Or(text.Short(p.Commit), t.Patch[i])
	}
	// A named check is spelled out, as the reader's configuration may lack it.
	options := config.Flags(&t, s.Subdir, func(o *config.Option) bool {
		return o.Name != "check" && o.Name != "exec" && (local || !o.Local)
	})
	command := advice.Command{Verb: "run", Good: old, Bad: next, Options: options, Check: t.Command}
	if t.Exec != "" {
		command.Options = append(command.Options, advice.Set("x", t.Exec))
	}
	if !t.HasCheck() {
		command.Verb = "start"
	}
	return command
}

// rerunHere is rerun for this user: from their folder, and on the session's machines.
func (d description) rerunHere(next string, old ...string) advice.Command {
	command := d.rerun(true, next, old...)
	if d.session.Subdir != d.repo.Prefix {
		command.Dir = config.SeenFrom(d.repo.Prefix, d.session.Subdir)
	}
	return command
}

// resume is the command that goes on with the session.
func (d description) resume(options ...advice.Option) advice.Command {
	return advice.Resume(d.session.ID, options...)
}

// rerunThere is rerun for a reader, to whom only the hashes of the ends mean the same.
func (d description) rerunThere(next string, old ...string) string {
	const enough = 12
	var hashes []string
	for _, commit := range old {
		hashes = append(hashes, commit[:enough])
	}
	return d.rerun(false, next[:enough], hashes...).String()
}

// direction holds the option, if any, that has a new search look for what the session does.
func (d description) direction() []advice.Option {
	return either(d.session, nil, []advice.Option{advice.Switch("find-fix")})
}
