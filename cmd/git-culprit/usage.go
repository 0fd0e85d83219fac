package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/man"
)

// mostUngrouped is the most flags that are easier to read without headings.
const mostUngrouped = 12

func synopsis(cmd command) string {
	return strings.TrimSpace("usage: git culprit " + cmd.name + " [<options>] " + cmd.usage)
}

// usage is what -h prints for a command. A long list of flags is grouped and ordered as
// in the manual.
func usage(cmd command) string {
	var out strings.Builder
	out.WriteString(synopsis(cmd) + "\n\n" + cmd.summary + "\n")
	rest := append(slices.Clone(cmd.flags), flag{name: "help", short: "h", usage: "show this list"})
	width := 0
	for _, f := range rest {
		width = max(width, len(f.spelling()))
	}
	list := func(heading string, flags []flag) {
		if len(flags) > 0 {
			out.WriteString("\n" + heading)
		}
		for _, f := range flags {
			fmt.Fprintf(&out, "   %-*s  %s\n", width, f.spelling(), f.meaning())
		}
	}

	if len(rest) <= mostUngrouped {
		list("", rest)
		return out.String()
	}
	for _, group := range man.OptionGroups() {
		var flags []flag
		for _, name := range group.Options {
			if i := slices.IndexFunc(rest, func(f flag) bool { return f.name == name }); i >= 0 {
				flags = append(flags, rest[i])
				rest = slices.Delete(rest, i, i+1)
			}
		}
		list(group.Heading+"\n", flags)
	}
	list("Other\n", rest)
	return out.String()
}

// spelling shows a flag as git's own help does.
func (f flag) spelling() string {
	spelling := "--" + f.name
	if f.short != "" {
		spelling = "-" + f.short + ", " + spelling
	}
	if f.arg != "" {
		spelling += " <" + f.arg + ">"
	}
	return spelling
}

func (f flag) meaning() string {
	switch {
	case f.arg == "" && f.fallback == "true":
		return fmt.Sprintf("%s (on by default; --no-%s)", f.usage, f.name)
	case f.arg == "" || f.fallback == "":
		return f.usage
	}
	return fmt.Sprintf("%s (default: %s)", f.usage, f.fallback)
}
