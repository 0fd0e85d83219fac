package result

import (
	"context"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// This file covers the searches whose probes did not test what the user did.

// probeOfWitness passes over a try without our build, as that build's error says more.
func (d description) probeOfWitness() (ledger.Run, bool) {
	wasBuilt := func(r ledger.Run) bool { return !r.Facts.Find(state.InputsEdit).NoBuild }
	return d.runs.Counting().On(d.session.Standing.Witness).Where(wasBuilt).Last()
}

func (d description) notReproduced(ctx context.Context) {
	reference, _ := d.runs.Reference()
	probe, hasRun := d.probeOfWitness()
	if reference.Facts == nil || !hasRun || ledger.Plain.Answer(reference.Facts).Verdict == bisect.Good {
		d.message("No probe of the bad end fails as your checkout does.")
		if ignored, _ := inputs.Ignored(ctx, d.repo, d.session); hasRun {
			d.offerToSend(failure.Missed(probe.Facts.Evidence, ignored))
		}
		return
	}
	end := d.nameWithHash(probe.Commit)
	buildFailed := probe.Facts.Cause == state.BuildFailed || probe.Facts.Cause == state.BuildTimeout
	switch {
	case buildFailed:
		d.message("The check fails in your checkout, but a probe of %s does not build%s", end, quoted(probe))
		d.try("say how you build", d.resume(advice.Fill("build", "<command>")))
	case ledger.Plain.Answer(probe.Facts).Verdict == bisect.Good:
		d.message("The check passes in a probe of %s, and fails in your checkout%s", end, quoted(reference))
		if read := reference.Facts.Use.Read; len(read) > 0 {
			d.say("there it read your untracked %s; if that is build output, it may be stale", text.List(read))
		} else {
			d.say("what you have built or installed there may be stale")
		}
	default:
		d.message("The check fails in your checkout%s\nA probe of %s fails in another way%s", quoted(reference), end, quoted(probe))
		d.try("to follow the probe's failure all the same", d.resume(advice.Switch("any-failure")))
	}
	if lacked := probe.Facts.Use.Lacked; len(lacked) > 0 && !buildFailed {
		d.try("the probe lacked "+text.List(lacked)+"; if a build makes that, name it",
			d.resume(advice.Fill("build", "<command>")))
	}
	d.say("the two outputs are in %s and %s",
		outputFile(d.repo, d.session, reference.Facts.Output), outputFile(d.repo, d.session, probe.Facts.Output))
}

func (d description) offerToSend(ignored string) {
	if ignored == "" {
		return
	}
	when := "if it is an input"
	d.message("The check passes in your checkout, but a probe misses your ignored %s.", ignored)
	if len(d.settings.Launchers) > 0 {
		when += ", and may leave this machine"
		d.message("The check misses %s on the worker. Git ignores that, so it goes to no other machine unasked.", ignored)
	}
	var copies []advice.Option
	for _, name := range append(slices.Clip(d.settings.Copy), ignored) { // A flag replaces the session's whole list.
		copies = append(copies, advice.Set("copy", config.SeenFrom(d.repo.Prefix, name)))
	}
	d.try(when, d.resume(copies...))
	d.try("if a build makes it, name that", d.resume(advice.Fill("build", "<command>")))
	d.try("if its lack is the bug", d.resume(advice.Switch("any-failure")))
}

// maxQuoted is how many lines of a run a message shows.
const maxQuoted = 3

// quoted ends a sentence with the telling lines of a run.
func quoted(run ledger.Run) string {
	e := run.Facts.Evidence
	if e == nil || len(e.Lines) == 0 {
		return "."
	}
	return ":\n    " + strings.Join(e.Lines[:min(len(e.Lines), maxQuoted)], "\n    ")
}

// typo points at a word of the command that a run has missed, and reports whether there is one.
func (d description) typo(run ledger.Run) bool {
	word := failure.Mistyped(run.Facts.Evidence, d.settings)
	if word != "" {
		d.say("the check says that there is no %q; look for a typo, or name a commit on which the command worked as the good end", word)
	}
	return word != ""
}

func isSpoiled(r ledger.Run) bool { return r.Facts.HasKind(state.SpoilEdit) }

func (d description) untested() {
	witness := d.nameWithHash(d.session.Standing.Witness)
	d.message("The check does not test the commit's code: on %s it fails just the same with the sources spoiled.", witness)
	run, hasRun := d.runs.As(ledger.Comparing).Where(isSpoiled).Last()
	if !hasRun {
		return
	}
	if read := run.Facts.Read; read != nil && len(read.Paths) == 0 {
		d.result.Message += " It read none of the commit's files."
	} else if read != nil {
		d.result.Message += " Of the commit's files it read only " + text.List(read.Paths) + "."
	}
	if d.typo(run) {
		return
	}
	if yours := run.Facts.Use.Read; len(yours) > 0 {
		d.try("it read your untracked "+text.List(yours)+"; if that is made from the sources, say how",
			d.resume(advice.Fill("build", "<command>")))
		return
	}
	d.say("it may run an installed copy, a program on your PATH, or a container or server that is already up; " +
		"have the check build or start that from its own folder")
}
