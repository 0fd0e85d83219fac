package man

import (
	"regexp"
	"strings"
)

// An OptionGroup is one heading under OPTIONS in git-culprit(1).
type OptionGroup struct {
	Heading string
	// Options are the long names, without dashes.
	Options []string
}

var (
	// definedTerm matches a line that a definition follows.
	definedTerm = regexp.MustCompile(`(?m)^.*\n: `)
	longOption  = regexp.MustCompile(`--([a-z-]+)`)
)

// OptionGroups returns the options in the manual's order, so that -h can show them alike.
func OptionGroups() []OptionGroup {
	page, _ := Source("")
	_, section, _ := strings.Cut(page, "\n## OPTIONS\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var groups []OptionGroup
	for _, part := range strings.Split(section, "\n### ")[1:] {
		heading, body, _ := strings.Cut(part, "\n")
		group := OptionGroup{Heading: heading}
		terms := strings.Join(definedTerm.FindAllString(body, -1), "")
		for _, match := range longOption.FindAllStringSubmatch(terms, -1) {
			group.Options = append(group.Options, match[1])
		}
		groups = append(groups, group)
	}
	return groups
}
