package probe

import (
	"fmt"
	"math"
	"slices"

	"github.com/git-culprit/git-culprit/state"
)

// limitOutput keeps the session's output within its limit. It is called after each
// recorded probe, with the bytes that this one has added.
func (p *Prober) limitOutput(added int64) error {
	if p.outputBytes == 0 {
		// Earlier commands may have left some. With no limit, this only counts.
		p.outputBytes, _ = p.store.TrimOutput(p.session.ID, outputsByWorth(p.session), math.MaxInt64)
	} else {
		p.outputBytes += added
	}
	if p.outputBytes <= state.MaxSessionOutput {
		return nil
	}
	note := fmt.Sprintf("The output has passed %d MiB, so only its start and end are kept for earlier probes.",
		state.MaxSessionOutput>>20)
	if !slices.Contains(p.session.Notes, note) {
		p.session.Notes = append(p.session.Notes, note)
		p.observer.Noted(note)
	}
	// Going well below the limit spares the next probes this work.
	var err error
	p.outputBytes, err = p.store.TrimOutput(p.session.ID, outputsByWorth(p.session), state.MaxSessionOutput*3/4)
	return err
}

// outputsByWorth lists the output files, first those that are least likely to be read:
// passes before failures, and older before newer. The proof is among the last.
func outputsByWorth(s *state.Session) []string {
	var passes, failures []string
	for _, facts := range s.Probes {
		switch {
		case facts.Output == "":
		case facts.ExitCode != nil && *facts.ExitCode == 0:
			passes = append(passes, facts.Output)
		default:
			failures = append(failures, facts.Output)
		}
	}
	return append(passes, failures...)
}
