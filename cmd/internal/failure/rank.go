package failure

import (
	"path"
	"regexp"
	"strconv"
	"strings"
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
		time duration assertions`)
	// buildSteps start the lines that an incremental build prints on some commits only.
	buildSteps = wordSet(`cc gcc g++ c++ clang clang++ ld ar ranlib libtool: ccache javac rustc rm mkdir touch cp mv
		ln CC CXX LD AR LINK GEN CCLD CXXLD Compiling Finished Downloading Downloaded Updating Blocking Consolidate
		Scanning`)
	noiseStarts = []string{
		"ok ", "ok\t", "PASS", "--- PASS", "=== ", "?   \t", "✓", "✔", // tests that pass
		"go: downloading", "goroutine ", "Node.js v", "warning", "In file included from", "--> ", "= note",
		"npm ERR!", "npm error", "npm warn", "npm WARN", "npm notice", "ELIFECYCLE", // wrappers
		"make:", "make[", "gmake:", "gmake[", "ninja: ",
	}
)

// isNoise recognises lines that tell nothing about a failure: passing tests, steps of
// a build with their warnings, and what wrappers add to any failure.
func isNoise(content string) bool {
	first, rest, _ := strings.Cut(content, " ")
	if strings.HasPrefix(first, "/") && rest != "" {
		first = path.Base(first)
	}
	switch {
	case hasAnyPrefix(content, noiseStarts...) || buildSteps[first] || isCodeFrame(content):
		return true
	case content[0] == '[' && containsAny(content, "] Building ", "] Linking ", "] Built ", "] Compiling "):
		return true
	case hasAnyPrefix(content, "!!!", "===") && containsAny(content, "summary", "Interrupted"):
		return true // pytest
	}
	return strings.Contains(content, ": ") && containsAny(content, ": warning: ", ": note: ", ": In function")
}

// rankByWords returns the rank of a line that is no build error, and whether all its
// words are generic.
func rankByWords(content string) (r rank, generic bool) {
	generic = true
	words := 0
	var buffer [16]byte
	for i := 0; i < len(content); i++ {
		if !isLetter(content[i]) {
			continue
		}
		end := span(content, i, isWord)
		word := content[i:end]
		isUnit := i > 0 && isDigit(content[i-1])
		i = end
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
	if hasAnyPrefix(content, "not ok", "E   ") && words > 0 { // TAP, pytest
		return alarm, false
	}
	// In "error 404" or "FAIL: test 7" the number is all that tells. Counts come first.
	isNumbered := r == alarm && words <= 2 && !isDigit(content[0]) && isDigit(content[len(content)-1])
	if words == 0 {
		return plain, !strings.ContainsAny(content, "0123456789")
	}
	return r, generic && !isNumbered
}

var buildErrorPattern = regexp.MustCompile(strings.Join([]string{
	`^(vet: )?\S+\.go:\d+:\d+: `, `\[(build|setup) failed\]`, `^go: .*(go\.mod|go\.sum|requires go)`, // Go
	`^\S+:\d+(:\d+)?: (fatal )?error: `, `^\S+: (fatal )?error: .*No such file`, // C, Java
	`undefined reference to|multiple definition of|[Uu]ndefined symbols?\b`,
	`ld returned \d+ exit status|linker command failed|No rule to make target|^CMake Error`,
	`^error\[E\d+\]|^error: could not compile`, `\berror (TS|CS|C|LNK)\d{4}\b`,
	`COMPILATION ERROR|Compilation (failed|error)`,
	`\b(Syntax|Indentation|Tab|Import|ModuleNotFound|Name|Reference|Load)Error(:| while| \[)`,
	`Cannot find (module|package)|Failed to (parse source|load url|resolve import)|Transform failed with`,
}, "|"))

// IsBuildError reports whether a line is an error of a compiler, a linker or a loader.
func IsBuildError(line string) bool {
	// The pattern is slow, and each of its branches needs one of these.
	mayBe := containsAny(line, "rror", "go:", "ndefined ", "ailed", "ERROR", "Cannot find", "definition of", "No rule")
	return mayBe && buildErrorPattern.MatchString(line)
}

var (
	// signalWords are what shells, make, Go and cargo call the signals of a crash.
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
	if !containsAny(line, "ault", "Abort", "Bus e", "Illegal", "Floating", "Killed", "SIG", "signal", "Error 13") {
		return ""
	}
	match := signalPattern.FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	return signalWords[strings.ToLower(match[1]+match[2]+match[3])] + match[4]
}

// isFrame recognises a line of a stack trace that starts with the innermost call.
func isFrame(line, content string) bool {
	number, _, _ := strings.Cut(content, " ")
	switch {
	case strings.HasPrefix(strings.TrimLeft(content, "# "), "at "):
		return strings.Contains(line, "  at ") || line[0] == '\t' // JavaScript, Java, Rust
	case strings.HasPrefix(number, "#") || strings.HasSuffix(number, ":") && content != line:
		_, err := strconv.Atoi(strings.Trim(number, "#:"))
		return err == nil // sanitizers, Rust
	case strings.HasPrefix(line, "\t"):
		return strings.Contains(line, ".go:")
	}
	isGoCall := strings.HasSuffix(line, ")") && strings.ContainsAny(number, "./") && strings.Contains(number, "(")
	return isGoCall && content == line || hasAnyPrefix(line, "created by ", "panic({")
}

// isRuntimeFrame recognises frames that any crash has, or that only give a place.
func isRuntimeFrame(line, content string) bool {
	return hasAnyPrefix(line, "\t/", "runtime.", "testing.", "panic(") ||
		containsAny(content, "node:", "core::", "__rust", "/rustc/")
}
