package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A value parses an option's text and stores it in a Config, and writes it again.
type value struct {
	Kind Kind
	set  func(c *Config, texts []string) error
	// get returns no text for an option that is empty.
	get func(c *Config) []string
}

// scalar is a value of which the last one given counts.
func scalar[T any](kind Kind, field func(*Config) *T, parse func(string) (T, error), format func(T) string) value {
	return value{
		Kind: kind,
		set: func(c *Config, texts []string) (err error) {
			*field(c), err = parse(texts[len(texts)-1])
			return err
		},
		get: func(c *Config) []string { return withoutEmpty([]string{format(*field(c))}) },
	}
}

func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s == "" })
}

func str(field func(*Config) *string, check func(string) error) value {
	parse := func(s string) (string, error) {
		if check != nil && s != "" {
			return s, check(s)
		}
		return s, nil
	}
	return scalar(Text, field, parse, func(s string) string { return s })
}

// list drops empty items, so that an empty value clears a weaker source's list.
func list(field func(*Config) *[]string) value {
	return value{
		Kind: List,
		set: func(c *Config, texts []string) error {
			*field(c) = withoutEmpty(texts)
			return nil
		},
		get: func(c *Config) []string { return *field(c) },
	}
}

// toggle is a switch that a field holds.
func toggle(field func(*Config) *bool) value {
	return scalar(Switch, field, parseSwitch, strconv.FormatBool)
}

// toggleOff is a switch that is on by default, so its field says that it is off.
func toggleOff(off func(*Config) *bool) value {
	parse := func(s string) (bool, error) {
		on, err := parseSwitch(s)
		return !on, err
	}
	return scalar(Switch, off, parse, func(off bool) string { return strconv.FormatBool(!off) })
}

// tristate is a switch that the search may also decide: then neither field is set.
func tristate(on, off func(*Config) *bool) value {
	return value{
		Kind: Switch,
		set: func(c *Config, texts []string) error {
			isOn, err := parseSwitch(texts[len(texts)-1])
			*on(c) = isOn
			*off(c) = !isOn
			return err
		},
		get: func(c *Config) []string {
			if !*on(c) && !*off(c) {
				return nil
			}
			return []string{strconv.FormatBool(*on(c))}
		},
	}
}

// noting returns a value that also notes that it was set.
func noting(v value, isGiven func(*Config) *bool) value {
	set := v.set
	v.set = func(c *Config, texts []string) error {
		*isGiven(c) = true
		return set(c, texts)
	}
	return v
}

// repeats is the value of --confirm, which differs from the default even if it is the same
// number: a proof only grows if nobody has chosen its length.
func repeats() value {
	number := integer(func(c *Config) *int { return &c.Confirm }, 0, maxConfirm)
	v := noting(number, func(c *Config) *bool { return &c.ConfirmGiven })
	v.get = func(c *Config) []string {
		if !c.ConfirmGiven && c.Confirm == 1 {
			return nil
		}
		return number.get(c)
	}
	return v
}

func parseSwitch(s string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "":
		return false, nil
	}
	return false, errors.New("want true or false")
}

func integer(field func(*Config) *int, least, most int) value {
	parse := func(s string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(s))
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		return n, nil
	}
	return scalar(Integer, field, parse, strconv.Itoa)
}

func duration(field func(*Config) *time.Duration) value {
	return scalar(Duration, field, ParseDuration, time.Duration.String)
}

// longUnits are those that Go's durations lack, in hours.
var longUnits = map[string]float64{"d": 24, "day": 24, "days": 24, "w": 7 * 24, "week": 7 * 24, "weeks": 7 * 24}

// ParseDuration reads a number of seconds, or a duration such as 1h30m, 30d or 2w.
func ParseDuration(s string) (time.Duration, error) {
	s = strings.ToLower(strings.ReplaceAll(s, " ", ""))
	number := strings.TrimRightFunc(s, unicode.IsLetter)
	hours, isLong := longUnits[s[len(number):]]
	if count, err := strconv.ParseFloat(number, 64); isLong && err == nil {
		s = formatNumber(count*hours) + "h"
	}
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		s += "s"
	}
	d, err := time.ParseDuration(s)
	if err != nil || d < 0 {
		return 0, errors.New("want a duration such as 90, 90s or 5m")
	}
	return d, nil
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// formatCodes writes exit codes as in 3,128-255.
func formatCodes(codes []int) string {
	var parts []string
	codes = slices.Sorted(slices.Values(codes))
	for len(codes) > 0 {
		n := 1
		for n < len(codes) && codes[n] == codes[0]+n {
			n++
		}
		part := strconv.Itoa(codes[0])
		if n > 1 {
			part += "-" + strconv.Itoa(codes[n-1])
		}
		parts = append(parts, part)
		codes = codes[n:]
	}
	return strings.Join(parts, ",")
}

func parseConfidence(s string) (float64, error) {
	p, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if err != nil || math.IsNaN(p) || p <= 0.5 || p > 0.999999 {
		return 0, errors.New("want a number above 0.5 and up to 0.999999, such as 0.99")
	}
	return p, nil
}

func parseCodes(s string) ([]int, error) {
	var codes []int
	for _, part := range strings.FieldsFunc(s, func(r rune) bool { return r == ',' || r == ' ' }) {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		low, lowErr := strconv.Atoi(first)
		high, highErr := strconv.Atoi(last)
		if lowErr != nil || highErr != nil || low < 1 || high < low || high > 255 {
			return nil, errors.New("want exit codes from 1 to 255, such as 3,128-255")
		}
		for code := low; code <= high; code++ {
			if !slices.Contains(codes, code) {
				codes = append(codes, code)
			}
		}
	}
	return codes, nil
}

func checkRegex(s string) error {
	_, err := regexp.Compile(s)
	return err
}

// The metrics that are measured, where any other is read from the output.
const (
	MetricTime   = "time"
	MetricMemory = "memory"
)

func checkMetric(s string) error {
	re, err := regexp.Compile(s)
	if err == nil && re.NumSubexp() != 1 && s != MetricTime && s != MetricMemory {
		return errors.New(`want time, memory, or a regex with one group around the number, such as '([\d.]+) ns/op'`)
	}
	return err
}

var termPattern = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)

func checkTerm(s string) error {
	const commands = `run start step status list output stop reset gc skip undo path log replay explain fix report config
		serve-mcp worker completion help version next visualize view terms suspects`
	if !termPattern.MatchString(s) || slices.Contains(strings.Fields(commands), s) {
		return errors.New("want one word that is not the name of a command")
	}
	return nil
}
