package render

import (
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// Ranking writes each suspect with its share of the weight, and its reasons below it.
func (s Style) Ranking(r *result.Ranking) string {
	var rows [][]string
	for _, suspect := range r.Suspects {
		share := fmt.Sprintf("%5.1f%%", 100*suspect.Weight)
		rows = append(rows, []string{share, text.Short(suspect.Commit), suspect.Subject})
		for _, reason := range suspect.Reasons {
			rows = append(rows, []string{"", "", "  " + reason})
		}
	}
	return RankingGist(r) + "\n" + s.Table(rows)
}

// RankingGist says what a ranking holds.
func RankingGist(r *result.Ranking) string {
	commits := text.Count(r.Candidates, "commit")
	sentences := []string{"No suspects among " + commits + ": all count alike."}
	switch {
	case r.Total > len(r.Suspects):
		sentences[0] = fmt.Sprintf("The first %d of %s among %s, as ranked before the search.",
			len(r.Suspects), text.Count(r.Total, "suspect"), commits)
	case r.Total > 0:
		sentences[0] = fmt.Sprintf("%s among %s, as ranked before the search.", text.Count(r.Total, "suspect"), commits)
	}
	if r.Pending {
		sentences = append(sentences, "The run on the bad end may point at more.")
	}
	return strings.Join(sentences, " ")
}
