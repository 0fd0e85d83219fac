package config

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// Values returns what the option is set to, as text that it would take again.
func (o *Option) Values(t *state.Settings) []string { return o.get(&Config{Settings: *t}) }

// isDefault reports whether the settings leave the option as it is when nobody sets it.
func (o *Option) isDefault(t *state.Settings) bool {
	var usual Config
	if o.Default != "" {
		_ = o.set(&usual, []string{o.Default}) // Defaults are valid.
	}
	usual.ConfirmGiven = false
	return slices.Equal(o.Values(t), o.get(&usual))
}

// Flags returns the flags that ask for these settings, of the options that keep selects.
// Paths in the checkout are written as they are typed in its folder dir.
func Flags(t *state.Settings, dir string, keep func(*Option) bool) []advice.Option {
	var flags []advice.Option
	for _, o := range Options {
		if o.Group != Search || o.isDefault(t) || !keep(o) {
			continue
		}
		for _, value := range o.Values(t) {
			flags = append(flags, o.flag(value, dir))
		}
	}
	return flags
}

func (o *Option) flag(value, dir string) advice.Option {
	switch {
	case o.Kind == Switch && value == "true":
		return advice.Switch(o.Name)
	case o.Kind == Switch:
		return advice.Switch("no-" + o.Name)
	case o.Arg == "path" && o.locate != nil:
		value = SeenFrom(dir, value)
	case o.Arg == "pathspec":
		value = pathspecFrom(dir, value)
	}
	return advice.Set(cmp.Or(o.Short, o.Name), value)
}

// SeenFrom writes a path of the checkout as it is typed in one of its folders.
func SeenFrom(dir, name string) string {
	rel, err := filepath.Rel(cmp.Or(dir, "."), cmp.Or(name, "."))
	if err != nil {
		return name
	}
	return filepath.ToSlash(rel)
}

// A Power is a setting that runs something or moves files.
type Power struct {
	// Option is its name, or "command" for a check that was given as words.
	Option string
	Values []string
}

// Powers lists the check's words and the values of all [Option.Powerful] options, in
// a fixed order.
func Powers(t *state.Settings) []Power {
	powers := []Power{{Option: "command", Values: t.Command}}
	for _, o := range Options {
		if !o.Powerful {
			continue
		}
		power := Power{Option: o.Name}
		if !o.isDefault(t) {
			power.Values = o.Values(t)
		}
		powers = append(powers, power)
	}
	return powers
}

// ForProbes returns the part of a check that the settings decide.
func ForProbes(t *state.Settings) worktree.Check {
	check := worktree.Check{
		Command: t.Command, Script: t.Exec, Build: t.Build, Timeout: t.Timeout, BuildTimeout: t.BuildTimeout,
		SamePath: t.SamePath, Link: t.Link, JUnit: t.JUnit, NoReports: t.NoReports,
		Match: cmp.Or(t.BadIf, regexp.QuoteMeta(t.Expect)),
	}
	if !MeasuresMachine(t) {
		check.Capture = t.Metric
	}
	return check
}

// MeasuresMachine reports that the metric is time or memory, so that probes must not
// share the machine.
func MeasuresMachine(t *state.Settings) bool {
	return t.Metric == MetricTime || t.Metric == MetricMemory
}

// Meaning returns the option that a hint's flag sets, and its value. It is nil for an unknown flag.
func Meaning(flag advice.Option) (*Option, string) {
	for _, o := range Options {
		switch {
		case flag.IsSwitch && flag.Name == o.Name:
			return o, "true"
		case flag.IsSwitch && flag.Name == "no-"+o.Name:
			return o, "false"
		case flag.Name == o.Name || flag.Name == o.Short:
			return o, flag.Value
		}
	}
	return nil, ""
}

// Changes reports whether some flags would change the settings. A list or a blank counts as changed.
func Changes(t *state.Settings, flags []advice.Option) bool {
	return slices.ContainsFunc(flags, func(flag advice.Option) bool {
		o, value := Meaning(flag)
		changed := Config{Settings: *t}
		if o == nil || o.Kind == List || flag.IsBlank || o.set(&changed, []string{value}) != nil {
			return true
		}
		return !slices.Equal(o.Values(t), o.get(&changed))
	})
}
