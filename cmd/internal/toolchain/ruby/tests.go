package ruby

import "github.com/git-culprit/git-culprit/cmd/internal/toolchain"

// Tests is what is known of Ruby's tests and of what its tools print. Minitest has no report,
// and its failures are told apart by their text.
var Tests = toolchain.Tests{
	Runners:    []*toolchain.Runner{&rspec},
	TakesNames: []string{"gem"},
	Output: toolchain.Output{
		BuildErrors:     []string{`\bLoadError:|\((Load|Syntax)Error\)$`},
		BuildErrorHints: []string{"rror"},
		Extensions:      "rb",
	},
}
