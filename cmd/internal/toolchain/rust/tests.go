package rust

import (
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// Tests is what is known of Rust's tests and of what its tools print.
var Tests = toolchain.Tests{
	Runners: []*toolchain.Runner{&nextest, &cargoTest},
	Output: toolchain.Output{
		BuildErrors:     []string{`^error\[E\d+\]|^error: could not compile`},
		BuildErrorHints: []string{"rror"},
		Extensions:      "rs",
		Steps:           "rustc Compiling Finished Downloading Downloaded Updating Blocking",
		Noise:           []string{"--> ", "= note"},
		IsRuntimeFrame:  func(line string) bool { return scan.Contains(line, "core::", "__rust", "/rustc/") },
	},
}
