package advice

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
)

func TestCommandsAreQuotedForAShell(t *testing.T) {
	search := Command{
		Dir: "my dir", Verb: "run", Good: []string{"v1"}, Bad: "v2",
		Options: []Option{Switch("fresh"), Set("j", "2"), Set("launcher", "")}, Check: []string{"sh", "-c", "it's $x"},
	}
	for want, a := range map[string]Advice{
		`try: git -C 'my dir' culprit run v1..v2 --fresh -j 2 --launcher '' -- sh -c 'it'\''s $x'`: Try("try", search),
		`fix: git culprit run --session 1a --patch <commit>`:                                       Try("fix", Resume("1a", Fill("patch", "<commit>"))),
		`deepen: git fetch`: TryShell("deepen", "git fetch"),
		`wait 3 days`:       Say("wait %d days", 3),
	} {
		var got string
		data, err := json.Marshal(a)
		if err := errors.Join(err, json.Unmarshal(data, &got)); err != nil || got != want {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}

func TestAdviceSurvivesWrapping(t *testing.T) {
	inner := With(fs.ErrNotExist, "first")
	err := Attach(fmt.Errorf("open it: %w", inner), Try("second", On("1a", "reset")))
	want := []string{"first", "second: git culprit reset --session 1a"}
	if got := Lines(Of(err)); !slices.Equal(got, want) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %q for %v", got, err)
	}
	if len(Of(inner)) != 1 || With(nil, "nothing") != nil {
		t.Error("attaching advice changed another error")
	}
}
