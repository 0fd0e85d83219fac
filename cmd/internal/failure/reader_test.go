package failure

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

func TestStatusInOddOutput(t *testing.T) {
	const (
		goOther    = "--- FAIL: TestOther (0.00s)\nFAIL\nFAIL\tapp\t0.1s\n"
		pyOther    = "=== short test summary info ===\nFAILED a.py::test_other - boom\n1 failed, 1 passed in 0.1s\n"
		goSibling  = "--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/other (0.00s)\n"
		tapAsserts = "# Subtest: a.js\n    # Subtest: routes\n        ok 1 - is equal\n    ok 1 - routes\nok 1 - a.js\n1..1\n"
		goEnd      = "FAIL\nFAIL\tapp\t0.1s\n"
		jestFailed = "FAIL %s\n  ● login\n\n    Expected: 200\n\nTest Suites: 1 failed, 1 total\n"
	)
	goTest := state.Test{Runner: "go", Suite: "app", Name: "TestA"}
	goSubtest := state.Test{Runner: "go", Suite: "app", Name: "TestA/x"}
	setUp := func(title string) string {
		return "=== ERRORS ===\n__ " + title + " __\nE  no fixture\n=== short test summary info ===\nERROR a.py::test_a\n1 error in 0.1s\n"
	}
	twins := "TAP version 13\nnot ok 1 - works\n  ---\n  duration_ms: 1\n  location: '/checkout/a.test.js:1:1'\n  ...\n" +
		"ok 2 - works\n  ---\n  duration_ms: 1\n  ...\n1..2\n"
	moved := read(fmt.Sprintf(jestFailed, "new.test.js")).Failed[0]
	for _, c := range []struct {
		name, output string
		test         state.Test
		want         Status
	}{
		{"no runner", "boom\n", goTest, Unknown},
		{"another test fails", goOther, goTest, Inferred},
		{"-failfast may hide in a script", "=== RUN   TestOther\n" + goOther, goTest, Inferred},
		{"it is listed as passed", "=== RUN   TestA\n--- PASS: TestA (0s)\n" + goOther, goTest, Passed},
		{"its namesake fails in another package", strings.ReplaceAll(goOther, "TestOther", "TestA"), state.Test{Runner: "go", Suite: "app/b", Name: "TestA"}, NotReached},
		{"a subtest fails", goSibling + goEnd, goTest, Failed},
		{"a sibling fails", goSibling + goEnd, goSubtest, Inferred},
		{"the parent gives up after a sibling", goSibling + "    a_test.go:9: giving up\n" + goEnd, goSubtest, NotReached},
		{"the parent fails by itself", "--- FAIL: TestA (0.00s)\n" + goEnd, goSubtest, NotReached},
		{"a result that a test logs", "--- FAIL: TestB (0.00s)\n    b_test.go:3: \n        --- FAIL: TestA (0.00s)\n" + goEnd, goTest, Inferred},
		{"a result that a passing test prints", "--- FAIL: TestA (0.00s)\nPASS\nok  \tapp\t0.1s\n", goTest, Inferred},
		{"output without a line break", "loading...--- FAIL: TestA (0.00s)\n" + goEnd, goTest, Failed},
		{"cut off", "=== RUN   TestB\n", goTest, NotReached},
		{"the only start of pytest", pyOther, state.Test{Runner: "pytest", Suite: "b.py", Name: "test_b"}, Inferred},
		{"its second start never came", pyOther, state.Test{Runner: "pytest", Suite: "b.py", Name: "test_b", Run: 1}, NotReached},
		{"pytest names no failure", "1 failed, 1 passed in 0.1s\n", state.Test{Runner: "pytest", Suite: "b.py", Name: "test_b"}, Unknown},
		{"before its file was renamed", fmt.Sprintf(jestFailed, "old.test.js"), moved, Failed},
		{
			"a log line passes for a title", "\n  auth\n{\n  id: 1\n}\n    ✔ login\n\n  1 passing (1ms)\n",
			state.Test{Runner: "mocha", Name: "auth > login"},
			Inferred,
		},
		{
			"an old mocha joins the titles of a report", "\n  auth\n    ✓ login\n\n  1 passing (1ms)\n",
			read("\n  auth\n    1) login\n\n  0 passing (1ms)\n  1 failing\n\n  1) auth login:\n     Error: no\n").Failed[0], Passed,
		},
		{
			"a name with a port in it", "--- FAIL: TestA (0s)\n    --- FAIL: TestA/127.0.0.1:40001 (0s)\n" + goEnd,
			read("--- FAIL: TestA (0s)\n    --- FAIL: TestA/127.0.0.1:51234 (0s)\n" + goEnd).Failed[0], Failed,
		},
		{"another test panics", "--- FAIL: TestB (0s)\npanic: boom [recovered]\nFAIL\tapp\t1s\n", goTest, NotReached},
		{"it cannot be set up", setUp("ERROR at setup of test_a"), state.Test{Runner: "pytest", Suite: "a.py", Name: "test_a"}, NotReached},
		{"the set-up is what fails", setUp("ERROR at setup of test_a"), read(setUp("ERROR at setup of test_a")).Failed[0], Failed},
		{
			"a subtest of pytest", "=== test session starts ===\na.py::test_a PASSED\n=== short test summary info ===\n" +
				"SUBFAILED[x - y] (k=2) a.py::test_a - boom\n1 failed, 1 passed, 1 subtests passed in 0.1s\n",
			state.Test{Runner: "pytest", Suite: "a.py", Name: "test_a"},
			Failed,
		},
		{"the twin that fails", twins, state.Test{Runner: "node", Suite: "a.test.js", Name: "works"}, Failed},
		{"the other twin", twins, state.Test{Runner: "node", Suite: "b.test.js", Name: "works"}, Inferred},
		{"an assertion that is only made to fail", tapAsserts, state.Test{Runner: "tap", Name: "a.js > routes > must not get here"}, Passed},
		{"a test beside it", tapAsserts, state.Test{Runner: "tap", Name: "a.js > other"}, Absent},
		{"fewer results than planned", "1..3\nok 1 - a\nnot ok 2 - b\n", state.Test{Runner: "tap", Name: "c"}, NotReached},
	} {
		if got := StatusOf(read(c.output), c.test); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	Trim(nil, nil)
	if got := StatusOf(nil, goTest); got != Unknown {
		t.Errorf("without evidence: got %s", got)
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		test    state.Test
		yes, no []string
	}{
		{
			state.Test{Runner: "go", Suite: "example.com/shop/auth", Name: "TestDivide/by_zero"},
			[]string{"TestDivide", "TestDivide/by zero", "^TestDivide$/^by_zero$", "auth.TestDivide", "testdivide"},
			[]string{"", "TestDiv", "cart.TestDivide", "TestDivide/one", "/"},
		},
		{
			state.Test{Runner: "pytest", Suite: "tests/test_a.py", Name: "TestB::test_c[1.5]"},
			[]string{"test_c", "test_c[1.5]", "TestB.test_c", "tests/test_a.py::TestB::test_c[1.5]", "./tests/test_a.py"},
			[]string{"test", "test_c[2]", "test_cd"},
		},
		{
			state.Test{Runner: "unittest", Suite: "tests.Auth", Name: "test_login"},
			[]string{"test_login", "Auth.test_login", "test_login (tests.Auth)", "test_login (tests.Auth.test_login)"},
			[]string{"Cart.test_login", "test_log"},
		},
		{
			state.Test{Runner: "jest", Suite: "a.test.js", Name: "cart > adds (a+b)"},
			[]string{"adds (a+b)", "cart › adds (a+b)", "cart adds (a+b)", "cart"},
			[]string{"adds", ".*"},
		},
	} {
		for _, typed := range slices.Concat(c.yes, c.no) {
			if got := Matches(c.test, typed); got != slices.Contains(c.yes, typed) {
				t.Errorf("%q for %s: got %t", typed, c.test.ID(), got)
			}
		}
	}
}

func TestExcerptShowsTheFailure(t *testing.T) {
	for output, want := range map[string][]string{
		"FAIL: test_refund\n" + numbered("ok %d\n", 40): {"FAIL: test_refund"},
		numbered("cc -c f%d.c\n", 40) + "./app\nmake: *** [test] Segmentation fault\n": {
			"./app", "make: *** [test] Segmentation fault",
		},
		"a.c: In function 'f':\na.c:2:9: error: expected ';'\n    2 | int x\n      |      ^\nmake: *** [app] Error 1\n": {
			"a.c:2:9: error: expected ';'", "    2 | int x", "      |      ^",
		},
		"total is \x1b[31moff\x1b[0m\x07\n": {"total is off\ufffd"},
	} {
		if diff := cmp.Diff(want, read(output).Lines); diff != "" {
			t.Errorf("%.30q:\n%s", output, diff)
		}
	}
}

func TestErrorFiles(t *testing.T) {
	for output, want := range map[string][]string{
		"a.c:1:1: warning: unused\nsrc/b.c:2:9: error: expected ';'\n/usr/include/c.h:1:1: error: no\n": {"src/b.c"},
		"main.c:(.text+0x5): undefined reference to `sum'\n":                                            {"main.c"},
		"# app\n./a.go:4:2: undefined: max\n/checkout/b/b.go:1:1: expected 'package'\n":                 {"a.go", "b/b.go"},
		"src/a.ts(3,1): error TS2304: Cannot find name 'x'.\n":                                          {"src/a.ts"},
		"error: expected `;`\n --> src/a.rs:2:5\n\nerror: could not compile `shop`\n":                   {"src/a.rs"},
		"  File \"/checkout/a.py\", line 1\n    import b\nModuleNotFoundError: No module named 'b'\n":   {"a.py"},
	} {
		e := read(output)
		if diff := cmp.Diff(want, e.ErrorFiles); diff != "" || !e.Unbuilt {
			t.Errorf("%.30q: unbuilt is %t\n%s", output, e.Unbuilt, diff)
		}
	}
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestLongOutputIsReadWholeAndKeptSmall(t *testing.T) {
	r := NewReader()
	flood := func() {
		fmt.Fprint(r, numbered("worker w%d had an error\n", 5000), strings.Repeat("x", 1<<20), "\n")
	}
	flood()
	before := heapInUse()
	fmt.Fprint(r, "--- FAIL: TestA (0.00s)\n    a_test.go:3: boom\nFAIL\nFAIL\tapp\t1s\n")
	for range 4 {
		flood()
	}
	if grown := heapInUse() - before; grown > 1<<19 {
		t.Errorf("memory grew by %d bytes", grown)
	}
	e := r.Evidence()
	if len(e.Failed) != 1 || e.Failed[0].ID() != "go:app:TestA" {
		t.Errorf("got %+v", e.Failed)
	}
	if stored, _ := json.Marshal(e); len(stored) > 8<<10 {
		t.Errorf("the evidence takes %d bytes", len(stored))
	}
}

func TestATestBeyondTheListsIsNotTakenForAbsent(t *testing.T) {
	e := read("1..601\n" + numbered("ok 1 - %d"+strings.Repeat(" long", 1600)+"\n", 599) + "ok 600 - late\nnot ok 601 - last\n")
	for name, want := range map[string]Status{"0" + strings.Repeat(" long", 1600): Passed, "late": Inferred, "last": Failed} {
		if got := StatusOf(e, state.Test{Runner: "tap", Name: name}); got != want {
			t.Errorf("%.10s: got %s", name, got)
		}
	}
}

func TestEveryFailureIsNamed(t *testing.T) {
	const count = 3 * testlog.MaxDetailed
	e := read(numbered("not ok 1 - test %d\n", count))
	Trim(e, nil)
	if last := (state.Test{Runner: "tap", Name: fmt.Sprint("test ", count-1)}); len(e.Failed) != count || StatusOf(e, last) != Failed {
		t.Errorf("%d tests fail, and the last is %s", len(e.Failed), StatusOf(e, last))
	}
}

func TestTwinsGetLongerNames(t *testing.T) {
	e := read("--- FAIL: TestParse (0s)\nFAIL\nFAIL\tapp/a\t1s\n--- FAIL: TestParse (0s)\n--- FAIL: TestB (0s)\nFAIL\nFAIL\tapp/b\t1s\n")
	if got := fmt.Sprint(e.Failed); got != "[app/a > TestParse app/b > TestParse TestB]" {
		t.Errorf("got %s", got)
	}
	if name := e.Failed[0].String(); !Matches(e.Failed[0], name) || Matches(e.Failed[1], name) {
		t.Errorf("%q does not pick one of them", name)
	}
}

func TestEachCacheGetsItsOwnAdvice(t *testing.T) {
	turbo := read("a:test: cache hit, replaying logs 1f2e\n")
	env, note := Uncached([]*state.Evidence{nil, turbo}, "turbo run test", nil)
	if advice := CacheAdvice(turbo); !slices.Equal(env, []string{"TURBO_FORCE=true"}) || strings.Contains(note+advice, "go test") {
		t.Errorf("got %q, %q and %q", env, note, advice)
	}
	seen := []*state.Evidence{read("ok  \tapp\t(cached)\n")}
	if env, _ := Uncached(seen, "make", []string{"GOFLAGS=-run=A"}); !slices.Equal(env, []string{"GOFLAGS=-run=A -count=1"}) {
		t.Errorf("got %q", env)
	}
	if env, _ := Uncached(seen, "go test -count=2", nil); env != nil {
		t.Errorf("the user's count gives way to %q", env)
	}
}

// Whatever the output is and however it arrives, its evidence is the same, survives
// being stored, and cannot steer a terminal.
func FuzzReader(f *testing.F) {
	for project := range asked {
		for _, file := range recorded(f, project)[:3] {
			f.Add(string(file.Data), uint8(7))
		}
	}
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		e := read(output)
		r := NewReader("/checkout")
		for chunk := range slices.Chunk([]byte(output), int(size)+1) {
			fmt.Fprintf(r, "%s", chunk)
		}
		stored, _ := json.Marshal(r.Evidence())
		var loaded *state.Evidence
		if err := json.Unmarshal(stored, &loaded); err != nil {
			t.Fatal(err)
		}
		if whole, _ := json.Marshal(e); string(whole) != string(stored) {
			t.Fatalf("whole: %s\nin pieces: %s", whole, stored)
		}
		if !Same(e, loaded, nil) || OutputDistance(e, loaded) != 0 {
			t.Error("it differs from itself")
		}
		printed := slices.Concat(e.Lines, e.ErrorFiles, Telling(e, nil))
		for _, test := range e.Failed {
			printed = append(append(printed, test.ID(), test.At), test.Lines...)
			if StatusOf(loaded, test) != Failed || !Matches(test, test.ID()) {
				t.Errorf("%s is lost", test.ID())
			}
		}
		if text := strings.Join(printed, ""); strings.ContainsFunc(text, unicode.IsControl) {
			t.Errorf("%q is not safe to print", text)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	output := []byte(numbered("2025-01-02 03:04:05 INFO request %d to /api/users took 12ms and returned a page of rows\n", 10000))
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		_, _ = NewReader("/checkout").Write(output)
	}
}
