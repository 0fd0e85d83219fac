package render

import "github.com/git-culprit/git-culprit/cmd/internal/text"

// causes writes those that are no commit. Each headline is followed by remark.
func (p *page) causes(remark string) {
	for _, cause := range p.r.CausesInWords() {
		p.line("%s %s", p.paint(bold, "Cause:"), p.wrap(cause.Headline+"."+remark, len("Cause: ")))
		for _, fact := range cause.Facts {
			if fact.IsCommand {
				p.field(fact.Label, text.Line(fact.Text))
			} else {
				p.field(fact.Label, p.wrap(fact.Text, labelWidth))
			}
		}
	}
}
