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

// failures remembers, for all slots, the installs that failed.
type failures struct {
	// byLayer holds the [toolchain.InstallError] of each layer that could not be made.
	byLayer sync.Map

	sync.Mutex
	// byProgram holds how each installer's last tries failed, since one succeeded.
	byProgram map[string][]*toolchain.InstallError
}

// add records how a program's try went. A failure of nil is a success.
func (f *failures) add(program string, failure *toolchain.InstallError) {
	f.Lock()
	defer f.Unlock()
	if failure == nil {
		delete(f.byProgram, program)
		return
	}
	f.byProgram[program] = append(f.byProgram[program], failure)
}

// noise matches what differs between two failures of one kind: times, ports, ids, addresses.
var noise = regexp.MustCompile(`0x[0-9a-f]+|[0-9]{3,}|\d+(\.\d+)?m?s\b|(\s|^)/\S+`)

// repeated returns the last failure if the program's last two tries failed in the same way. The
// cause is then hardly the commit, and each try may take minutes.
func (f *failures) repeated(program string) *toolchain.InstallError {
	f.Lock()
	defer f.Unlock()
	tries := f.byProgram[program]
	n := len(tries)
	if n < 2 || noise.ReplaceAllString(tries[n-1].Reason, "") != noise.ReplaceAllString(tries[n-2].Reason, "") {
		return nil
	}
	return &toolchain.InstallError{Command: tries[n-1].Command, Reason: tries[n-1].Reason + " (twice, so it was not tried again)"}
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
	if failure := p.plan.failures.repeated(program); failure != nil && !isMix {
		return failure
	}
	var output tail
	exit, err := p.site.Install(ctx, c, cmp.Or(p.plan.Check.BuildTimeout, installTimeout), &output)
	if err != nil {
		return err
	}
	if exit == (worktree.Exit{}) {
		p.plan.failures.add(program, nil)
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
