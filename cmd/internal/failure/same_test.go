package failure

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/state"
)

func TestSame(t *testing.T) {
	const goFailure = "--- FAIL: TestSum (0.01s)\n    sum_test.go:8: got 3, want 4\nFAIL\nFAIL\tapp\t0.004s\nok  \tapp/b\t0.1s\nFAIL\n"
	const pytest = "=== FAILURES ===\nE   assert 3 == 4\n/tmp/pytest-1/a.py:7: AssertionError\nFAILED a.py::test_sum\n1 failed, 7 passed in 0.12s\n"
	for _, c := range []struct {
		name, culprit, parent, output string
		same, unbuilt                 bool
	}{
		{
			name: "other times and line numbers", culprit: goFailure, same: true,
			output: "--- FAIL: TestSum (1.50s)\r\n    sum_test.go:19: got 3, want 4\r\n\x1b[31mFAIL\x1b[0m\r\nFAIL\tapp\t2.5s\r\n",
		},
		{
			name: "other test", culprit: goFailure,
			output: "--- FAIL: TestMax (0.01s)\n    sum_test.go:8: got 3, want 4\nFAIL\nFAIL\tapp\t0.004s\n",
		},
		{
			name: "a new expectation without its code", culprit: goFailure,
			output: "--- FAIL: TestSum (0.01s)\n    sum_test.go:8: got 2, want 4\nFAIL\nFAIL\tapp\t0.004s\n",
		},
		{
			name: "Go does not compile", culprit: goFailure, unbuilt: true,
			output: "# app\n./sum.go:4:2: undefined: max\nFAIL\tapp [build failed]\nFAIL\n",
		},
		{name: "one package does not compile", culprit: goFailure, output: goFailure + "FAIL\tapp/b [build failed]\n", unbuilt: true},
		{name: "silent, and C does not link", output: "a.c:(.text+0x5): undefined reference to `twice'\n", unbuilt: true},
		{name: "silent, and an unknown tool complains", output: "frob: error in line 3\n"},
		{name: "silent, with a warning", output: "a.c:3:1: warning: unused variable 'x'\n", same: true},
		{
			name: "the build error is the bug", culprit: "./a.go:4:2: undefined: max\n", output: "./a.go:9:2: undefined: max\n",
			same: true,
		},
		{
			name: "another build error", culprit: "./a.go:4:2: undefined: max\n", output: "./a.go:4:2: undefined: min\n",
			unbuilt: true,
		},
		{
			name: "other counts and folders", culprit: pytest, same: true,
			output: "=== FAILURES ===\nE   assert 3 == 4\n/tmp/pytest-2/a.py:9: AssertionError\nFAILED a.py::test_sum\n1 failed, 5 passed in 0.3s\n",
		},
		{name: "plain words", culprit: "cc a.c\nsum is odd\n", parent: "cc a.c\n", output: "cc b.c\nsum is odd\n", same: true},
		{name: "other plain words", culprit: "cc a.c\nsum is odd\n", parent: "cc a.c\n", output: "cc a.c\nno input\n"},
	} {
		passing := []*state.Evidence{read(c.parent)}
		same := Same(read(c.culprit), read(c.output), passing)
		unbuilt := OtherBuildError(read(c.culprit), read(c.output), passing)
		if same != c.same || unbuilt != c.unbuilt {
			t.Errorf("%s: same is %t and unbuilt %t", c.name, same, unbuilt)
		}
	}
}

func TestSameWithoutNames(t *testing.T) {
	const (
		makeError = "make: *** [Makefile:2: test] Error 1\n"
		keyError  = "Traceback (most recent call last):\n  File \"%s.py\", line %d, in main\n    run()\n" +
			"  File \"app.py\", line 3, in run\n    %s\nKeyError: 'id'\n"
		goPanic = "panic: runtime error: invalid memory address\n\ngoroutine 1 [running]:\nmain.%s(0xc000012345)\n" +
			"\t/checkout/a.go:%d +0x1d\nmain.main()\n\t/checkout/main.go:5 +0x2f\nexit status 2\n"
	)
	for _, c := range []struct {
		name, target, other string
		passing             []string
		same                bool
	}{
		{name: "both silent", same: true},
		{name: "silent behind make", target: "cc -c a.c\n./app\n" + makeError, other: "./app\n" + makeError, same: true},
		{name: "one silent", target: "total is off\n" + makeError, other: makeError},
		{name: "the other silent", target: makeError, other: "total is off\n" + makeError},
		{name: "npm's lines", target: "total is off\nnpm ERR! code 1\n", other: "no schema\nnpm ERR! code 1\n"},
		{name: "a shared verdict", target: "total is off\nRun failed, see the log\n", other: "no schema\nRun failed, see the log\n"},
		{name: "a shared ending", target: "total is off\na\nb\nc\nd\n", other: "no schema\na\nb\nc\nd\n"},
		{name: "a shared ending alone", target: "total is off\na\nb\nc\nd\n", other: "a\nb\nc\nd\n"},
		{
			name: "what passing runs print", target: "error: expected this\nnew step\ntotal is off\n",
			other: "total is off\n", passing: []string{"error: expected this\nnew step\n"}, same: true,
		},
		{name: "only what passing runs print", target: "error: expected\nbad sum\n", other: "error: expected\n", passing: []string{"error: expected\n"}},
		{name: "a second failure beside it", target: "FAIL: sum\n", other: "FAIL: max\nFAIL: sum\n", same: true},
		{name: "one of two", target: "FAIL: max\nFAIL: sum\n", other: "FAIL: sum\n"},
		{name: "numbered tests", target: "test 3 failed\n", other: "test 7 failed\n"},
		{name: "a respelled word", target: "panic: m.Box is not m.Checker: missing method\n", other: "panic: m.Box is not m.Checkr: missing method\n", same: true},
		{name: "one more word", target: "error: the total of the cart is now off\n", other: "error: the total of the cart is off\n", same: true},
		{name: "one more label", target: "what():  no such key\n", other: "what():  lib: error at line 0: no such key\n", same: true},
		{name: "one label fewer", target: "error: open cart: no such key\n", other: "error: no such key\n", same: true},
		{name: "another label", target: "error: open cart: no such key\n", other: "error: open till: no such key\n"},
		{name: "a label before a name", target: "FAIL: sum\n", other: "FAIL: tax: sum\n"},
		{name: "a mark for each test", target: "• • ✘ •  (3 / 4)\nFAIL: sum\n", other: "• ✘ •  (2 / 3)\nFAIL: sum\n", same: true},
		{name: "a count after its word", target: "sum is wrong\nFAILED: 1\n", other: "max is wrong\nsum is wrong\nFAILED: 2\n", same: true},
		{
			name: "counts in columns", same: true,
			target: "FAIL: sum\na.test: Total 9  Passed 8  Failed 1\n", other: "FAIL: sum\na.test: Total 7  Passed 5  Failed 2\n",
		},
		{name: "a status as a value", target: "request failed: 404\n", other: "request failed: 500\n"},
		{name: "a spinner", target: " ⠸ cart › sum\nFAIL: sum\n", other: " ⠧ cart › sum\nFAIL: sum\nerror: no tax\n", same: true},
		{name: "marks before a line", target: "..F...#<Map>\nerror: no sum\n", other: "....#<Map>\nerror: no sum\n", same: true},
		{name: "another word", target: "error: the total of the cart is off\n", other: "error: the tax of the cart is off\n"},
		{name: "a name with one more letter", target: "AppTest > items FAILED\n", other: "AppTest > item FAILED\n"},
		{name: "a count as a value", target: "error: expected 3 errors, got 2\n", other: "error: expected 3 errors, got 1\n"},
		{name: "numbered cases", target: "FAIL: case 3\n", other: "FAIL: case 7\n"},
		{name: "numbered after a colon", target: "error: got:3\n", other: "error: got:4\n"},
		{name: "the project's version", target: "error: no lib for `app v1.0.20 (/x)`\n", other: "error: no lib for `app v1.2.0 (/x)`\n", same: true},
		{name: "a version as a value", target: "error: got v1.0.20\n", other: "error: got v1.2.0\n"},
		{name: "counts", target: "FAIL: sum\n1 of 40 tests failed\n", other: "FAIL: sum\n2 of 38 tests failed\n", same: true},
		{
			name: "times, ports, folders and addresses", same: true,
			target: "2024-01-02T03:04:05.6Z error: 127.0.0.1:40123 gave /tmp/a1/x at 0xc000123456 after 1m2.5s (pid 31234)\n",
			other:  "2025-11-12T13:14:15.7Z error: 127.0.0.1:39876 gave /tmp/zz/y at 0xc000abcdef after 20 ms (pid 877123)\n",
		},
		{name: "a crash, as two shells put it", target: "Segmentation fault\n", other: "t.sh: line 3: 123 Segmentation fault (core dumped) ./app\n", same: true},
		{name: "two crashes behind make", target: "make: *** [test] Segmentation fault\n", other: "make: *** [test] Aborted\n"},
		{name: "a crash or a plain failure behind make", target: "make: *** [test] Error 139\n", other: makeError},
		{name: "other callers", target: fmt.Sprintf(keyError, "a", 1, "user['id']"), other: fmt.Sprintf(keyError, "b", 9, "user['id']"), same: true},
		{name: "an exception elsewhere", target: fmt.Sprintf(keyError, "a", 1, "user['id']"), other: fmt.Sprintf(keyError, "a", 1, "cart['id']")},
		{name: "a panic that moved", target: fmt.Sprintf(goPanic, "sum", 3), other: fmt.Sprintf(goPanic, "sum", 30), same: true},
		{name: "a panic elsewhere", target: fmt.Sprintf(goPanic, "sum", 3), other: fmt.Sprintf(goPanic, "max", 3)},
		{
			name: "the first of two build errors", same: true,
			target: "a.c:3:1: error: expected ';'\nb.c:1:1: error: no type\n", other: "a.c:5:1: error: expected ';'\n",
		},
	} {
		var passing []*state.Evidence
		for _, output := range c.passing {
			passing = append(passing, read(output))
		}
		if got := Same(read(c.target), read(c.other), passing); got != c.same {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

// Each runner prints some of the failures "old" and "real", with its counts, numbers and marks.
func TestOverlappingFailuresWithoutNames(t *testing.T) {
	each := func(failing []string, format string) (out string) {
		for i, name := range failing {
			out += strings.NewReplacer("NAME", name, "NUMBER", strconv.Itoa(i+1)).Replace(format)
		}
		return out
	}
	for runner, print := range map[string]func(failing []string) string{
		"minitest": func(failing []string) string {
			marks := strings.Repeat(".", len(fmt.Sprint(failing))) + strings.Repeat("F.", len(failing))
			return fmt.Sprintf("Run options: --seed %d\n\n# Running:\n\n%s\n\n%s9 runs, 9 assertions, %d failures, 0 errors, 0 skips\n", len(marks), marks,
				each(failing, "  NUMBER) Failure:\nT#test_NAME [t.rb:4]:\nExpected: 0\n  Actual: 1\n\n"), len(failing))
		},
		"gradle": func(failing []string) string {
			if len(failing) == 0 {
				return "> Task :test\nBUILD SUCCESSFUL in 3s\n"
			}
			return fmt.Sprintf("> Task :test\n%s2 tests completed, %d failed\n\nFAILURE: Build failed with an exception.\n",
				each(failing, "AppTest > NAME FAILED\n    java.lang.AssertionError at AppTest.java:3\n\n"), len(failing))
		},
		"maven": func(failing []string) string {
			return fmt.Sprintf("[ERROR] Tests run: 5, Failures: %d, Errors: 0, Time elapsed: 0.2 s <<< FAILURE! - in a.T\n%s", len(failing),
				each(failing, "[ERROR] NAME(a.T)  Time elapsed: 0 s  <<< FAILURE!\njava.lang.AssertionError\n\tat a.T.NAME(T.java:9)\n"))
		},
		"prove": func(failing []string) string {
			return fmt.Sprintf("%s# Looks like you failed %d test%s of 6.\nFailed %[2]d/6 subtests\n  Failed tests:  2-%[2]d\n",
				each(failing, "#   Failed test 'NAME'\n#   at a.t line 5.\n"), len(failing), "s"[:min(1, len(failing)/2)])
		},
		"rspec": func(failing []string) string {
			return fmt.Sprintf("Failures:\n\n%s2 examples, %d failure%s\n\nFailed examples:\n\n%s",
				each(failing, "  NUMBER) App NAME\n     Failure/Error: expect(x).to eq 0\n       expected: 0\n"), len(failing),
				"s"[:min(1, len(failing)/2)], each(failing, "rspec ./a_spec.rb:4 # App NAME\n"))
		},
	} {
		for _, prefix := range []string{"", "web-1  | ", "@shop/cart:test: "} {
			run := func(failing ...string) *state.Evidence {
				return read(prefix + strings.ReplaceAll(print(failing), "\n", "\n"+prefix))
			}
			passing := []*state.Evidence{run()}
			target, both, old := run("real"), run("old", "real"), run("old")
			got := [4]bool{
				Same(target, both, passing), Same(target, old, passing),
				Beside(target, old, []*state.Evidence{target, both}, passing), Beside(target, old, []*state.Evidence{target}, passing),
			}
			if want := [4]bool{true, false, true, false}; got != want {
				t.Errorf("%s behind %q: got %t, want %t", runner, prefix, got, want)
			}
		}
	}
}

func TestAShorterFormIsNotBesideTheFailure(t *testing.T) {
	target := read("loading the cart\nFAIL: wrong sum\nerror: see the log\n")
	if Beside(target, read("FAIL: wrong sum\n"), []*state.Evidence{target}, nil) {
		t.Error("a run that only prints less was taken for another failure")
	}
}

func TestAnAssertionIsToldByItsMessage(t *testing.T) {
	e := read("node:assert:90\n  throw new AssertionError(obj);\n  ^\n\nAssertionError [ERR_ASSERTION]: the total is wrong\n")
	if lines := Telling(e, nil); !strings.HasSuffix(lines[0], "the total is wrong") {
		t.Errorf("got %q", lines)
	}
}

func TestTellingPutsTheFailureFirst(t *testing.T) {
	passing := read("starting\ncleaning up\n")
	target := read("cc -c a.c\nstarting\nloaded the cart\nFAIL: wrong sum\ncleaning up\nmake: *** [test] Error 1\n")
	if diff := cmp.Diff([]string{"FAIL: wrong sum", "loaded the cart"}, Telling(target, []*state.Evidence{passing})); diff != "" {
		t.Error(diff)
	}
	if lines := Telling(passing, []*state.Evidence{passing}); lines != nil {
		t.Errorf("a silent failure tells %q", lines)
	}
}

func TestOutputDistance(t *testing.T) {
	long := numbered("row %d\n", 5000)
	wide := strings.Repeat("cell, ", 5000)
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"took 9ms\ntotal 10\n", "took 12345ms\ntotal 10\n", true},
		{"12:00:01 <A at 0x7f0012345678> in /checkout/a\n", "13:59:59 <A at 0x7f00aaaaaaaa> in a\n", true},
		{"ok  \tapp\t0.01s\n", "ok  \tapp\t(cached)\n", true},
		{"in 1ms " + wide, "in 1000ms " + wide, true},
		{"total 10\n", "total 11\n", false},
		{"mask 0xff\n", "mask 0xfe\n", false},
		{"user 10\n", "user 11\n", false},
		{"width 10 m\n", "width 11 m\n", false},
		{"a\nb\n", "b\na\n", false},
		{strings.Repeat("a\n", 9), strings.Repeat("a\n", 10), false},
		{long + "x\n" + long, long + "y\n" + long, false},
		{wide + "1", wide + "2", false},
	} {
		if distance := OutputDistance(read(c.a), read(c.b)); (distance == 0) != c.same || distance > 1 {
			t.Errorf("%.40q and %.40q are %v apart", c.a, c.b, distance)
		}
	}
	near := OutputDistance(read(long), read(numbered("row %d\n", 4500)))
	far := OutputDistance(read(long), read(numbered("row %d\n", 500)))
	if near > 0.2 || far < 0.8 {
		t.Errorf("a tenth of the lines gives %v, and nine tenths %v", near, far)
	}
}

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestTheNumberOfAThreadTellsNothing(t *testing.T) {
	short := gistOf("thread 'main' (783) panicked at src/main.rs:1:13:", true)
	long := gistOf("thread 'main' (1218) panicked at src/main.rs:1:13:", true)
	if short != long {
		t.Errorf("%q differs from %q", short, long)
	}
}

func TestARunningCountTellsOnlyByItsNumber(t *testing.T) {
	repainted := func(times int) string {
		return strings.Repeat("⠸ errors › open\n1 failed\n\n", times) + "FAIL: tax\n"
	}
	old, more := read(repainted(9)), read(repainted(4)+"cart › sum\n2 failed\n")
	if !FailsMore(more, old) || FailsMore(old, read(repainted(4))) {
		t.Errorf("it counts %d failures, and %d with one more", old.Signature.Alarms, more.Signature.Alarms)
	}
}
