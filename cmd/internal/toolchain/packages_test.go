package toolchain

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/state"
)

func TestOrderOfVersions(t *testing.T) {
	ordered := strings.Fields("0.9 0.10.0 1.0.0-rc.1 1.0 1.0.post1 v1.0.1 1.2rc1 1.2 10")
	for i := 1; i < len(ordered); i++ {
		if CompareVersions(ordered[i-1], ordered[i]) >= 0 {
			t.Errorf("%s is not before %s", ordered[i-1], ordered[i])
		}
	}
}

func TestMovesPairVersionsOfOneLine(t *testing.T) {
	list := func(words string) (packages []Package) {
		for word := range strings.FieldsSeq(words) {
			name, version, _ := strings.Cut(word, "@")
			packages = append(packages, Package{Name: name, Version: version})
		}
		return packages
	}
	got := Moves(list("a@1.0 a@2.0 a@2.0 b@1 gone@1 c@1.1"), list("a@2.1 a@1.0 a@0.5 b@2 c@1.1 come@1"))
	if want := []state.Move{{Name: "a", Old: "2.0", New: "2.1", HasTwin: true}, {Name: "b", Old: "1", New: "2"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAComplaintHasNoPassword(t *testing.T) {
	if got := Complaint("working\nERROR: no answer from http://me:secret@localhost/x\n"); got != "ERROR: no answer from http://localhost/x" {
		t.Errorf("got %q", got)
	}
}
