package state

// Lookups holds what package indexes have answered, by the question. A search is replayed from
// them, so it stays the same offline, and after new releases.
type Lookups struct {
	Mixes    map[string][][]Move  `json:"mixes,omitempty"`
	Releases map[string][]string  `json:"releases,omitempty"`
	Causes   map[string]RootCause `json:"causes,omitempty"`
}

// A Move is a package that may be tried in two versions.
type Move struct {
	// Toolchain and Dir say which project has the package.
	Toolchain string `json:"toolchain"`
	Dir       string `json:"dir"`
	Name      string `json:"name"`
	Old       string `json:"old"`
	New       string `json:"new"`
	// HasTwin says that the project has further versions of the package beside New.
	HasTwin bool `json:"has_twin,omitempty"`
	// WasAsked says that a commit made the move, so that the project has allowed both versions.
	WasAsked bool `json:"was_asked,omitempty"`
}

// At returns the pin that puts the package at a version.
func (m Move) At(version string) Pin {
	pin := Pin{Toolchain: m.Toolchain, Dir: m.Dir, Name: m.Name, Version: version, WasAsked: m.WasAsked}
	if m.HasTwin {
		pin.Replaces = m.New
	}
	return pin
}

// A Pin is the version of a package that a trial must have.
type Pin struct {
	Toolchain string `json:"toolchain"`
	Dir       string `json:"dir"`
	Name      string `json:"name"`
	Version   string `json:"version"`
	// Replaces, if set, says which of several versions of the package is meant.
	Replaces string `json:"replaces,omitempty"`
	WasAsked bool   `json:"was_asked,omitempty"`
	// MayFollow says that it may go back with the packages that need it.
	MayFollow bool `json:"may_follow,omitempty"`
}
