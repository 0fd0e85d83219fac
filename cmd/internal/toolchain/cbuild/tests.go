package cbuild

import (
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// Tests is what is known of the tests of C and C++, and of what their tools print.
var Tests = toolchain.Tests{
	Runners: []*toolchain.Runner{&ctest, &mesonTest, &automake, &googletest},
	Caches:  []toolchain.Cache{{Tool: "Bazel", Mark: " (cached) PASSED", Option: "--nocache_test_results"}},
	Output: toolchain.Output{
		BuildErrors: []string{
			`^\S+:\d+(:\d+)?: (fatal )?error: `, `^\S+: (fatal )?error: .*No such file`, `\berror (CS|C|LNK)\d{4}\b`,
			`undefined reference to|multiple definition of|[Uu]ndefined symbols?\b`,
			`ld returned \d+ exit status|linker command failed|No rule to make target|^CMake Error`,
		},
		BuildErrorHints: []string{"rror", "ndefined ", "ailed", "definition of", "No rule"},
		Extensions:      "c h cc cpp cxx hpp cs swift txt",
		Steps:           "cc gcc g++ c++ clang clang++ ld ar ranlib libtool: ccache CC CXX LD AR LINK GEN CCLD CXXLD Consolidate Scanning",
		Noise:           []string{"In file included from", "make:", "make[", "gmake:", "gmake[", "ninja: "},
		IsNoise:         isBuildNoise,
	},
}

func isBuildNoise(content string) bool {
	if content[0] == '[' && scan.Contains(content, "] Building ", "] Linking ", "] Built ", "] Compiling ") {
		return true
	}
	return strings.Contains(content, ": ") && scan.Contains(content, ": warning: ", ": note: ", ": In function")
}
