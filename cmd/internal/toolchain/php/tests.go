// Package php holds what is known of PHP's tools.
package php

import (
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

// Setup only names its tools.
var Setup = toolchain.Setup{
	Programs:      shell.Named("php", "phpunit"),
	RunsAnything:  true,
	Wrappers:      []shell.Wrapper{{Program: shell.Named("php"), Valued: "-c -d", Inline: "-r"}},
	Unfollowed:    []string{"composer.json", "composer.lock"},
	InstallRecord: "vendor/composer/installed.json",
}

// Tests is what is known of PHP's tests and of what its tools print.
var Tests = toolchain.Tests{
	Runners: []*toolchain.Runner{&phpunit},
	Output: toolchain.Output{
		BuildErrors:     []string{`^(PHP )?Parse error: `},
		BuildErrorHints: []string{"rror"},
		Extensions:      "php",
	},
}
