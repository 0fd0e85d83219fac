package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

const maxFileSize = 1 << 20

// A node is a TOML value as text: a table, an array or a scalar. Decoding into the
// options' own types would read `timeout = 30` as nanoseconds.
type node struct {
	table   map[string]*node
	values  []string
	isArray bool
}

func (n *node) UnmarshalTOML(value any) error {
	switch v := value.(type) {
	case map[string]any:
		n.table = map[string]*node{}
		for key, child := range v {
			n.table[key] = &node{}
			if err := n.table[key].UnmarshalTOML(child); err != nil {
				return fmt.Errorf("key %q: %w", key, err)
			}
		}
	case []any:
		n.isArray = true
		for _, item := range v {
			if err := n.UnmarshalTOML(item); err != nil {
				return err
			}
		}
	case float64:
		n.values = append(n.values, strconv.FormatFloat(v, 'f', -1, 64))
	case string, int64, bool:
		n.values = append(n.values, fmt.Sprint(v))
	default:
		return errors.New("want a string, a number, true, false or a list of strings")
	}
	return nil
}

func (s *Sources) addTOML(path string, inRepository bool) error {
	data, err := text.ReadFile(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	document := text.Unix(text.Decode(data))
	if err := checkNesting(document); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var top node
	meta, err := toml.Decode(document, &top)
	if err != nil {
		return fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}

	found := sections{}
	for _, key := range meta.Keys() {
		n := &top
		for _, part := range key {
			if n = n.table[part]; n == nil {
				return fmt.Errorf("%s: key %q: want no tables in a list", path, key)
			}
		}
		check, name := "", key[0]
		if strings.EqualFold(name, "checks") {
			if len(key) < 3 {
				if n.table == nil || key[len(key)-1] == "" {
					return advice.With(fmt.Errorf("%s: key %q is no table with a name", path, key), "write [checks.<name>], and exec = \"<command>\" under it")
				}
				continue
			}
			check, name = strings.ToLower(key[1]), key[2]
		}
		a, err := s.assignTOML(path, key, check, name, n)
		if err != nil {
			return err
		}
		if _, twice := found[check].Get(a.Option.Name); twice {
			return fmt.Errorf("%s: key %q is set twice, in different spellings", path, key)
		}
		a.FromRepository = inRepository
		if refusal := s.refusal(a); inRepository && refusal != nil {
			warning := fmt.Sprintf("%s is ignored: %v; use a flag or your own configuration", a.Source, refusal)
			s.Warnings = append(s.Warnings, warning)
			s.Refused = append(s.Refused, a)
			continue
		}
		found[check] = append(found[check], a)
	}
	s.add(found)
	return nil
}

func (s *Sources) assignTOML(path string, key toml.Key, check, name string, n *node) (Assignment, error) {
	prefix := ""
	if check != "" {
		prefix = key[:2].String() + "."
	}
	if n.table != nil || len(key) != 1 && len(key) != 3 || len(key) == 3 && check == "" {
		return Assignment{}, advice.With(fmt.Errorf("%s: unknown table in %q", path, key), "the only tables are [checks.<name>]")
	}
	o, err := findKey(name, prefix, func(o *Option) string { return o.Name }, check)
	if err != nil {
		return Assignment{}, fmt.Errorf("%s: %w", path, err)
	}
	source, values := path+": "+key.String(), n.values
	if n.isArray && o.Name == "abort-on" {
		values = []string{strings.Join(values, ",")}
	} else if n.isArray && o.Kind != List {
		return Assignment{}, fmt.Errorf("%s: want one value, not a list", source)
	}
	return Assign(o, values, s.at, source)
}
