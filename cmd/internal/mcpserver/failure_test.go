package mcpserver

import (
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
)

func TestHintsNameOnlyWhatToolsTake(t *testing.T) {
	const id = "3f9c2a71"
	anew := advice.Command{Verb: "run", Args: []string{"--bad", "4be1c07"}, Check: []string{"make"}}
	for want, hint := range map[string]advice.Advice{
		"allow more: run_bisect with max_runs 2000":                      advice.Try("allow more", advice.Resume(id, advice.Set("max-runs", "2000"))),
		"turn: run_bisect with find_fix false":                           advice.Try("turn", advice.Resume(id, advice.Switch("no-find-fix"))),
		"go on with: explain_culprit":                                    advice.Try("go on with", advice.On(id, "explain")),
		`name one: mark_commit with the verdict "bad" and the ref <rev>`: advice.Try("name one", advice.On("", "bad").WithBlank("<rev>")),
		"probe here: git culprit run --session 3f9c2a71 --launcher ''":   advice.Try("probe here", advice.Resume(id, advice.Set("launcher", ""))),
		"search anew: git culprit run --bad 4be1c07 -- make":             advice.Try("search anew", anew),
		"a file is named git culprit stop":                               advice.Say("a file is named git culprit stop"),
	} {
		if got := inToolTerms([]advice.Advice{hint})[0]; got != want {
			t.Errorf("%q became %q, want %q", hint, got, want)
		}
	}
}
