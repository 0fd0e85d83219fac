package main

import (
	"context"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/completions"
	"github.com/git-culprit/git-culprit/man"
)

const completeName = "__complete"

// complete serves the completion scripts. It gets the words after "git culprit", and prints a
// line for each replacement of the last one: the word, a tab and a description. A last line
// ":files" asks the shell to offer file names.
func complete(ctx context.Context, c *call) error {
	words := c.args
	if len(words) == 0 {
		words = []string{""}
	}
	x := &completer{call: c, word: words[len(words)-1]}
	x.complete(ctx, words[:len(words)-1])
	return c.print(x.out.String())
}

type completer struct {
	*call
	// word is being completed, and its start, fixed, is not to be matched again.
	word, fixed string
	out         strings.Builder
}

func (x *completer) offer(value, description string) {
	value = x.fixed + value
	if strings.HasPrefix(value, x.word) && text.Line(value) == value {
		x.out.WriteString(strings.TrimSuffix(value+"\t"+text.Line(description), "\t") + "\n")
	}
}

func (x *completer) offerAll(values []string) {
	for _, value := range values {
		x.offer(value, "")
	}
}

func (x *completer) complete(ctx context.Context, before []string) {
	name, before := commandName(before)
	cmd, known := findCommand(name)
	if !known {
		for _, cmd := range commands() {
			if name == "" && !cmd.hidden {
				x.offer(cmd.name, cmd.summary)
			}
		}
		return
	}
	if slices.Contains(before, "--") {
		x.values(ctx, "file")
		return
	}
	for _, f := range cmd.flags {
		attached := strings.HasPrefix(x.word, "--"+f.name+"=")
		follows := len(before) > 0 && slices.Contains([]string{"--" + f.name, "-" + f.short}, before[len(before)-1])
		if f.arg != "" && (attached || follows) {
			if attached {
				x.fixed = "--" + f.name + "="
			}
			x.offerAll(f.choices)
			x.values(ctx, f.arg)
			return
		}
	}
	if !strings.HasPrefix(x.word, "-") {
		x.values(ctx, cmd.completes)
		return
	}
	for _, f := range cmd.flags {
		x.offer("--"+f.name, f.usage)
	}
}

// values offers what a flag's arg, or a command's completes, stands for.
func (x *completer) values(ctx context.Context, kind string) {
	switch kind {
	case "shell":
		x.offerAll(completions.Shells())
	case "topic":
		x.offerAll(man.Topics())
	case "what":
		x.offerAll([]string{"time", "memory"})
	case "rev", "range", "rev|file", "id", "name":
		if x.discover(ctx) == nil {
			x.fromRepository(ctx, kind)
		}
	}
	namesFile := kind == "range" && (strings.HasPrefix(x.word, ".") || strings.HasPrefix(x.word, "/"))
	if namesFile || slices.Contains([]string{"file", "path", "pathspec", "dir", "rev|file"}, kind) {
		x.out.WriteString(":files\n")
	}
}

// fromRepository offers what it can: an error would only garble the prompt.
func (x *completer) fromRepository(ctx context.Context, kind string) {
	switch kind {
	case "id":
		list, _ := x.engine.List()
		for _, r := range list.Sessions {
			x.offer(r.ID, string(r.Status)+", "+render.Gist(r)+", "+r.Range)
		}
	case "name":
		sources, _ := x.engine.Sources(ctx)
		x.offerAll(sources.CheckNames())
	default:
		if good, _, isRange := strings.Cut(x.word, ".."); isRange && kind == "range" {
			x.fixed = good + ".."
		}
		names, _ := x.engine.RefNames(ctx)
		x.offerAll(append(names, "HEAD"))
	}
}
