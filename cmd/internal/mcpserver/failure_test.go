package mcpserver

import "testing"

func TestHintsNameOnlyWhatToolsTake(t *testing.T) {
	for hint, want := range map[string]string{
		"allow more: git culprit run --session 3f9c2a71 --max-runs 2000": "allow more: run_bisect with max_runs 2000",
		"go on with: git culprit explain --session 3f9c2a71":             "go on with: explain_culprit",
		"name one: git culprit bad <rev>":                                `name one: mark_commit with the verdict "bad" and the ref <rev>`,
		"probe here: git culprit run --session 3f9c2a71 --launcher ''":   "",
		"search anew: git culprit run --bad 4be1c07 -- make":             "",
	} {
		if got := inToolTerms([]string{hint})[0]; got != want && (want != "" || got != hint) {
			t.Errorf("%q became %q", hint, got)
		}
	}
}
