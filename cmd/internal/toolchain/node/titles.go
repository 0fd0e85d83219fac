package node

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
)

// quoteJS quotes a title for a JavaScript pattern. It leaves no space or sign of it,
// so the pattern also survives the shell that npm runs scripts with.
func quoteJS(title string) string {
	var quoted strings.Builder
	for _, r := range title {
		if r >= 0x80 || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			quoted.WriteRune(r)
		} else {
			fmt.Fprintf(&quoted, `\x%02x`, r)
		}
	}
	return quoted.String()
}

// titlesPattern matches the tests by their full titles, which runners join with spaces.
func titlesPattern(tests []state.Test) string {
	return `^\s*(` + strings.Join(toolchain.Each(tests, func(t state.Test) string {
		return strings.ReplaceAll(quoteJS(t.Name), quoteJS(" > "), `(\s\x3e)?\s`)
	}), "|") + ")$"
}

// byTitles is how jest and vitest select tests.
func byTitles(program, list string) *toolchain.Select {
	return &toolchain.Select{
		Find: toolchain.Called(program),
		List: list,
		Args: func(args []string, tests []state.Test) []string {
			return slices.Concat(args, []string{"--testNamePattern=" + titlesPattern(tests)}, toolchain.FilesOf(tests))
		},
		Filters: "-t --testNamePattern",
		Lacks:   toolchain.LacksFile,
	}
}
