package tactic_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/state"
)

// A style is how a world's check reports.
type style int

const (
	listsFailures style = iota // as go test
	listsAll                   // as go test -v
	stopsEarly                 // as go test -failfast
	namesNoTest                // as a script of the project's own
	styles
)

var wordings = []string{"is off by", "has drifted from the books by", "differs:"}

func (t test) name(i int) string { return fmt.Sprintf("Test%s%c", parts[i], 'A'+t.title%26) }

func (t test) pkg() string { return fmt.Sprintf("shop/suite%d", t.suite) }

// check returns what the check prints for some files, and its exit code.
func (w *world) check(f files, only *state.Selection) (string, int) {
	var out strings.Builder
	for i, p := range f {
		if p.code.isBroken {
			fmt.Fprintf(&out, "# shop\n./%s.go:3:1: syntax error: unexpected name get\n", parts[i])
			return out.String() + "FAIL\tshop/suite0 [build failed]\nFAIL\tshop/suite1 [build failed]\nFAIL\n", 1
		}
	}
	if w.style == namesNoTest {
		return script(f)
	}
	code := 0
	for suite := range 2 {
		if w.runSuite(&out, f, suite, only) {
			code = 1
		}
	}
	if code != 0 {
		out.WriteString("FAIL\n")
	}
	return out.String(), code
}

func script(f files) (output string, code int) {
	output = "checking the shop\n"
	for i, p := range f {
		if p.test.exists && p.test.calls != p.code.version {
			return fmt.Sprintf("./%s_test.go:5:9: undefined: shop.%s%d\n", parts[i], parts[i], p.test.calls), 1
		}
		if p.fails() {
			output += fmt.Sprintf("error: the %s %s\n", strings.ToLower(parts[i]), p.complaint())
			code = 1
		}
	}
	return output, code
}

func (p part) complaint() string {
	return fmt.Sprintf("%s %d", wordings[p.test.wording%len(wordings)], p.code.value-p.test.wants)
}

// runSuite reports whether it failed.
func (w *world) runSuite(out *strings.Builder, f files, suite int, only *state.Selection) bool {
	pkg := test{suite: suite}.pkg()
	var chosen []int
	for i, p := range f {
		if !p.test.exists || p.test.suite != suite {
			continue
		}
		if p.test.calls != p.code.version {
			fmt.Fprintf(out, "# %s [%[1]s.test]\n./%s_test.go:5:9: undefined: shop.%[2]s%d\nFAIL\t%[1]s [build failed]\n", pkg, parts[i], p.test.calls)
			return true
		}
		if only == nil || slices.ContainsFunc(only.Tests, func(t state.Test) bool { return t.Name == p.test.name(i) }) {
			chosen = append(chosen, i)
		}
	}
	hasFailed := false
	for _, i := range chosen {
		if hasFailed && w.style == stopsEarly {
			break
		}
		why := f[i].whyItFails(only == nil)
		hasFailed = hasFailed || why != ""
		w.report(out, f[i].test.name(i), why)
	}
	switch {
	case hasFailed:
		fmt.Fprintf(out, "FAIL\nFAIL\t%s\t0.01s\n", pkg)
	case len(chosen) == 0:
		fmt.Fprintf(out, "ok  \t%s\t0.01s [no tests to run]\n", pkg)
	default:
		fmt.Fprintf(out, "ok  \t%s\t0.01s\n", pkg)
	}
	return hasFailed
}

// whyItFails is where running a test alone lies, both ways.
func (p part) whyItFails(isAmongOthers bool) string {
	switch {
	case p.needsOthers && !isAmongOthers:
		return "no database was opened"
	case p.code.value != p.test.wants || p.isSpoiled && isAmongOthers:
		return "the result " + p.complaint()
	}
	return ""
}

func (w *world) report(out *strings.Builder, name, why string) {
	switch {
	case w.style == listsAll && why == "":
		fmt.Fprintf(out, "=== RUN   %s\n--- PASS: %[1]s (0.00s)\n", name)
	case w.style == listsAll:
		fmt.Fprintf(out, "=== RUN   %s\n    shop_test.go:7: %s\n--- FAIL: %[1]s (0.00s)\n", name, why)
	case why != "":
		fmt.Fprintf(out, "--- FAIL: %s (0.00s)\n    shop_test.go:7: %s\n", name, why)
	}
}
