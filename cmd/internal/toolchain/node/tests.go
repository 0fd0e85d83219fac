package node

import (
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Tests is what is known of JavaScript's tests and of what its tools print.
var Tests = toolchain.Tests{
	Runners: []*toolchain.Runner{&jest, &vitest, &mocha, &nodeTest},
	Script:  packageScript,
	Caches: []toolchain.Cache{
		{Tool: "Turborepo", Mark: "cache hit, replaying", Defeat: always("TURBO_FORCE=true"), Option: "--force"},
		{Tool: "Nx", Mark: "Nx read the output from the cache", Defeat: always("NX_SKIP_NX_CACHE=true"), Option: "--skip-nx-cache"},
	},
	Output: toolchain.Output{
		BuildErrors: []string{
			`\b(Syntax|Reference)Error(:| \[)`, `\berror TS\d{4}\b`,
			`Cannot find (module|package)|Failed to (parse source|load url|resolve import)|Transform failed with`,
		},
		BuildErrorHints: []string{"rror", "ailed", "Cannot find"},
		Extensions:      `[cm]?[jt]sx?`,
		Noise: []string{
			"Node.js v", "node:", "throw ", "triggerUncaughtException(",
			"npm ERR!", "npm error", "npm warn", "npm WARN", "npm notice", "ELIFECYCLE",
		},
		IsRuntimeFrame: func(line string) bool { return strings.Contains(line, "node:") },
	},
}

func always(entry string) func(string, []string) string {
	return func(string, []string) string { return entry }
}

// packageScript implements [toolchain.Tests].Script for those in package.json.
func packageScript(args []string, files toolchain.Files) (string, func([]string) []string) {
	call, ok := parseScriptCall(args)
	if !ok {
		return "", nil
	}
	script := scriptsIn(files.Read(path.Join(call.Dir, "package.json")))[call.Script]
	return script, func(more []string) []string {
		args := slices.Clone(args)
		switch {
		case call.Manager == "npm" && !slices.Contains(args, "--"):
			args = append(args, "--")
		case call.Manager == "pnpm" && call.Script == "test" && !slices.Contains(args, "run"):
			// "pnpm test" takes the options for its own, where "pnpm run test" passes them on.
			args = slices.Insert(args, max(slices.Index(args, "test"), 1), "run")
		}
		return append(args, more...)
	}
}
