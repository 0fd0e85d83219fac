package mcpserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A param is an argument that a tool takes.
type param struct {
	name     string
	schema   *jsonschema.Schema
	required bool
	// filled refuses a string that is blank.
	filled bool
	// alsoNumber takes a number where the schema, which names one type, says string.
	alsoNumber bool
	// option is the setting that it gives a value to, if any.
	option *config.Option
}

func textParam(name, description string, choices ...string) param {
	p := param{name: name, schema: &jsonschema.Schema{Type: "string", Description: description}}
	for _, choice := range choices {
		p.schema.Enum = append(p.schema.Enum, choice)
	}
	return p
}

func listParam(name, description string) param {
	return param{
		name:   name,
		schema: &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, Description: description},
	}
}

func switchParam(name, description string) param {
	return param{name: name, schema: &jsonschema.Schema{Type: "boolean", Description: description}}
}

func countParam(name, description string, least, most float64) param {
	return param{
		name:   name,
		schema: &jsonschema.Schema{Type: "integer", Description: description, Minimum: &least, Maximum: &most},
	}
}

func (p param) orElse(fallback int) param {
	p.schema.Default = json.RawMessage(strconv.Itoa(fallback))
	return p
}

func (p param) needed() param {
	p.required = true
	return p.notBlank()
}

func (p param) notBlank() param {
	p.filled = true
	return p
}

func (p param) sets(option string) param {
	p.option = config.Find(option)
	return p
}

func sessionParam() param {
	return textParam("session_id", "A reply's id, or its start.").needed()
}

func repoParam() param {
	return textParam("repo_path", "The folder that the command is run in; ~ is expanded. Default: the server's.")
}

func checkParams() []param {
	return []param{
		textParam("check_command", "The shell command that fails, exactly as it was run. Never make one up.").notBlank().sets("exec"),
		textParam("check", "A name from list_checks, in place of check_command.").notBlank().sets("check"),
	}
}

// argumentName is what an option is called as an argument.
func argumentName(option string) string {
	if option == "exec" {
		return "check_command"
	}
	return strings.ReplaceAll(option, "-", "_")
}

// optionParams declares the search options with the given names, or all that an
// agent may set. Their values are checked by package config, as flags are.
func optionParams(names ...string) []param {
	var params []param
	for _, o := range config.Options {
		if o.Group != config.Search || o.Personal || o.Name == "exec" || o.Name == "check" ||
			len(names) > 0 && !slices.Contains(names, o.Name) {
			continue
		}
		description := strings.ToUpper(o.Usage[:1]) + o.Usage[1:] + "."
		if o.Default != "" && o.Kind != config.Switch && len(names) == 0 {
			description += " Default: " + o.Default + "."
		}
		if o.Powerful {
			description += " Only if the user asked."
		}
		p := textParam(argumentName(o.Name), description, o.Choices...).sets(o.Name)
		switch o.Kind {
		case config.Switch:
			p.schema.Type = "boolean"
		case config.Integer:
			p.schema.Type = "integer"
		case config.Number:
			p.schema.Type = "number"
		case config.Duration:
			p.alsoNumber = true
		case config.List:
			p.schema = listParam(p.name, description).schema
		case config.Text:
		}
		params = append(params, p)
	}
	return params
}

// laterParams declares all of those options without their descriptions, which a list of tools
// has room for only once.
func laterParams() []param {
	params := optionParams()
	for _, p := range params {
		p.schema.Description = ""
	}
	return params
}

// arguments are what a client sent, by name.
type arguments map[string]json.RawMessage

// validate returns the arguments with defaults filled in. A null counts as left out.
// The library's own validation is not used, as its errors do not read like ours.
func (a arguments) validate(params []param) (arguments, error) {
	var names []string
	for _, p := range params {
		names = append(names, p.name)
	}
	// Replies call it id.
	if id, given := a["id"]; given && a["session_id"] == nil && slices.Contains(names, "session_id") {
		a["session_id"] = id
		delete(a, "id")
	}
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if !slices.Contains(names, name) {
			return nil, advice.With(fmt.Errorf("unknown argument %q", name), fmt.Sprintf("did you mean %q?", text.Nearest(name, names)))
		}
	}
	valid := arguments{}
	for _, p := range params {
		raw, given := a[p.name]
		if !given || string(raw) == "null" {
			raw = p.schema.Default
		}
		if raw == nil && p.required {
			return nil, advice.With(fmt.Errorf("%s is missing", p.name), p.name+": "+p.schema.Description)
		} else if raw == nil {
			continue
		}
		var value any
		if json.Unmarshal(raw, &value) != nil || !p.takes(value) {
			return nil, fmt.Errorf("%s: bad value %s: want %s", p.name, text.Clip(string(raw), maxSubjectBytes), p.wanted())
		}
		valid[p.name] = must(json.Marshal(value)) // This makes 5 of 5.0.
	}
	return valid, nil
}

func (p param) takes(value any) bool {
	if _, isNumber := value.(float64); isNumber && p.alsoNumber {
		return true
	}
	if word, isString := value.(string); isString && p.filled && strings.TrimSpace(word) == "" {
		return false
	}
	return must(p.schema.Resolve(nil)).Validate(value) == nil
}

func (p param) wanted() string {
	s := p.schema
	switch {
	case s.Enum != nil:
		return "one of " + string(must(json.Marshal(s.Enum)))
	case s.Maximum != nil:
		return fmt.Sprintf("a value of type %s from %.0f to %.0f", s.Type, *s.Minimum, *s.Maximum)
	case p.alsoNumber:
		return "a value of type string or number"
	case p.filled:
		return "a string that is not blank"
	case s.Items != nil:
		return "a list of strings"
	}
	return "a value of type " + s.Type
}

// flags turns the valid arguments that are options into what the command line would
// make of flags. Those for one option add up.
func (a arguments) flags(params []param, at config.Place) (config.Layer, error) {
	var flags config.Layer
	for _, p := range params {
		raw, given := a[p.name]
		if !given || p.option == nil {
			continue
		}
		values := []string{string(raw)} // A number or a boolean reads as it is written.
		switch raw[0] {
		case '"':
			_ = json.Unmarshal(raw, &values[0])
		case '[':
			_ = json.Unmarshal(raw, &values)
		}
		assigned, err := config.Assign(p.option, values, at, p.name)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(flags, func(f config.Assignment) bool { return f.Option == p.option }); i >= 0 {
			flags[i].Values = append(flags[i].Values, assigned.Values...)
		} else {
			flags = append(flags, assigned)
		}
	}
	if a["check"] != nil && a["check_command"] != nil {
		return nil, advice.With(errors.New("the check is given twice, by check and by check_command"), "give only one of them")
	}
	return flags, nil
}
