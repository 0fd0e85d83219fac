package report

import (
	_ "embed"
	"regexp"
	"strings"
	"text/template"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

//go:embed report.md.tmpl
var markdownSource string

var markdownTemplate = template.Must(template.New("report").Funcs(template.FuncMap{
	"code": code, "words": words, "fence": fence,
}).Parse(markdownSource))

// Markdown writes a session up for an issue or a CI summary. Foreign text is only
// ever in code, where no forge makes links, mentions or markup of it.
func Markdown(s *result.Timeline) (string, error) {
	var out strings.Builder
	err := markdownTemplate.Execute(&out, writeUp(s))
	return out.String(), err
}

// ticks returns at least so many backticks, and more than s has in a row.
func ticks(s string, least int) string {
	for _, run := range strings.FieldsFunc(s, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(s string) string {
	mark := ticks(s, 1)
	if s = strings.TrimSpace(s); s == "" {
		return ""
	} else if len(mark) > 1 {
		s = " " + s + " "
	}
	return mark + s + mark
}

// special matches a word that a forge could take for more than text.
var special = regexp.MustCompile("\\S*([\\\\`*_<>\\[\\]&#@~$|]|:\\S|www\\.|--)\\S*")

// words is for our own sentences, which may name a branch or a path.
func words(s string) string { return special.ReplaceAllStringFunc(s, code) }

func fence(s section) string {
	var body strings.Builder
	for _, line := range s.Lines {
		body.WriteString(line.Text + "\n")
	}
	mark := ticks(body.String(), 3)
	return mark + s.Language + "\n" + body.String() + mark
}
