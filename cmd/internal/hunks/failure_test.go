package hunks

import "testing"

func TestFailure(t *testing.T) {
	const goFailure = "--- FAIL: TestSum (0.01s)\n    sum_test.go:8: got 3, want 4\nFAIL\nFAIL\tapp\t0.004s\nok  \tapp/b\t0.1s\nFAIL\n"
	const pytest = "=== FAILURES ===\nE   assert 3 == 4\n/tmp/pytest-1/a.py:7: AssertionError\nFAILED a.py::test_sum\n1 failed, 7 passed in 0.12s\n"
	for _, c := range []struct {
		name, culprit, parent, output string
		code                          int
		same, unbuilt                 bool
	}{
		{
			name: "other times and line numbers", culprit: goFailure, same: true,
			output: "--- FAIL: TestSum (1.50s)\r\n    sum_test.go:19: got 3, want 4\r\n\x1b[31mFAIL\x1b[0m\r\nFAIL\tapp\t2.5s\r\n",
		},
		{name: "other exit code", culprit: goFailure, output: goFailure, code: 1},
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
		f := NewFailure([]Run{{1, c.culprit}}, []Run{{0, c.parent}})
		run := Run{1 + c.code, c.output}
		if same, unbuilt := f.Matches(run), f.Unbuilt(run); same != c.same || unbuilt != c.unbuilt {
			t.Errorf("%s: same is %t and unbuilt %t", c.name, same, unbuilt)
		}
	}
}

func TestFailureForgetsWhatItsOwnRunsDisagreeOn(t *testing.T) {
	f := NewFailure([]Run{{1, "FAIL login\nerror: user qzx\n"}, {1, "FAIL login\nerror: user wvu\n"}}, nil)
	if !f.Matches(Run{1, "FAIL login\nerror: user klm\n"}) || f.Matches(Run{1, "FAIL logout\nerror: user qzx\n"}) {
		t.Error("only the line that both runs printed should count")
	}
}

func TestOnlyANewKindOfCrashIsOne(t *testing.T) {
	f := NewFailure([]Run{{1, "AssertionError: 3\n"}}, []Run{{0, "caught a KeyError\n"}})
	for output, want := range map[string]bool{
		"AssertionError: something else\n": false, "KeyError: a\n": false, "error: wrong sum\n": false,
		"TypeError: f() takes 1 argument\n": true, "panic: nil map\n": true,
	} {
		if got := f.Crashes(Run{1, output}); got != want {
			t.Errorf("%q: got %t", output, got)
		}
	}
}
