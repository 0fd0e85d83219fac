package project

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

var (
	// plainTool matches programs that run no code of the project.
	plainTool = regexp.MustCompile(`^(:|\[|awk|cat|cd|cmp|cp|cut|date|diff|echo|exit|export|false|git|[ef]?grep|head|` +
		`jq|ls|mkdir|mv|printf|rm|sed|set|sleep|sort|tail|tee|test|touch|tr|true|uniq|wc)$`)
	shell     = regexp.MustCompile(`^(\.|source|(ba|da|z|k)?sh)$`)
	inlineArg = regexp.MustCompile(`^-[a-zA-Z]*c[a-zA-Z]*$`)
	// preamble matches what may stand before a program: wrappers, their options, variables.
	preamble = regexp.MustCompile(`^(env|exec|nice|nohup|stdbuf|time|timeout|xvfb-run|-.*|\w+=.*|[\d.]+[smh]?)$`)
	makeTool = regexp.MustCompile(`^g?make$`)
	// makeLine matches a line of a recipe, or the value of a variable.
	makeLine     = regexp.MustCompile(`(?m)^(?:\t[@+-]*|\w+ *[:?]?= *)(.*)$`)
	makeVariable = regexp.MustCompile(`\$\([^)]*\)`)
	homeVariable = regexp.MustCompile(`^(~|"?\$HOME"?|"?\$\{HOME\}"?)/`)
)

// maxScripts bounds how many files are read for the calls in them.
const maxScripts = 20

// A call is one simple command. A word that depends on a variable is empty.
type call struct {
	// words begin with the program, and before holds the variables set for it.
	words, before []string
	// dir is where it runs: absolute, or else from the top of the checkout.
	dir string
	// inMakefile says that it runs only if its target is made.
	inMakefile bool
}

// name is the program without its folder.
func (c call) name() string {
	return strings.TrimSuffix(path.Base(filepath.ToSlash(c.words[0])), ".exe")
}

// line is the call as one text, for matching.
func (c call) line() string { return strings.Join(append([]string{c.name()}, c.words[1:]...), " ") }

// resolve returns the absolute path that a word of the call stands for.
func (c call) resolve(root, word string) string {
	for _, above := range []string{c.dir, root} {
		if !filepath.IsAbs(word) {
			word = filepath.Join(above, word)
		}
	}
	return filepath.Clean(word)
}

// paths returns all that the call's words would name if they were paths.
func (c call) paths(root string) (paths []string) {
	for _, word := range slices.Concat(c.before, c.words) {
		if _, value, ok := strings.Cut(word, "="); ok {
			word = value
		}
		if len(word) > 2 && (strings.HasPrefix(word, "-C") || strings.HasPrefix(word, "-B")) {
			word = word[2:]
		}
		if word != "" && word[0] != '-' {
			paths = append(paths, c.resolve(root, word))
		}
	}
	return paths
}

// absolutePaths returns the full paths among the call's words.
func (c call) absolutePaths() []string {
	c.dir = ""
	c.before = nil
	return slices.DeleteFunc(c.paths(""), func(name string) bool { return !filepath.IsAbs(name) })
}

// wordCalls returns the call that the words make, or those of the script in them.
func wordCalls(words []string, dir string) []call {
	start := slices.IndexFunc(words, func(word string) bool { return !preamble.MatchString(word) })
	if start < 0 {
		return nil
	}
	c := call{words: words[start:], before: words[:start], dir: dir}
	if i := inlineScript(words); i > 0 {
		return scriptCalls(words[i], dir)
	}
	return []call{c}
}

// inlineScript returns the index of the script in a command like `sh -c <script>`, or 0.
func inlineScript(words []string) int {
	start := slices.IndexFunc(words, func(word string) bool { return !preamble.MatchString(word) })
	if start < 0 || !shell.MatchString(call{words: words[start:]}.name()) {
		return 0
	}
	for i := start + 1; i+1 < len(words) && strings.HasPrefix(words[i], "-"); i++ {
		if inlineArg.MatchString(words[i]) {
			return i + 1
		}
	}
	return 0
}

// scriptCalls returns the calls of a shell script. One that does not parse counts as a
// call of an unknown program.
func scriptCalls(script, dir string) (calls []call) {
	err := text.WalkScript(script, dir, func(node syntax.Node, dir string) string {
		expr, ok := node.(*syntax.CallExpr)
		if !ok {
			return dir
		}
		words := plainWords(script, expr)
		calls = append(calls, wordCalls(words, dir)...)
		if len(words) == 2 && words[0] == "cd" {
			return call{dir: dir}.resolve("", words[1])
		}
		return dir
	})
	if err != nil {
		return []call{{words: []string{""}, dir: dir}}
	}
	return calls
}

// plainWords returns the words of a call, after the variables that are set for it.
func plainWords(script string, n *syntax.CallExpr) (words []string) {
	for _, a := range n.Assigns {
		if a.Name != nil && a.Value != nil {
			words = append(words, a.Name.Value+"="+plainWord(script, a.Value))
		}
	}
	if len(n.Args) == 0 {
		return append(words, ":")
	}
	for _, arg := range n.Args {
		words = append(words, plainWord(script, arg))
	}
	return words
}

// plainWord returns a word's text, with the home folder filled in. It is "" if the word
// depends on any other variable.
func plainWord(script string, w *syntax.Word) string {
	source := script[w.Pos().Offset():w.End().Offset()]
	if prefix := homeVariable.FindString(source); prefix != "" {
		home, err := os.UserHomeDir()
		rest := strings.ReplaceAll(source[len(prefix):], `"`, "")
		if err == nil && !strings.ContainsAny(rest, "$`'\\") {
			return filepath.Join(home, rest)
		}
	}
	plain, _ := text.Unquote(w)
	return plain
}

// callsInFiles returns the calls in the shell scripts and Makefiles that calls run.
func callsInFiles(root string, calls []call) (found []call) {
	var seen []string
	for queue := slices.Clone(calls); len(queue) > 0 && len(seen) < maxScripts; queue = queue[1:] {
		c := queue[0]
		file := c.file(root)
		if file == "" || slices.Contains(seen, file) {
			continue
		}
		seen = append(seen, file)
		inner := c.callsIn(file)
		found = append(found, inner...)
		queue = append(queue, inner...)
	}
	return found
}

// file returns the script or Makefile that a call may run, or "".
func (c call) file(root string) string {
	switch {
	case makeTool.MatchString(c.name()):
		if i := slices.Index(c.words, "-C"); i > 0 && i+1 < len(c.words) {
			return c.resolve(root, filepath.Join(c.words[i+1], "Makefile"))
		}
		return c.resolve(root, "Makefile")
	case shell.MatchString(c.name()):
		if i := slices.IndexFunc(c.words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }); i >= 0 {
			return c.resolve(root, c.words[1+i])
		}
	case strings.Contains(c.words[0], "/"):
		return c.resolve(root, c.words[0])
	}
	return ""
}

func (c call) callsIn(file string) (calls []call) {
	content := text.Unix(readText(file))
	if makeTool.MatchString(c.name()) {
		for _, line := range makeLine.FindAllStringSubmatch(content, -1) {
			script := strings.TrimSuffix(makeVariable.ReplaceAllString(line[1], "$$v"), `\`)
			calls = append(calls, scriptCalls(script, filepath.Dir(file))...)
		}
		for i := range calls {
			calls[i].inMakefile = true
		}
		return calls
	}
	firstLine, _, _ := strings.Cut(content, "\n")
	if strings.HasPrefix(firstLine, "#!") && !strings.Contains(firstLine, "sh") {
		return wordCalls(strings.Fields(strings.Replace(firstLine[2:], "/usr/bin/env", "", 1)), c.dir)
	}
	if path.Base(file) == "activate" {
		return nil
	}
	return scriptCalls(content, c.dir)
}
