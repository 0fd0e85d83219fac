package main

import (
	"cmp"
	"slices"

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
	choices              []string
}

var (
	jsonFlag    = flag{name: "json", usage: "print one JSON document"}
	sessionFlag = flag{name: "session", arg: "id", usage: "the session to act on, by any unique start of its id"}
)

// optionFlags returns the flags for the settings of some groups.
func optionFlags(groups ...config.Group) []flag {
	var flags []flag
	for _, o := range config.Options {
		if slices.Contains(groups, o.Group) {
			flags = append(flags, flag{name: o.Name, short: o.Short, arg: o.Arg, usage: o.Usage, fallback: o.Default, choices: o.Choices})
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
