package node

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A scriptCall is a package manager's call of a script in package.json.
type scriptCall struct {
	// Manager is the program, and Script the name that it is asked for.
	Manager, Script string
	// Dir is the folder that the call names, or "".
	Dir string
	// Args are passed on to the script.
	Args []string
}

var runsScripts = shell.Wrapper{
	Program: shell.Named("npm", "pnpm", "yarn", "bun"), Valued: "--filter -F --workspace", Chdir: "--prefix -C --dir --cwd",
}

// parseScriptCall reads the words as a call such as `npm run lint -- src`. Only package.json
// tells whether there is such a script: `yarn jest` may as well run a program.
func parseScriptCall(words []string) (c scriptCall, ok bool) {
	c.Manager = shell.Name(words[0])
	w := runsScripts
	if c.Manager == "npm" {
		w.Valued += " -w"
	}
	at, dir := w.Start(words)
	if words[at] == "run" || words[at] == "run-script" {
		w.Verb = words[at]
		at, dir = w.Start(words)
	}
	c.Script, c.Dir = words[at], dir
	if c.Script == "t" && w.Verb == "" {
		c.Script = "test"
	}
	c.Args = slices.DeleteFunc(slices.Clone(words[at+1:]), func(arg string) bool { return arg == "--" })
	// `bun test` is its own runner, and npm knows few scripts without `run`.
	isOwn := c.Manager == "bun" && c.Script == "test" || c.Manager == "npm" && c.Script != "test" && c.Script != "start"
	return c, at > 0 && (w.Verb != "" || !isOwn)
}

// scriptsIn returns those in the text of a package.json.
func scriptsIn(packageJSON string) map[string]string {
	var m struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(packageJSON), &m) // The check will complain of a broken one.
	return m.Scripts
}

// scriptCalls returns the calls in the script that c runs, and in those before and after it.
func scriptCalls(root string, c shell.Call) (calls []shell.Call) {
	call, ok := parseScriptCall(c.Words)
	name, inside := files.NameIn(root, c.Resolve(root, call.Dir))
	if !ok || !inside {
		return nil
	}
	for _, dir := range files.FoldersAbove(path.Join(name, "package.json")) {
		manifest := text.OfFile(filepath.Join(root, dir, "package.json"))
		if manifest == "" {
			continue
		}
		scripts := scriptsIn(manifest)
		if scripts[call.Script] == "" {
			return nil
		}
		main := scripts[call.Script] + " " + text.Quote(call.Args...)
		for _, script := range []string{scripts["pre"+call.Script], main, scripts["post"+call.Script]} {
			calls = append(calls, shell.InScript(script, dir)...)
		}
		break
	}
	return calls
}
