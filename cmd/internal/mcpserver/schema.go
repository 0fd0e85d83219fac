package mcpserver

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// A client puts the whole list of tools into its model's context, and hands the schemas
// to whichever provider it uses. So they are kept small, and to the forms that all take:
// one type a value, and no pattern, additionalProperties, anyOf or $ref. What they leave
// unsaid, [arguments.validate] still checks.

func inputSchema(params []param) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range params {
		s.Properties[p.name] = p.schema
		s.PropertyOrder = append(s.PropertyOrder, p.name)
		if p.required {
			s.Required = append(s.Required, p.name)
		}
	}
	return s
}

// gist is the part of a session's document that a caller needs to decide what to do next.
// The whole would stand in seven tools, at over 5 kB each.
type gist struct {
	Result  string `json:"result"`
	ID      string `json:"id"`
	Status  string `json:"status"`
	Culprit *struct {
		Commit  string `json:"commit"`
		Subject string `json:"subject"`
	} `json:"culprit,omitempty"`
	Explanation *struct {
		Patch string `json:"patch,omitempty"`
	} `json:"explanation,omitempty"`
}

// outputSchema describes the outer fields of Out, and allows for more. Of the tools that
// reply with a session, only one lists them all.
func outputSchema[Out reply](tool string) *jsonschema.Schema {
	if reflect.TypeFor[Out]() == reflect.TypeFor[*sessionReply]() && tool != statusTool {
		return outline(must(jsonschema.For[gist](nil)), 2)
	}
	given := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[advice.Advice](): {Type: "string"},
		reflect.TypeFor[toolCall]():      {Type: "object"},
		// Each of these may hold another.
		reflect.TypeFor[result.SubmoduleCulprit](): {Type: "object"},
		reflect.TypeFor[result.Excerpt]():          {Type: "object"},
	}
	return outline(must(jsonschema.For[Out](&jsonschema.ForOptions{TypeSchemas: given})), 1)
}

// outline keeps the fields of a schema down to a depth.
func outline(s *jsonschema.Schema, depth int) *jsonschema.Schema {
	brief := &jsonschema.Schema{Type: s.Type, Description: s.Description}
	if len(s.Types) > 0 {
		// Go could write null for any list or pointer, but these documents never do.
		brief.Type = s.Types[slices.IndexFunc(s.Types, func(t string) bool { return t != "null" })]
	}
	if s.Items != nil {
		brief.Items = outline(s.Items, depth)
	}
	if depth > 0 && len(s.Properties) > 0 {
		brief.Required = s.Required
		brief.PropertyOrder = s.PropertyOrder
		brief.Properties = map[string]*jsonschema.Schema{}
		for name, property := range s.Properties {
			brief.Properties[name] = outline(property, depth-1)
		}
	}
	return brief
}
