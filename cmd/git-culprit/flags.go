package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

// A flag is an option of a command. It is a switch if arg is empty.
type flag struct {
	name, short string
	// key is where its values are kept, if not under its name.
	key string
	// arg names the value, and tells completion what to offer.
	arg, usage, fallback string
	heading              string
	choices              []string
}

var (
	jsonFlag    = flag{name: "json", heading: "Output", usage: "print one JSON document"}
	sessionFlag = flag{name: "session", heading: "Output", arg: "id", usage: "the session to act on, by any unique start of its id"}
)

// optionFlags returns the flags for the settings of some groups.
func optionFlags(groups ...config.Group) []flag {
	var flags []flag
	heading := ""
	for _, o := range config.Options {
		heading = cmp.Or(o.Heading, heading)
		if slices.Contains(groups, o.Group) {
			flags = append(flags, flag{name: o.Name, short: o.Short, arg: o.Arg, usage: o.Usage, fallback: o.Default, choices: o.Choices, heading: heading})
		}
	}
	return flags
}

// reportFlags are for any command that prints a result, after its own.
func reportFlags(own ...flag) []flag {
	return slices.Concat(own, []flag{jsonFlag}, optionFlags(config.Display))
}

// sessionFlags are for any command that acts on one session, after its own.
func sessionFlags(own ...flag) []flag { return reportFlags(append(own, sessionFlag)...) }

// collector keeps a flag's values as typed. Parsing them is left to package config,
// which does it alike for every source.
type collector struct {
	values map[string][]string
	name   string
}

func (c collector) Set(value string) error {
	c.values[c.name] = append(c.values[c.name], value)
	return nil
}

func (collector) String() string { return "" }

func (f flag) cli(values map[string][]string) cli.Flag {
	return &cli.GenericFlag{Name: f.name, Value: collector{values, cmp.Or(f.key, f.name)}}
}

// mostUngrouped is the most flags that are easier to read without headings.
const mostUngrouped = 12

func synopsis(cmd command) string {
	return strings.TrimSpace("usage: git culprit " + cmd.name + " [<options>] " + cmd.usage)
}

// usage is what -h prints for a command.
func usage(cmd command) string {
	flags := append(slices.Clone(cmd.flags), flag{name: "help", short: "h", heading: "Output", usage: "show this list"})
	width := 0
	for _, f := range flags {
		width = max(width, len(f.spelling()))
	}
	var out strings.Builder
	out.WriteString(synopsis(cmd) + "\n\n" + cmd.summary + "\n")
	for i, f := range flags {
		if len(flags) > mostUngrouped && (i == 0 || f.heading != flags[i-1].heading) {
			out.WriteString("\n" + f.heading + "\n")
		} else if i == 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "   %-*s  %s\n", width, f.spelling(), f.meaning())
	}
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
