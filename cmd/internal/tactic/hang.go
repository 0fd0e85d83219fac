package tactic

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// quickShare is the part of the time limit within which an older commit must end, for a timeout
// to be a hang.
const quickShare = 1.0 / 3

// hangDepths are how far back a check that times out is tried, if there is no good end.
var hangDepths = []int{16, 256}

// hang is for a failing end that timed out. Either the check is slower than the limit, or the
// hang is the bug. An older commit tells which, as it ends in good time only in the second case.
func hang(ctx context.Context, l *lab.Lab, c Case, next Solver) (Finding, error) {
	runs := RunsOfEnd(l, c)
	end, hasRun := runs.Last()
	if !hasRun || end.Cause != state.Timeout || runs.Any(ledger.Run.Decided) || c.settings().OnTimeout != "" {
		return next(ctx, c)
	}
	witness := end.Commit
	for _, older := range olderForHang(c) {
		run, err := l.Try(c.Commits.At(older), nil, bisect.Endpoint)
		if err != nil {
			return Finding{}, err
		}
		witness = older
		if !run.Decided() {
			continue
		}
		if run.Facts.Seconds > quickShare*end.Facts.Seconds {
			break
		}
		took := time.Duration(run.Facts.Seconds * float64(time.Second)).Round(10 * time.Millisecond)
		l.Note(fmt.Sprintf("The check ends in %v on %s, so the hang is the failure; --on-timeout skip turns that off.", took, text.Short(older)))
		c.Shown = &end
		c.Tests = nil
		return next(ctx, c)
	}
	return ruled(l, c, state.TooSlow, witness), nil
}

// olderForHang returns at most two commits on which the check may end.
func olderForHang(c Case) []string {
	if end := c.Commits.PassingEnd(); end != "" {
		return []string{end}
	}
	line := c.Commits.History().Graph.FirstParents(c.Commits.Options().New)
	var older []string
	for _, depth := range hangDepths {
		older = append(older, c.hash(line[min(depth, len(line)-1)]))
	}
	return slices.Compact(older)
}
