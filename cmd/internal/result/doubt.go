package result

import (
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// An OutageError says that a check has stopped passing where it passed before.
type OutageError struct {
	// SetAside counts the runs since the last pass.
	SetAside int
	// Last is the end of the last one's output.
	Last Excerpt
}

func (e *OutageError) Error() string {
	message := fmt.Sprintf("what passed before now keeps failing, so something besides the code broke; "+
		"the last %s will not count", text.Count(e.SetAside, "run"))
	if len(e.Last.Lines) == 0 {
		return message
	}
	return fmt.Sprintf("%s\nthe last output, on %s:\n  %s", message, text.Short(e.Last.Commit), strings.Join(e.Last.Lines, "\n  "))
}

// Outage describes one that has just set aside the last runs of a session.
func Outage(repo *git.Repo, s *state.Session, setAside int) error {
	err := &OutageError{SetAside: setAside}
	if last, ok := ledger.Read(s).BestOutput(""); ok {
		err.Last = Excerpt{Commit: last.Commit, Lines: tail(repo, s, last)}
	}
	return advice.With(err, "repair what the check needs, such as a server, the network or disk space")
}
