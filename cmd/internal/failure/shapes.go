package failure

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// shapes is what all toolchains know of their programs' lines, put together. A check may
// run the tools of any of them.
var shapes = sync.OnceValue(func() *knownShapes {
	known := &knownShapes{steps: wordSet("rm mkdir touch cp mv ln"), noise: []string{"ok ", "ok\t", "PASS", "✓", "✔", "warning"}}
	var errors, extensions []string
	for _, tests := range all.Tests() {
		o := tests.Output
		known.outputs = append(known.outputs, o)
		known.caches = append(known.caches, tests.Caches...)
		known.errorHints = append(known.errorHints, o.BuildErrorHints...)
		known.noise = append(known.noise, o.Noise...)
		known.alarms = append(known.alarms, o.Alarms...)
		if o.Traceback != "" {
			known.tracebacks = append(known.tracebacks, o.Traceback)
		}
		maps.Copy(known.steps, wordSet(o.Steps))
		errors = append(errors, o.BuildErrors...)
		extensions = append(extensions, strings.Fields(o.Extensions)...)
	}
	slices.Sort(known.errorHints)
	known.errorHints = slices.Compact(known.errorHints)
	known.buildError = regexp.MustCompile(strings.Join(errors, "|"))
	known.sourceFile = regexp.MustCompile(`(?:^|[\s('"])((?:[\w@.+-]+[/\\])*[\w@+-][\w@.+-]*\.(?:` +
		strings.Join(extensions, "|") + `))(?:$|[:()'",])`)
	return known
})

type knownShapes struct {
	outputs                               []toolchain.Output
	caches                                []toolchain.Cache
	buildError, sourceFile                *regexp.Regexp
	errorHints, noise, alarms, tracebacks []string
	steps                                 map[string]bool
}

// IsBuildError reports whether a line is an error of a compiler, a linker or a loader.
func IsBuildError(line string) bool {
	return scan.Contains(line, shapes().errorHints...) && shapes().buildError.MatchString(line)
}

// isNoise recognises lines that tell nothing about a failure: passing tests, steps of
// a build with their warnings, and what wrappers add to any failure.
func isNoise(content string) bool {
	first, rest, _ := strings.Cut(content, " ")
	if strings.HasPrefix(first, "/") && rest != "" {
		first = path.Base(first)
	}
	known := shapes()
	if scan.HasPrefix(content, known.noise...) || known.steps[first] || scan.IsCodeFrame(content) {
		return true
	}
	for i := range known.outputs {
		if is := known.outputs[i].IsNoise; is != nil && is(content) {
			return true
		}
	}
	return false
}

// isFrame recognises a line of a stack trace that starts with the innermost call. Most
// languages begin one with "at", or with its number.
func isFrame(line, content string) bool {
	number, _, _ := strings.Cut(content, " ")
	switch {
	case strings.HasPrefix(strings.TrimLeft(content, "# "), "at "):
		return strings.Contains(line, "  at ") || line[0] == '\t'
	case strings.HasPrefix(number, "#") || strings.HasSuffix(number, ":") && content != line:
		_, err := strconv.Atoi(strings.Trim(number, "#:"))
		return err == nil
	}
	outputs := shapes().outputs
	for i := range outputs {
		if is := outputs[i].IsFrame; is != nil && is(line, content) {
			return true
		}
	}
	return false
}

func isRuntimeFrame(line string) bool {
	return slices.ContainsFunc(shapes().outputs, func(o toolchain.Output) bool { return o.IsRuntimeFrame != nil && o.IsRuntimeFrame(line) })
}
