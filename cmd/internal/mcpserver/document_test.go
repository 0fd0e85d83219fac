package mcpserver

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
)

func TestWhatIsNoCulpritIsCutToo(t *testing.T) {
	d := abridge(&result.Result{
		Causes:        []state.RootCause{{After: make([]string, 3000)}},
		OutputChanged: &result.OutputChanged{Subject: strings.Repeat("x", 3000)},
	}, maxProbes, maxListed)
	tests, subject := len(d.Causes[0].After), len(d.OutputChanged.Subject)
	if tests != maxListed || !slices.Equal(d.Cut, []string{"causes"}) || subject > maxSubjectBytes+len("…") {
		t.Errorf("%d tests and %d bytes of the subject are left, and %q are cut", tests, subject, d.Cut)
	}
}
