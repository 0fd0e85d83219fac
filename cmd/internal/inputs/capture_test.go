package inputs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/testrepo"
	"github.com/git-culprit/git-culprit/state"
)

func TestInputsAreTakenOnce(t *testing.T) {
	repo := testrepo.New(t, `commit a; echo : >t.sh; commit b; echo 1 >data; printf '\177ELF' >app`)
	s := repo.Session("a", "b", state.Settings{Exec: "sh t.sh data app"})
	captured, err := Capture(t.Context(), repo.Git, s)
	if err != nil {
		t.Fatal(err)
	}
	if s.Carried, err = captured.Save(); err != nil {
		t.Fatal(err)
	}
	if name := Edited(repo.Git, s); name != "" {
		t.Errorf("%s counts as edited", name)
	}
	repo.Write("data", "later\n")

	check, err := Check(repo.Git, s)
	if err != nil || !slices.Equal(check.Copy, []string{"data"}) || !slices.Equal(check.Supply, []string{"t.sh"}) {
		t.Fatalf("got %+v: %v", check, err)
	}
	if kept, _ := os.ReadFile(filepath.Join(check.Files, "data")); string(kept) != "1\n" || Edited(repo.Git, s) != "data" {
		t.Errorf("the copy holds %q, and %q counts as edited", kept, Edited(repo.Git, s))
	}
}

func TestInputsThatCannotWorkAreRefused(t *testing.T) {
	repo := testrepo.New(t, `mkdir dir; echo 1 >dir/file; commit a; commit b`)
	for want, settings := range map[string]state.Settings{
		"cannot bring gone": {Copy: []string{"gone"}},
		"covers it already": {Copy: []string{"dir/file"}, Link: []string{"dir"}},
		"changes nothing":   {Patch: []string{"b"}},
		"no parent":         {Patch: []string{"a"}},
	} {
		_, err := Capture(t.Context(), repo.Git, repo.Session("a", "b", settings))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
