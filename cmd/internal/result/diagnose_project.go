package result

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// diagnosedBytes is how much of an output's end is searched for clues.
const diagnosedBytes = 256 << 10

// diagnosis reads the output that the result shows. It is nil if there is nothing to go by.
func (d description) diagnosis(ctx context.Context) *project.Diagnosis {
	if !d.settings.HasCheck() {
		return nil
	}
	request, err := inputs.ProjectRequest(ctx, d.repo, d.session)
	if err != nil {
		return nil // The result stands without these hints.
	}
	var output []byte
	if run, ok := d.excerpted(); ok {
		if file, err := os.Open(outputFile(d.repo, d.session, run.Facts.Output)); err == nil {
			_, _ = file.Seek(-diagnosedBytes, io.SeekEnd) // A shorter file is read whole.
			output, _ = io.ReadAll(file)
			file.Close()
		}
	}
	return project.Diagnose(request, string(output))
}

// notItsCommit offers the cures for what kept probes from testing their commits.
func (d description) notItsCommit(ctx context.Context) {
	diagnosis := d.diagnosis(ctx)
	if diagnosis == nil {
		return
	}
	if diagnosis.WantsTerminal() {
		d.try("the check wants a terminal, which probes lack; test each commit by hand", d.byHand())
		return
	}
	for _, cure := range diagnosis.Cures(ctx) {
		d.offer(cure)
	}
}

// foundAmongYours warns of a culprit whose run shows the checkout's own code.
func (d description) foundAmongYours(ctx context.Context) {
	if diagnosis := d.diagnosis(ctx); diagnosis != nil {
		if cure := diagnosis.ReadsCheckout(ctx); cure != nil {
			d.offer(*cure)
		}
	}
}

func (d description) byHand() advice.Command {
	args := append(either(d.session, nil, []string{"--find-fix"}), text.Short(d.session.New.Commit))
	for _, end := range d.session.Old {
		args = append(args, text.Short(end.Commit))
	}
	return advice.On("", "start", args...)
}

func (d description) offer(cure project.Cure) {
	var options []advice.Option
	if cure.SamePath {
		options = append(options, advice.Switch("same-path"))
	}
	if cure.Auto && d.settings.NoSetup {
		options = append(options, advice.Switch("no-setup=false"))
	}
	if cure.Build != "" {
		options = append(options, advice.Set("build", cure.Build))
	}
	// A flag replaces the session's whole list.
	extend := func(flag string, have, more []string) {
		if len(more) == 0 {
			return
		}
		for _, name := range slices.Concat(have, more) {
			options = append(options, advice.Set(flag, config.SeenFrom(d.repo.Prefix, name)))
		}
	}
	extend("copy", d.settings.Copy, cure.Copy)
	extend("link", d.settings.Link, cure.Link)
	switch {
	case len(options) == 0:
		d.say("%s", cure.Text)
	default:
		d.try(cure.Text, d.resume(options...))
	}
}

// borrowed says that commits ran with dependencies other than their own, and warns if
// the answer rests on one of them.
func (d description) borrowed() {
	st := &d.session.Standing
	decisive := []string{st.Witness}
	if c := st.Culprit; c != nil {
		decisive = []string{c.Commit, c.Parent}
	}
	var shown *ledger.Run
	for _, r := range d.runs.Counting() {
		isBetter := shown == nil || !slices.Contains(decisive, shown.Commit) && slices.Contains(decisive, r.Commit)
		if r.Facts.Borrowed != "" && isBetter {
			shown = &r
		}
	}
	if shown == nil {
		return
	}
	seen := text.Short(shown.Commit) + " has another lockfile, but ran with your dependencies, not its own: " +
		text.Line(shown.Facts.Borrowed)
	d.result.Notes = append(slices.Clip(d.result.Notes), seen)
	if slices.Contains(decisive, shown.Commit) {
		d.try(seen+"; a change of dependencies may be the real cause, so install them your way",
			d.resume(advice.Switch("setup")).WithBlank("<command>"))
	} else if st.Culprit != nil && st.Culprit.TestFailsSince == "" {
		d.say("%s; the result does not rest on that commit", seen)
	} else {
		d.say("%s", seen)
	}
}
