package jvm

import (
	"path"
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/state"
)

// Tests is what is known of the tests of Java and its kin, and of what their tools print.
var Tests = toolchain.Tests{
	Runners: []*toolchain.Runner{&maven, &gradle},
	Caches: []toolchain.Cache{
		{Tool: "Gradle", Mark: ":test UP-TO-DATE", Option: "--rerun-tasks"},
		{Tool: "Gradle", Mark: ":test FROM-CACHE", Option: "--rerun-tasks"},
	},
	Output: toolchain.Output{
		BuildErrors:     []string{`COMPILATION ERROR|Compilation (failed|error)`},
		BuildErrorHints: []string{"ERROR", "ailed", "rror"},
		Extensions:      "java kt",
		Steps:           "javac",
	},
}

var methodName = regexp.MustCompile(`^[\pL\pN_]+`)

// methodOf drops the parameters from a test's name. It returns "" for a title, which
// selects nothing.
func methodOf(t state.Test) string {
	method := methodName.FindString(t.Name)
	if rest := t.Name[len(method):]; rest != "" && !strings.ContainsAny(rest[:1], "([{") {
		return ""
	}
	return method
}

// patterns names each test as its class, a separator and its method, or by its class alone. It
// returns nil if a class has a title in the place of its name.
func patterns(tests []state.Test, separator string) []string {
	for _, t := range tests {
		if !toolchain.ArePlain(strings.ReplaceAll(t.Suite, "$", "_")) {
			return nil
		}
	}
	return toolchain.Each(tests, func(t state.Test) string { return strings.TrimSuffix(t.Suite+separator+methodOf(t), separator) })
}

// sourceFolders returns where the usual layout has a test's class.
func sourceFolders(t state.Test) []string {
	folder := path.Dir(strings.ReplaceAll(t.Suite, ".", "/"))
	return []string{path.Join("src/test/java", folder), path.Join("src/test/kotlin", folder)}
}
