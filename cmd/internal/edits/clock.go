package edits

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// Clock says whether the check's clock may be set back: it returns [state.ClockUntried] if that is
// not allowed or the check runs on other machines, [state.ClockNeedsTool], or else "".
func (o *Outside) Clock(ctx context.Context) state.ClockTrial {
	switch {
	case slices.ContainsFunc(o.session.Probes, func(p state.Probe) bool { return p.HasKind(state.ClockEdit) }):
	case o.limits.NoCommands || len(o.session.Settings.Launchers) > 0:
		return state.ClockUntried
	case len(o.preload(ctx)) == 0:
		return state.ClockNeedsTool
	}
	return ""
}

// OnDay returns the edit that sets the check's clock to a day.
func OnDay(day time.Time) state.Edit {
	id := day.Local().Format(time.DateOnly)
	return state.Edit{Kind: state.ClockEdit, ID: id, Label: "with the clock at " + id}
}

// preload returns the variables by which faketime loads its library, or none if it is not installed.
// With those the check needs no wrapper, which would hide the signal that ends it.
func (m *Maker) preload(ctx context.Context) []string {
	env, _ := m.preloads.get("", func() ([]string, error) {
		out, _ := exec.CommandContext(ctx, "faketime", "-f", "+0", "env").Output() // Without it, there is no output.
		return slices.DeleteFunc(strings.Split(string(out), "\n"), func(entry string) bool {
			return !strings.HasPrefix(entry, "LD_PRELOAD=") && !strings.HasPrefix(entry, "DYLD_")
		}), ctx.Err()
	})
	return env
}

func (m *Maker) applyClock(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	noon, err := time.ParseInLocation(time.DateTime, e.ID+" 12:00:00", time.Local)
	if err != nil {
		return err
	}
	if len(m.preload(ctx)) == 0 {
		return errors.New("faketime does not work")
	}
	// An offset keeps the clock running from one process of the check to the next.
	offset := fmt.Sprintf("FAKETIME=%+d", int64(time.Until(noon).Seconds()))
	code.Env = slices.Concat(code.Env, m.preload(ctx), []string{offset, "FAKETIME_DONT_FAKE_MONOTONIC=1"})
	return nil
}
