package failure

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// A rank is how much a line is likely to tell about a failure.
type rank uint32

const (
	plain      rank = iota
	mention         // it has a word such as "error" somewhere
	alarm           // it starts as reports of failures do, or names an exception or a signal
	buildError      // it is from a compiler, a linker or a loader
	ranks
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// alarmWords speak of a failure, and comparisonWords of what was expected.
	alarmWords = wordSet(`fail fails failed failing failure failures error errors exception panic panicked fatal
		abort aborted assert assertion mismatch wrong`)
	comparisonWords = wordSet(`got want wanted expected unexpected actual received`)
	// genericWords make up lines that any failure may print, such as "2 of 40 tests failed".
	genericWords = wordSet(`fail fails failed failing failure failures error errors test tests check checks case cases
		suite suites file files passed passing pass skipped pending total of out in with and some there were was ran run
		result results exit exited status code command warning warnings summary done ok traceback most recent call last
		time duration assertions assertion runs skips example examples subtest subtests completed`)
)

// tally matches the counts of tests that runners print, as in "5 runs, 1 failure",
// "| 1 failed, 3 passed" or "Tests run: 5, Failures: 2". In "step 3 failed" the number is a name.
var tally = regexp.MustCompile(`(?i)\b\d+(/\d+)? ((sub)?tests?|examples?|specs?|checks?|cases?|failures?|errors?|assertions?)\b|` +
	`(^|[^\w\s] *|\bof )\d+ (failed|failing|passed|passing)\b|` +
	`\b(tests|tests run|failures|errors|passed|skipped)[:=] *[\d-]+($|[,.)])|\bfail(ed)?:  +\d+$|` +
	`^failed: \d+$|\bpassed:? +\d+\b.*\bfailed:? +\d+\b`)

var comparison = regexp.MustCompile(`(?i)\b(got|want|wanted|expected|actual|received|assert\w*error)\b|[=!]= \d+ *$`)

// isTally reports that a line counts tests. Its numbers then depend on what else fails.
func isTally(content string) bool {
	return strings.ContainsAny(content, "0123456789") && tally.MatchString(content) && !comparison.MatchString(content)
}

var failureCount = regexp.MustCompile(`(?i)\b(\d{1,6}) (?:tests? )?(?:failed|failing|failures?|errors?)\b|\b(?:failed|failures|errors)[:=] *(\d{1,6})\b`)

// failuresIn adds up those that such a line counts.
func failuresIn(content string) (count int) {
	for _, match := range failureCount.FindAllStringSubmatch(content, -1) {
		n, _ := strconv.Atoi(match[1] + match[2]) // It is a few digits.
		count += n
	}
	return count
}

// tallyGist keeps of such a line only the words that not every failure would print.
func tallyGist(content string) string {
	words := strings.FieldsFunc(gistOf(content, false), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return genericWords[strings.ToLower(word)] }), " ")
}

// numberedTest matches a test that has a number for its name.
var numberedTest = regexp.MustCompile(`(?i)\b(test|case|check|example) #?\d+\b`)

// tells reports whether a line speaks of a failure, and not only of how many there are.
func tells(line string) bool {
	content := scan.Content(line[:min(len(line), 2*scan.MaxShown)])
	r, generic := rankByWords(content)
	return r > plain && !generic && !isNoise(content) && !isTally(content)
}

// rankByWords returns the rank of a line that is no build error, and whether all its
// words are generic.
func rankByWords(content string) (r rank, generic bool) {
	generic = true
	words, marks := 0, 0
	var buffer [16]byte
	for i := 0; i < len(content); i++ {
		if !isLetter(content[i]) {
			continue
		}
		end := span(content, i, isWord)
		word := content[i:end]
		isUnit := i > 0 && isDigit(content[i-1])
		i = end
		if word[0] >= utf8.RuneSelf && !strings.ContainsFunc(word, unicode.IsLetter) {
			marks++
			continue
		}
		if isUnit {
			continue
		}
		words++
		lower := buffer[:copy(buffer[:], word)]
		for j := range lower {
			lower[j] |= 0x20
		}
		generic = generic && genericWords[string(lower)]
		isException := word != "Error" && strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
		switch {
		case isException:
			r = alarm
		case alarmWords[string(lower)]:
			isShouted := word[1] < 'a'
			isLabel := words <= 2 || strings.HasPrefix(content[end:], ":") || isShouted
			r = max(r, mention)
			if isLabel {
				r = alarm
			}
		case comparisonWords[string(lower)]:
			r = max(r, mention)
		}
	}
	if scan.HasPrefix(content, shapes().alarms...) && words > 0 {
		return alarm, false
	}
	// In "error 404" or "FAIL: test 7" the number is all that tells. Counts come first.
	isNumbered := r == alarm && words <= 2 && !isDigit(content[0]) && isDigit(content[len(content)-1])
	isNumbered = isNumbered && !isTally(content) || generic && r > plain && numberedTest.MatchString(content)
	if words == 0 {
		// A row of marks, as in "• • ✘ (2 / 3)", has one for each test.
		return plain, marks > 1 || !strings.ContainsAny(content, "0123456789")
	}
	return r, generic && !isNumbered
}

var (
	// signalWords are what shells and test runners call the signals of a crash.
	signalWords = map[string]string{
		"segmentation fault": "SIGSEGV", "segfault": "SIGSEGV", "aborted": "SIGABRT", "abort trap": "SIGABRT",
		"bus error": "SIGBUS", "illegal instruction": "SIGILL", "floating point exception": "SIGFPE",
		"killed": "SIGKILL", "139": "SIGSEGV", "134": "SIGABRT", "132": "SIGILL", "136": "SIGFPE", "137": "SIGKILL",
	}
	signalPattern = regexp.MustCompile(`(?:^|\] |\d |signal: |error: |Exception: )` +
		`(Segmentation fault|SegFault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point exception|` +
		`Killed)(?:$|: \d+| +\(core dumped\)|  )|` +
		`signal: ([a-z ]+[a-z])|^g?make.*\] Error (13\d)$|(?:^|signal:? (?:\d+, )?)(SIG[A-Z]+):`)
)

// signalIn names the signal that a line reports, if any.
func signalIn(line string) string {
	if !scan.Contains(line, "ault", "Abort", "Bus e", "Illegal", "Floating", "Killed", "SIG", "signal", "Error 13") {
		return ""
	}
	match := signalPattern.FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	return signalWords[strings.ToLower(match[1]+match[2]+match[3])] + match[4]
}
