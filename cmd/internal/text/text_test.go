package text

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

var awkward = []string{"plain", "", "two words", "it's", `"$HOME"`, "`id`", "*", "~", `back\slash`, "a\nb", "#", "é;&"}

func TestQuoteSurvivesTheShell(t *testing.T) {
	out, err := exec.Command("sh", "-c", `printf '%s|' `+Quote(awkward...)).Output()
	if want := strings.Join(awkward, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestUnquote(t *testing.T) {
	var got []string
	for w, err := range syntax.NewParser().WordsSeq(strings.NewReader(Quote(awkward...) + ` a\ b "c\"\d" x$y`)) {
		if err != nil {
			t.Fatal(err)
		}
		if word, plain := Unquote(w); plain {
			got = append(got, word)
		}
	}
	if want := append(slices.Clone(awkward), "a b", `c"\d`); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLines(t *testing.T) {
	got := Lines("\x1b[31mred\x1b[0m\r\n10%\r100%\n\x1b]8;;x\x1b\\link\x9b\u202e\x1bc\n\n")
	if want := []string{"red", "100%", "link\ufffd"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
