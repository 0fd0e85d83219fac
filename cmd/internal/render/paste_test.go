package render

import (
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
)

func TestCommandToPasteIsNeverBroken(t *testing.T) {
	const words = "if the old build output gets in the way"
	command := advice.Resume("12345678", advice.Set("build", "make -j4 all"))
	hints := []advice.Advice{advice.Try(words, command)}
	narrow := Style{Width: 30}
	var noted strings.Builder
	NewProgress(&noted, narrow, false, false).Noted(words + ": " + command.String())

	for _, out := range []string{narrow.Hints(hints), noted.String()} {
		if !strings.HasSuffix(out, ":\n      "+command.String()+"\n") {
			t.Errorf("a terminal gets:\n%s", out)
		}
	}
	if out := (Style{}).Hints(hints); out != "hint: "+words+": "+command.String()+"\n" {
		t.Errorf("a pipe gets:\n%s", out)
	}
}
