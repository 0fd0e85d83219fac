package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// A ConfigEntry is one line of git's configuration.
type ConfigEntry struct {
	// Key has its first and last part in lower case.
	Key, Value string
	// Origin names the file, or is "command line".
	Origin string
}

// Config returns the entries of a section, the weakest first.
func (db Database) Config(ctx context.Context, section string) ([]ConfigEntry, error) {
	return readConfig(ctx, db.git, section)
}

func readConfig(ctx context.Context, git runner, section string, source ...string) ([]ConfigEntry, error) {
	args := append(append([]string{"config"}, source...), "-z", "--show-origin", "--get-regexp", "^"+section+`\.`)
	fields, err := git.matches(ctx, "\x00", args...)
	return parseConfig(fields), err
}

// parseConfig reads pairs of an origin and an entry.
func parseConfig(fields []string) (entries []ConfigEntry) {
	for ; len(fields) >= 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		origin := strings.TrimSuffix(strings.TrimPrefix(fields[0], "file:"), ":")
		entries = append(entries, ConfigEntry{Key: key, Value: value, Origin: origin})
	}
	return entries
}

// formatConfig returns a configuration file that has the entries.
func formatConfig(entries []ConfigEntry) (file []byte) {
	header := ""
	for _, e := range entries {
		dot := strings.LastIndexByte(e.Key, '.')
		section, subsection, isNested := strings.Cut(e.Key[:max(dot, 0)], ".")
		if isNested {
			section += " " + quoteValue(subsection)
		}
		if section != header {
			header = section
			file = fmt.Appendf(file, "[%s]\n", section)
		}
		file = fmt.Appendf(file, "\t%s = %s\n", e.Key[dot+1:], quoteValue(e.Value))
	}
	return file
}

var valueEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// quoteValue returns a value as it stands in a configuration file.
func quoteValue(value string) string { return `"` + valueEscaper.Replace(value) + `"` }

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func lookup(entries []ConfigEntry, key string) (value string) {
	for _, e := range entries {
		if e.Key == key {
			value = e.Value
		}
	}
	return value
}
