package git

import (
	"context"
	"fmt"
	"strings"
)

// ResolveAll is [Repo.Resolve] for many revisions in one call of git. A revision that is
// missing from the result may still be one that Resolve knows.
func (r *Repo) ResolveAll(ctx context.Context, revs []string) (map[string]string, error) {
	var plain, queries []string
	for _, rev := range revs {
		// A suffix would become part of ":/fix typo", and git gives up over a bad "@{...}".
		if !strings.ContainsAny(rev, ":{\x00\r\n") {
			plain = append(plain, rev)
			queries = append(queries, rev+"^{commit}")
		}
	}
	hashes := map[string]string{}
	if len(plain) == 0 {
		return hashes, nil
	}
	answers, err := r.git.reading(lines(queries)).split(ctx, "\n", "cat-file", "--buffer", "--batch-check=%(objectname)")
	if err != nil {
		return nil, err
	}
	if len(answers) != len(plain) {
		return nil, fmt.Errorf("resolve revisions: %d answers from git to %d questions", len(answers), len(plain))
	}
	for i, answer := range answers {
		// Any other answer is the question, and "missing" or "ambiguous".
		if !strings.Contains(answer, " ") {
			hashes[plain[i]] = answer
		}
	}
	return hashes, nil
}
