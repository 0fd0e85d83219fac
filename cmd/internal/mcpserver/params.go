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

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// A param is an argument that a tool takes.
type param struct {
	name     string
	schema   *jsonschema.Schema
	required bool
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
	return param{name: name, schema: &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, Description: description}}
}

func countParam(name, description string, least, most float64) param {
	return param{name: name, schema: &jsonschema.Schema{Type: "integer", Description: description, Minimum: &least, Maximum: &most}}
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
	if p.schema.Enum == nil {
		p.schema.Pattern = `\S`
	}
	return p
}

func (p param) sets(option string) param {
	p.option = config.Find(option)
	return p
}

func sessionParam() param {
	return textParam("session_id", "The id from start_bisect or list_bisect_sessions, or a unique start of it. It is enough in any repository.").needed()
}

func repoParam() param {
	return textParam("repo_path", "A folder in the repository; ~ is expanded. The check runs in the same subfolder of each probe. Default: the server's folder.")
}

func checkParams() []param {
	return []param{
		textParam("check_command", "The check, as a shell command: exit code 0 means good, 125 cannot be tested, any other bad. "+
			"It must be the user's own command. Never make one up; if you have none, call list_checks or ask the user.").notBlank().sets("exec"),
		textParam("check", "The name of a configured check from list_checks, in place of check_command.").notBlank().sets("check"),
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
		if o.Group != config.Search || o.Personal || o.Name == "exec" || o.Name == "check" || len(names) > 0 && !slices.Contains(names, o.Name) {
			continue
		}
		description := strings.ToUpper(o.Usage[:1]) + o.Usage[1:] + "."
		if o.Default != "" && o.Kind != config.Switch && len(names) == 0 {
			description += " Default, unless configured: " + o.Default + "."
		}
		if o.Powerful {
			description += " Give only what the user asked for."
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
			p.schema.Type, p.schema.Types = "", []string{"string", "number"}
		case config.List:
			p.schema = listParam(p.name, description).schema
		case config.Text:
		}
		params = append(params, p)
	}
	return params
}

func inputSchema(params []param) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}}
	for _, p := range params {
		s.Properties[p.name], s.PropertyOrder = p.schema, append(s.PropertyOrder, p.name)
		if p.required {
			s.Required = append(s.Required, p.name)
		}
	}
	return s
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
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if !slices.Contains(names, name) {
			return nil, hint.With(fmt.Errorf("unknown argument %q", name), fmt.Sprintf("did you mean %q?", text.Nearest(name, names)))
		}
	}
	valid := arguments{}
	for _, p := range params {
		raw, given := a[p.name]
		if !given || string(raw) == "null" {
			raw = p.schema.Default
		}
		if raw == nil && p.required {
			return nil, hint.With(fmt.Errorf("%s is missing", p.name), p.name+": "+p.schema.Description)
		} else if raw == nil {
			continue
		}
		var value any
		if json.Unmarshal(raw, &value) != nil || must(p.schema.Resolve(nil)).Validate(value) != nil {
			return nil, fmt.Errorf("%s: bad value %s: want %s", p.name, clip(string(raw), maxSubjectBytes), wanted(p.schema))
		}
		valid[p.name] = must(json.Marshal(value)) // This makes 5 of 5.0.
	}
	return valid, nil
}

func wanted(s *jsonschema.Schema) string {
	switch {
	case s.Enum != nil:
		return "one of " + string(must(json.Marshal(s.Enum)))
	case s.Maximum != nil:
		return fmt.Sprintf("a value of type %s from %.0f to %.0f", s.Type, *s.Minimum, *s.Maximum)
	case s.Pattern != "":
		return "a string that is not blank"
	case s.Items != nil:
		return "a list of strings"
	}
	return "a value of type " + s.Type + strings.Join(s.Types, " or ")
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
		return nil, hint.With(errors.New("the check is given twice, by check and by check_command"), "give only one of them")
	}
	return flags, nil
}
