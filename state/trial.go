package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Trial is all that one run tests. It is plain data, so a run can be asked for, stored
// and recognised again in the same terms.
type Trial struct {
	Commit string `json:"commit"`
	// Onto is set if Commit is tested merged onto another.
	Onto  string `json:"onto,omitempty"`
	Edits []Edit `json:"edits,omitempty"`
	// Only is nil if the whole check is run.
	Only *Selection `json:"only,omitempty"`
}

// An Edit is one change that a trial makes to what a commit has.
type Edit struct {
	Kind EditKind `json:"kind"`
	// ID tells it from others of its kind. The other fields say how to make it.
	ID string `json:"id"`
	// From and To are the commits between which the change was made. To may be [NotCommitted].
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Pins are the versions of packages to install.
	Pins []Pin `json:"pins,omitempty"`
	// Hunks, as in "1-3,7", are those of the change that are wanted.
	Hunks string `json:"hunks,omitempty"`
	// Overwrites, of a revert, says that it wins where later commits have changed the same lines.
	Overwrites bool `json:"overwrites,omitempty"`
	// Tests are those for whose sake the change is carried.
	Tests []Test `json:"tests,omitempty"`
	Reach Reach  `json:"reach,omitempty"`
	// Without holds the IDs of the parts of those that are left out.
	Without []string `json:"without,omitempty"`
	// Paths are those that are lent, or that are not spoiled.
	Paths []string `json:"paths,omitempty"`
	// NoBuild, of inputs, leaves out the build that was chosen unasked.
	NoBuild bool `json:"no_build,omitempty"`
	// Inner is what the submodule at Path is pointed at.
	Path  string `json:"path,omitempty"`
	Inner *Trial `json:"inner,omitempty"`
	// Label, if set, is shown for a run in place of its commit's subject.
	Label string `json:"-"`
}

// A Reach says how much of a change is carried for the sake of a test.
type Reach string

// The reaches. Each has what the first has.
const (
	// TestHunks are those that name the test, or are in files that are named like tests.
	TestHunks Reach = ""
	// FileHunks are all those of the files that are named like tests.
	FileHunks Reach = "files"
	// WholeFiles takes those files as they are today, and so the older changes to them too.
	WholeFiles Reach = "whole"
	// FormerFiles puts the first into the file that an old commit has under another name.
	FormerFiles Reach = "former"
	// DataHunks adds the files that no program runs, and AllHunks every other.
	DataHunks Reach = "data"
	AllHunks  Reach = "all"
)

// An EditKind says what an [Edit] is.
type EditKind string

// The kinds of edit.
const (
	// WorkEdit is all of the user's uncommitted changes.
	WorkEdit EditKind = "work"
	// TestsEdit is what a change did to the failing tests, carried to another commit.
	TestsEdit EditKind = "tests"
	// PackagesEdit installs some packages in other versions than the commit would get.
	PackagesEdit EditKind = "packages"
	// ClockEdit sets the check's clock to noon of the day that is its ID.
	ClockEdit EditKind = "clock"
	// UnlentEdit keeps the user's packages from a commit whose own cannot be installed.
	UnlentEdit EditKind = "unlent"
	// RepairEdit is some hunks of a commit that mended the build.
	RepairEdit EditKind = "repair"
	// PartEdit gives the parent of the commit To all of that one's change, but for some runs of lines.
	PartEdit EditKind = "part"
	// BranchEdit is the work of a branch that was rebased from the commit From, and is at To.
	BranchEdit EditKind = "branch"
	// CheckoutEdit makes a probe a copy of the user's checkout: of its ignored files, and if To is
	// [NotCommitted], of all others too.
	CheckoutEdit EditKind = "checkout"
	// InputsEdit lends untracked files of the user's that the check needs. It changes no code.
	InputsEdit EditKind = "inputs"
	// SpoilEdit overwrites a commit's sources with nonsense.
	SpoilEdit EditKind = "spoiling"
	// HunksEdit makes some hunks of a change, and RevertEdit undoes some or all on later code.
	HunksEdit  EditKind = "hunks"
	RevertEdit EditKind = "revert"
	// SubmoduleEdit points a submodule at other code.
	SubmoduleEdit EditKind = "submodule"
)

// SomeHunks returns the edit that makes some hunks of the diff with that digest.
func SomeHunks(digest, hunks string) Edit {
	return Edit{Kind: HunksEdit, ID: fmt.Sprintf("%.16s %s", digest, hunks), Hunks: hunks}
}

// InSubmodule returns the edit that points a submodule at the code of a trial.
func InSubmodule(path string, inner Trial) Edit {
	label := cmp.Or(inner.Label(), fmt.Sprintf("with %s at %.7s", path, inner.Commit))
	return Edit{Kind: SubmoduleEdit, ID: path + " " + inner.Key(), Path: path, Inner: &inner, Label: label}
}

// LeavingOut returns the edit that carries the same tests without one more part.
func (e Edit) LeavingOut(part string) Edit {
	e.Without = append(slices.Clip(e.Without), part)
	e.ID += "-" + part
	return e
}

// Is reports whether two edits make the same change.
func (e Edit) Is(other Edit) bool { return e.Kind == other.Kind && e.ID == other.ID }

// A Selection is some of the check's tests, which are run without the others.
type Selection struct {
	ID    string `json:"id"`
	Tests []Test `json:"tests,omitempty"`
	// IsInOrder says that the commit has them all, and that they are to run in this order, after
	// those Before.
	IsInOrder bool   `json:"in_order,omitempty"`
	Before    []Test `json:"before,omitempty"`
	// IsList says that all tests run after all, and that the runner is to name each.
	IsList bool `json:"list,omitempty"`
	// IsPicked says that the check names them already, so that selecting them saves no time.
	IsPicked bool `json:"-"`
}

// Is reports whether two selections are the same. Either may be nil, for all tests.
func (s *Selection) Is(other *Selection) bool {
	if s == nil || other == nil {
		return s == other
	}
	return s.ID == other.ID
}

// Omits reports that a selection, which may be nil, is known to leave out one of some tests.
func (s *Selection) Omits(tests []Test) bool {
	return s != nil && len(s.Tests) > 0 && slices.ContainsFunc(tests, func(t Test) bool {
		return !slices.ContainsFunc(s.Tests, func(selected Test) bool { return selected.ID() == t.ID() })
	})
}

// IsPlain reports that the trial runs the user's own check on a commit's own code.
func (t Trial) IsPlain() bool { return !t.ChangesCode() && t.Only == nil }

// ChangesCode reports that the trial's code is not just its commit's.
func (t Trial) ChangesCode() bool {
	return slices.ContainsFunc(t.Edits, func(e Edit) bool { return e.Kind != InputsEdit })
}

// HasKind reports whether the trial makes an edit of a kind.
func (t Trial) HasKind(kind EditKind) bool {
	return slices.ContainsFunc(t.Edits, func(e Edit) bool { return e.Kind == kind })
}

// HasWork reports that the trial has something of the user's uncommitted changes.
func (t Trial) HasWork() bool {
	return slices.ContainsFunc(t.Edits, func(e Edit) bool { return e.To == NotCommitted })
}

// Has reports whether the trial makes an edit.
func (t Trial) Has(e Edit) bool { return slices.ContainsFunc(t.Edits, e.Is) }

// Is reports whether two trials are the same.
func (t Trial) Is(other Trial) bool { return t.HasCodeOf(other) && t.Only.Is(other.Only) }

// HasCodeOf reports whether two trials differ at most in which tests they run.
func (t Trial) HasCodeOf(other Trial) bool {
	return t.Commit == other.Commit && t.Onto == other.Onto && slices.EqualFunc(t.Edits, other.Edits, Edit.Is)
}

// First returns the trial that makes an edit before all others.
func (t Trial) First(e Edit) Trial {
	t.Edits = append([]Edit{e}, t.Edits...)
	return t
}

// Then returns the trial that makes an edit after all others.
func (t Trial) Then(e Edit) Trial {
	t.Edits = append(slices.Clip(t.Edits), e)
	return t
}

// Label returns that of the last edit which has one. A part is only the ground for other edits.
func (t Trial) Label() (label string) {
	for _, e := range t.Edits {
		if e.Kind != PartEdit || label == "" {
			label = cmp.Or(e.Label, label)
		}
	}
	return label
}

// Find returns the last edit of a kind, also inside a submodule, or else an empty one.
func (t Trial) Find(kind EditKind) (found Edit) {
	for _, e := range t.Edits {
		if e.Inner != nil && kind != SubmoduleEdit {
			e = e.Inner.Find(kind)
			found = Edit{}
		}
		if e.Kind == kind {
			found = e
		}
	}
	return found
}

// Whole returns the trial with all of the check's tests.
func (t Trial) Whole() Trial {
	t.Only = nil
	return t
}

// Key is the same for trials that are the same, for use in a map.
func (t Trial) Key() string {
	parts := []string{t.Commit, t.Onto}
	for _, e := range t.Edits {
		parts = append(parts, string(e.Kind), e.ID)
	}
	if t.Only != nil {
		parts = append(parts, "only", t.Only.ID)
	}
	return strings.Join(parts, " ")
}

// Bare returns tests with only what identifies them, as a trial keeps them.
func Bare(tests []Test) []Test {
	bare := slices.Clone(tests)
	for i := range bare {
		bare[i].Lines = nil
	}
	return bare
}
