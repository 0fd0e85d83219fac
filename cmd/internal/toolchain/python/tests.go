package python

import (
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// Tests is what is known of Python's tests and of what its tools print.
var Tests = toolchain.Tests{
	Runners:    []*toolchain.Runner{&pytest, &unittest},
	TakesNames: []string{"tox", "nox", "pip", "pip3"},
	Directive:  "from __future__ ",
	Output: toolchain.Output{
		BuildErrors:     []string{`\b(Syntax|Indentation|Tab|Import|ModuleNotFound|Name)Error(:| while| \[)`},
		BuildErrorHints: []string{"rror"},
		Extensions:      "py",
		IsNoise: func(content string) bool {
			return scan.HasPrefix(content, "!!!", "===") && scan.Contains(content, "summary", "Interrupted")
		},
		Alarms:    []string{"E   "},
		Traceback: `  File "`,
	},
}
