package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// An oldSession is a file of format 1 or 2. It has the fields that those share with the
// current format, and the ones that have gone since. This file is all that knows of them.
type oldSession struct {
	Session
	// Rules was 0 if the session got its check from a program that did nothing unasked.
	Rules int `json:"rules"`
	// Snapshot named the file with the uncommitted changes, if there were any.
	Snapshot string   `json:"snapshot"`
	LeftOut  []string `json:"left_out"`
	// Outside said that probes had moved to the cache folder, or with Unhidden to the home folder.
	Outside  bool `json:"outside"`
	Unhidden bool `json:"unhidden"`

	Probes   []oldProbe  `json:"probes"`
	Standing oldStanding `json:"standing"`
	// Explanation could be of a culprit or of probes that no longer stood.
	Explanation *Explanation `json:"explanation"`
}

// A variant was the name of a trial's edits and selection, as in "tests 1a2b, narrow 3c4d".
type (
	oldProbe struct {
		Probe
		Variant string `json:"variant"`
		Outside bool   `json:"outside"`
		// These said what a probe of the explanation tested.
		Hunks  string                                                          `json:"hunks"`
		Revert string                                                          `json:"revert"`
		Inside *struct{ Path, Commit, Onto, Revert, Explains, Purpose string } `json:"inside"`
	}
	oldStanding struct {
		Standing
		Variant string `json:"variant"`
		// UnrunnableIsBad said what follows from the probes.
		UnrunnableIsBad bool `json:"unrunnable_is_bad"`
	}
)

// OldWorkID is the ID of the uncommitted changes in a migrated session.
const OldWorkID = "migrated"

// migrate returns the session that means the same.
func (old *oldSession) migrate() *Session {
	s := &old.Session
	s.Version = currentFormat
	s.Standing = old.Standing.Standing
	s.Standing.Carried, _ = parseVariant(old.Standing.Variant)
	s.Probes = []Probe{}
	for _, p := range old.Probes {
		p.Edits, p.Only = parseVariant(p.Variant)
		if p.Outside && !old.Outside {
			p.Elsewhere = InCache
		}
		s.Probes = append(s.Probes, p.Probe)
	}
	switch {
	case old.Unhidden:
		s.Place = InHome
	case old.Outside:
		s.Place = InCache
	case len(s.Probes) > 0:
		s.Place = InStore
	}
	old.migrateExplanation()
	if old.Rules == 0 && s.Settings.HasCheck() {
		doNothingUnasked(&s.Settings)
	}
	if s.Settings.HasCheck() {
		old.migrateWork()
	}
	return s
}

// doNothingUnasked sets the switches with which a search goes on as it began in format 1.
func doNothingUnasked(t *Settings) {
	t.AnyFailure = t.BadIf == "" && t.Metric == ""
	t.ConfirmGiven = true
	t.NoSetup = true
	t.NoNarrow = true
	t.NoReports = true
	t.NoRepair = true
	t.NoGuess = true
	t.NoUncommitted = true
	t.NoCarryTests = true
	t.NoRebase = true
}

// migrateWork keeps the snapshot, which the old formats took at the start.
func (old *oldSession) migrateWork() {
	old.Work = &Work{LeftOut: old.LeftOut}
	if old.Snapshot != "" {
		old.Work.ID = OldWorkID
	}
}

// migrateExplanation gives its probes their edits, and keeps it if it still follows from them.
func (old *oldSession) migrateExplanation() {
	s, x := &old.Session, cmp.Or(old.Explanation, &Explanation{})
	x.Subject = cmp.Or(x.Culprit, "unknown")
	if s.Standing.Uncommitted != nil {
		x.Subject = NotCommitted
		// Hunks that were not narrowed to the end may hold an innocent file's content.
		if x.Status != Minimal {
			x.Patch = ""
		}
	}
	runs, guilty := 0, ""
	for i, p := range old.Probes {
		if p.Purpose != "explain" {
			continue
		}
		probe := &s.Probes[i]
		probe.Explains = x.Subject
		if in := p.Inside; in != nil {
			inner := Trial{Commit: in.Commit, Onto: in.Onto}
			if m := x.Submodule; m != nil && m.Explanation != nil {
				inner = explained(inner, m.Explanation, p.Hunks, in.Revert)
			}
			probe.Trial = explained(probe.Trial, x, guilty, "").Then(InSubmodule(in.Path, inner))
			probe.Purpose = cmp.Or(in.Purpose, p.Purpose)
			continue
		}
		probe.Trial = explained(probe.Trial, x, p.Hunks, p.Revert)
		if p.Output == x.Output {
			guilty = p.Hunks
		}
		if !p.Discarded {
			runs++
		}
	}
	stands := x.Subject == NotCommitted || s.Standing.Culprit != nil && s.Standing.Culprit.Commit == x.Subject
	if stands && old.Explanation != nil && runs == x.Runs {
		s.Standing.Explanations = []*Explanation{x}
	}
}

func explained(t Trial, x *Explanation, hunks, revert string) Trial {
	switch {
	case revert != "":
		return t.First(Edit{Kind: RevertEdit, ID: revert, To: revert})
	case hunks != "":
		return t.First(SomeHunks(x.Digest, hunks))
	}
	return t
}

// parseVariant returns the edits and the selection with the IDs that they would get today,
// so that their runs count when the session goes on.
func parseVariant(variant string) (edits []Edit, only *Selection) {
	variant, _, _ = strings.Cut(variant, " in ") // The rest repeated Probe.Inside.
	for part := range strings.SplitSeq(variant, ", ") {
		switch kind, id, _ := strings.Cut(part, " "); kind {
		case "":
		case "narrow":
			only = &Selection{ID: id}
		case "uncommitted":
			edits = append(edits, Edit{Kind: WorkEdit, ID: OldWorkID})
		default:
			edits = append(edits, Edit{Kind: EditKind(kind), ID: id})
		}
	}
	return edits, only
}

// withoutGuesses rewrites a file of format 1 or 2, whose runs guessed from the order of tests
// which had passed. A pass that was not listed is now only inferred. Tests are stored in many
// places, so this goes by the keys above them.
func withoutGuesses(data []byte) ([]byte, error) {
	var document any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	dropGuesses("", document)
	return json.Marshal(document)
}

func dropGuesses(key string, value any) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			dropGuesses(key+"[]", item)
		}
	}
	fields, _ := value.(map[string]any)
	switch key {
	case "failed[]", "tests[]":
		delete(fields, "before")
	case "runs[]", "a suite":
		if fields["others"] == "passed" {
			fields["others"] = "inferred"
		}
		delete(fields, "last")
		delete(fields, "ended_by")
	}
	for name, field := range fields {
		if key == "suites" {
			name = "a suite"
		}
		dropGuesses(name, field)
	}
}
