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
	// option is the setting that it gives a value to, if any.
	option *config.Option
}

func newParam(name, jsonType, description string) param {
	p := param{name: name, schema: &jsonschema.Schema{Type: jsonType, Description: description}}
	if jsonType == "array" {
		p.schema.Items = &jsonschema.Schema{Type: "string"}
	}
	return p
}

func textParam(name, description string) param { return newParam(name, "string", description) }

func countParam(name, description string, least, most float64) param {
	p := newParam(name, "integer", description)
	p.schema.Minimum = &least
	p.schema.Maximum = &most
	return p
}

func (p param) oneOf(choices ...string) param {
	for _, choice := range choices {
		p.schema.Enum = append(p.schema.Enum, choice)
	}
	return p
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

var jsonTypes = map[config.Kind]string{
	config.Text: "string", config.Duration: "string", config.List: "array",
	config.Switch: "boolean", config.Integer: "integer", config.Number: "number",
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
		params = append(params, newParam(argumentName(o.Name), jsonTypes[o.Kind], description).oneOf(o.Choices...).sets(o.Name))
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

// arguments are those of a tool as JSON has them, by name.
type arguments map[string]any

// validate checks the arguments, and fills in defaults. A null counts as left out.
// The library's own validation is not used, as its errors do not read like ours.
func (a arguments) validate(params []param) error {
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
			return advice.With(fmt.Errorf("unknown argument %q", name), fmt.Sprintf("did you mean %q?", text.Nearest(name, names)))
		}
	}
	for _, p := range params {
		switch value := a[p.name]; {
		case value != nil && !p.takes(value):
			return fmt.Errorf("%s: bad value %s: want %s", p.name, text.Clip(string(must(json.Marshal(value))), maxSubjectBytes), p.wanted())
		case value == nil && p.required:
			return advice.With(fmt.Errorf("%s is missing", p.name), p.name+": "+p.schema.Description)
		case value == nil && p.schema.Default != nil:
			a[p.name] = p.schema.Default
		}
	}
	return nil
}

// isDuration reports that it takes a number too, where the schema, which names one type, says string.
func (p param) isDuration() bool { return p.option != nil && p.option.Kind == config.Duration }

func (p param) takes(value any) bool {
	if _, isNumber := value.(float64); isNumber && p.isDuration() {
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
	case p.isDuration():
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
func (c *call) flags(at config.Place) (config.Layer, error) {
	var flags config.Layer
	for _, p := range c.tool.params {
		if c.args[p.name] == nil || p.option == nil {
			continue
		}
		assigned, err := config.Assign(p.option, typed(c.args[p.name]), at, p.name)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(flags, func(f config.Assignment) bool { return f.Option == p.option }); i >= 0 {
			flags[i].Values = append(flags[i].Values, assigned.Values...)
		} else {
			flags = append(flags, assigned)
		}
	}
	if c.args["check"] != nil && c.args["check_command"] != nil {
		return nil, advice.With(errors.New("the check is given twice, by check and by check_command"), "give only one of them")
	}
	return flags, nil
}

// typed returns a valid argument as it would be typed: one text, or one for each item of a list.
func typed(value any) (texts []string) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			texts = append(texts, fmt.Sprint(item))
		}
		return texts
	case float64:
		return []string{strconv.FormatFloat(v, 'f', -1, 64)}
	}
	return []string{fmt.Sprint(value)}
}
