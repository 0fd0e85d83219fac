// Package completions holds the shell completion scripts of git-culprit.
//
// The scripts know no commands or options. They run
//
//	git-culprit __complete <word>...
//
// with the unquoted words after "git culprit", the last being the possibly empty
// one under the cursor. It prints a line for each replacement of that word: the
// value and, after a tab, perhaps a description. A last line ":files" asks for file
// names too. Values are names that users chose, so a script quotes them and never
// expands them.
package completions

import (
	"embed"
	"maps"
	"slices"
	"strings"
)

//go:embed git-culprit.bash git-culprit.fish _git-culprit _git_culprit
var scripts embed.FS

var files = map[string]string{
	"bash":    "git-culprit.bash",
	"fish":    "git-culprit.fish",
	"zsh":     "_git-culprit",
	"zsh-git": "_git_culprit",
}

// Shells lists, sorted, the names that [Script] knows. "zsh-git" is needed besides
// "zsh" by those who use git's git-completion.zsh instead of zsh's own completion
// for git.
func Shells() []string {
	return slices.Sorted(maps.Keys(files))
}

// Script returns the script for a shell, whose letter case does not matter. It can
// be sourced, or saved where the shell looks for completions.
func Script(shell string) (string, bool) {
	text, err := scripts.ReadFile(files[strings.ToLower(shell)])
	return string(text), err == nil
}
