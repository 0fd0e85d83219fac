package engine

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

// A word is one that a command has as plain text, with nothing to expand.
type word struct {
	text string
	// runs says that it names a program, or the script of an interpreter.
	runs bool
	// dir is where the script has gone with cd by then, from where it began.
	dir string
	// start and end are its place in a script.
	start, end uint
}

var (
	interpreter = regexp.MustCompile(`^(\.|source|(ba|da|z|k)?sh|fish|python[\d.]*|perl|ruby|node|php|lua|Rscript|pwsh)$`)
	wrapper     = regexp.MustCompile(`^(env|exec|nice|time|timeout|xvfb-run|-.*|\w+=.*|[\d.]+[smh]?)$`)
)

func markRuns(words []word) []word {
	for i := range words {
		if !wrapper.MatchString(words[i].text) {
			if words[i].runs = true; !interpreter.MatchString(path.Base(words[i].text)) {
				break
			}
		}
	}
	return words
}

func commandWords(command []string) []word {
	var words []word
	for _, arg := range command {
		words = append(words, word{text: arg})
	}
	words = markRuns(words)
	if i := slices.Index(command, "-c"); i > 0 && i+1 < len(command) && strings.HasSuffix(command[0], "sh") {
		words = append(words, scriptWords(command[i+1])...)
	}
	return words
}

// scriptWords returns the words of a shell script's commands, and the files that
// they read by redirection. A script that does not parse has none.
func scriptWords(script string) []word {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var words []word
	dir := ""
	inDir := func(w *syntax.Word) word {
		plain := plainWord(w)
		plain.dir = dir
		return plain
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			var call []word
			for _, arg := range n.Args {
				call = append(call, inDir(arg))
			}
			if len(call) == 2 && call[0].text == "cd" && !path.IsAbs(call[1].text) {
				dir = path.Join(dir, call[1].text)
			}
			words = append(words, markRuns(call)...)
		case *syntax.Redirect:
			if n.Op == syntax.RdrIn {
				words = append(words, inDir(n.Word))
			}
		}
		return true
	})
	return words
}

// plainWord gives a word with anything to expand an empty text.
func plainWord(w *syntax.Word) word {
	plain, _ := text.Unquote(w)
	return word{text: plain, start: w.Pos().Offset(), end: w.End().Offset()}
}

// outerPaths makes absolute the relative paths that lead out of the checkout, such
// as ../test.sh. From a probe worktree they would lead somewhere else.
type outerPaths struct{ root, subdir string }

func (o outerPaths) absolute(name string) (string, bool) {
	if o.root == "" || !strings.HasPrefix(name, "../") || filepath.IsLocal(path.Join(o.subdir, name)) {
		return name, false
	}
	// A folder above the checkout may be what a `cd build` before it undoes.
	abs := filepath.Join(o.root, o.subdir, name)
	if info, err := os.Stat(abs); err != nil || info.IsDir() || strings.HasPrefix(abs, o.root+string(filepath.Separator)) {
		return name, false
	}
	return abs, true
}

func (o outerPaths) inWords(command []string) []string {
	command = slices.Clone(command)
	for i := range command {
		command[i], _ = o.absolute(command[i])
	}
	return command
}

func (o outerPaths) inScript(script string) string {
	words := scriptWords(script)
	slices.SortFunc(words, func(a, b word) int { return int(b.start) - int(a.start) })
	firstCd := slices.IndexFunc(words, func(w word) bool { return w.runs && w.text == "cd" })
	for i, w := range words {
		if abs, ok := o.absolute(w.text); ok && i > firstCd {
			script = script[:w.start] + text.Quote(abs) + script[w.end:]
		}
	}
	return script
}
