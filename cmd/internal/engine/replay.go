package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/bisectlog"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
)

// Replay starts a session from a log. If any line of it is wrong, none is made.
func (e *Engine) Replay(ctx context.Context, req Request, log *bisectlog.Log) (*result.Result, error) {
	options := map[string][]string{
		"good": log.Old, "bad": strings.Fields(log.New), "path": log.Paths,
		"term-old": strings.Fields(log.TermOld), "term-new": strings.Fields(log.TermNew),
	}
	if log.FindFix {
		options["find-fix"] = []string{"true"}
	}
	if log.FirstParent {
		options["first-parent"] = []string{"true"}
	}
	if log.NoCheckout {
		options["checkout"] = []string{"false"}
	}
	top := e.Place()
	top.Prefix = ""
	for _, o := range config.Options {
		if _, given := req.Flags.Get(o.Name); len(options[o.Name]) > 0 && !given {
			a, err := config.Assign(o, options[o.Name], top, "the log's "+o.Name)
			if err != nil {
				return nil, err
			}
			req.Flags = append(req.Flags, a)
		}
	}
	var revs []string
	for _, entry := range log.Entries {
		revs = append(revs, entry.Rev)
	}
	names, err := revgraph.LookUp(ctx, e.repo, revs)
	if err != nil {
		return nil, err
	}
	return e.start(ctx, req, func(s *state.Session) error {
		for _, entry := range log.Entries {
			term := entry.Term
			if _, err := ledger.VerdictFor(s, term); errors.Is(err, ledger.ErrUnknownTerm) {
				term = strings.ToLower(term)
			}
			if err := e.mark(ctx, s, names, term, []string{entry.Rev}); err != nil {
				return fmt.Errorf("line %d: %w", entry.Line, err)
			}
		}
		return nil
	})
}
