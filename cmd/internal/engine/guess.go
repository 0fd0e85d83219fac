package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/suspects"
	"github.com/git-culprit/git-culprit/state"
)

// guess ranks the commits once the failure has been seen. A guess only saves runs,
// so if it cannot be made, the search goes on without.
func (d *driver) guess(ctx context.Context) {
	s := d.session
	if !suspects.AwaitsGuess(s) {
		return
	}
	clues, ready := d.search.Clues(func() []*state.Session {
		readable, _, _ := d.engine.sessions()
		return readable
	})
	if !ready {
		return
	}
	guess, err := suspects.Guess(ctx, d.repo, d.search.Scope(), clues)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		d.observer.Noted(fmt.Sprintf("The commits could not be ranked, so all count alike: %v", err))
	}
	suspects.Keep(s, guess)
	d.search.Configure()
}

// noteGuess says, once, that a guess is steering the search.
func (d *driver) noteGuess() {
	if clues := d.search.Guess().From; len(clues) > 0 && d.session.Standing.Status == state.Open {
		d.note("Probing likely commits first, going by " + suspects.Grounds(clues) + ". --no-guess turns that off.")
	}
}

// resolveSuspects replaces the names given with --suspect by hashes, as branches move.
func (e *Engine) resolveSuspects(ctx context.Context, t *state.Settings) error {
	t.Suspects = slices.Clone(t.Suspects)
	for i, name := range t.Suspects {
		ends := strings.SplitN(name, "..", 2)
		for k, end := range ends {
			if len(ends) > 1 {
				end = cmp.Or(end, "HEAD")
			}
			hash, err := revgraph.Resolve(ctx, e.repo, end)
			if err != nil {
				return fmt.Errorf("--suspect: %w", err)
			}
			ends[k] = hash
		}
		t.Suspects[i] = strings.Join(ends, "..")
	}
	return nil
}
