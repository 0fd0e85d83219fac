package result

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

const shownIgnored = 5

// brokenCheck covers what makes a check fail on every commit.
func (d description) brokenCheck(ctx context.Context) {
	d.skips()
	d.supplied(ctx)
	d.missingFiles(ctx)
}

// supplied names a script that the witness only had because it was supplied. If that is
// the program under test, old commits were judged by today's code.
func (d description) supplied(ctx context.Context) {
	witness := d.session.Standing.Witness
	if witness == "" {
		return
	}
	for _, name := range d.session.Carried.Supply {
		if file, err := d.repo.File(ctx, witness, name); err == nil && file == nil {
			d.say("%s lacks %s, so it ran with today's; if that is the code under test, name a good end that has it",
				text.Short(witness), name)
		}
	}
}

// missingFiles names what the checkout has and probes lack, first what the output or the
// command mentions.
func (d description) missingFiles(ctx context.Context) {
	t := d.settings
	ignored, _ := d.repo.Ignored(ctx) // Without it there is one hint fewer.
	ignored = slices.DeleteFunc(ignored, func(name string) bool { return inputs.Covers(t, path.Clean(name)) })
	if len(ignored) == 0 || !t.HasCheck() {
		return
	}
	said := d.result.Check
	if d.result.Excerpt != nil {
		said += strings.Join(d.result.Excerpt.Lines, "\n")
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
	flag, paths := "copy", t.Copy
	if strings.HasSuffix(ignored[0], "/") {
		flag = "link"
		paths = t.Link
	}
	var options []advice.Option
	for _, name := range append(slices.Clone(paths), ignored[0]) {
		options = append(options, advice.Set(flag, config.SeenFrom(d.repo.Prefix, name)))
	}
	d.try("probes lack what git ignores in your checkout: "+names+"; bring in what the check needs with --copy or --link",
		d.resume(options...))
}
