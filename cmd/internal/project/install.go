package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
)

// installTimeout limits an install that the user did not ask for, if builds have no limit.
const installTimeout = 15 * time.Minute

// shownWords is how much of an install's command a message has, as it may list every package.
const shownWords = 7

// failures remembers, for all slots, the [toolchain.InstallError] of installs that failed.
type failures struct {
	// byLayer holds that of each layer that could not be made.
	byLayer sync.Map
	// last holds that of each program since it has succeeded, and repeated that of each which is given up.
	last, repeated sync.Map
}

// noise matches what differs between two failures of one kind: times, ports, ids, addresses.
var noise = regexp.MustCompile(`0x[0-9a-f]+|[0-9]{3,}|\d+(\.\d+)?m?s\b|(\s|^)/\S+`)

// add gives a program up if its last two tries failed in the same way. The cause is then hardly
// the commit, and each try may take minutes.
func (f *failures) add(program string, failure *toolchain.InstallError) {
	last, hasFailed := f.last.Swap(program, failure)
	if hasFailed && noise.ReplaceAllString(last.(*toolchain.InstallError).Reason, "") == noise.ReplaceAllString(failure.Reason, "") {
		f.repeated.Store(program, &toolchain.InstallError{Command: failure.Command, Reason: failure.Reason + " (twice, so it was not tried again)"})
	}
}

func (p *probe) Install(ctx context.Context, c worktree.Command) error {
	if p.plan.options.Limits.NoCommands {
		return &toolchain.InstallError{Reason: "installs are not allowed here"}
	}
	// Its first argument tells a package manager's install from its other work.
	words := append([]string{shell.Name(c.Args[0])}, c.Args[1:]...)
	program := strings.Join(words[:min(len(words), 2)], " ")
	// Two mixes of versions that fail alike say nothing of a third.
	isMix := len(p.site.Pins) > 0
	if failure, isGivenUp := p.plan.failures.repeated.Load(program); isGivenUp && !isMix {
		return failure.(error)
	}
	var output tail
	exit, err := p.site.Install(ctx, c, cmp.Or(p.plan.Check.BuildTimeout, installTimeout), &output)
	if err != nil {
		return err
	}
	if exit == (worktree.Exit{}) {
		p.plan.failures.last.Delete(program)
		p.plan.failures.repeated.Delete(program)
		return nil
	}
	failure := &toolchain.InstallError{Command: text.Quote(words[:min(len(words), shownWords)]...), Reason: toolchain.Complaint(string(output.kept)), Output: string(output.kept)}
	if exit.TimedOut {
		failure.Reason = "it timed out"
	}
	if !isMix {
		p.plan.failures.add(program, failure)
	}
	return failure
}

func (p *probe) Configure(ctx context.Context, c worktree.Command) (succeeded bool, err error) {
	exit, err := p.site.Install(ctx, c, p.plan.Check.BuildTimeout, p.site.Output)
	if err == nil && exit != (worktree.Exit{}) {
		p.provision.Failed = &exit
	}
	return err == nil && p.provision.Failed == nil, err
}

// A tail keeps the end of an output.
type tail struct{ kept []byte }

const tailSize = 16 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-tailSize):]
	return len(p), nil
}

func (p *probe) Pins(toolchain, dir string) []worktree.Version {
	pins := slices.DeleteFunc(slices.Clone(p.site.Pins), func(pin worktree.Version) bool { return pin.Toolchain != toolchain || pin.Dir != dir })
	p.hasPins = p.hasPins || len(pins) > 0
	return pins
}

// provideParts has each part do its work. Pins that cannot be installed fail the probe's set-up.
func (p *probe) provideParts(ctx context.Context) (err error) {
	for _, part := range p.plan.Parts {
		if err = part.Provide(ctx, p); err != nil || p.provision.Failed != nil {
			break
		}
	}
	if err == nil && p.provision.Failed == nil && len(p.site.Pins) > 0 && !p.hasPins {
		err = &toolchain.InstallError{Reason: "the check does its own installing"}
	}
	if failure, failed := errors.AsType[*toolchain.InstallError](err); failed {
		p.provision.Failed = &worktree.Exit{Code: 1}
		_, err = fmt.Fprintf(p.site.Output, "%s%v\n", failure.Output, failure)
	}
	return err
}
