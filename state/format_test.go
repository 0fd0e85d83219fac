package state

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
)

func storedSession(t *testing.T) (*Store, *Session) {
	t.Helper()
	s := NewSession()
	s.New.Commit = strings.Repeat("a", 40)
	s.Settings.Jobs = 1
	s.Standing.Status = Open
	store := NewStore(t.TempDir())
	if err := store.Save(s); err != nil {
		t.Fatal(err)
	}
	return store, s
}

func TestAnOldSessionGetsTheSwitchesThatMeanTheSame(t *testing.T) {
	for name, c := range map[string]struct {
		fields   string
		isManual bool
		switched bool
	}{
		"format 1":         {fields: `"version": 1`, switched: true},
		"format 1 by hand": {fields: `"version": 1`, isManual: true},
		"format 2":         {fields: `"version": 2, "rules": 2, "left_out": ["data/"]`},
	} {
		t.Run(name, func(t *testing.T) {
			store, s := storedSession(t)
			data, _ := os.ReadFile(store.path(s.ID))
			data = bytes.Replace(data, []byte(`"version": 3`), []byte(c.fields), 1)
			if !c.isManual {
				data = bytes.Replace(data, []byte(`"jobs"`), []byte(`"exec": "true", "jobs"`), 1)
			}
			if err := os.WriteFile(store.path(s.ID), data, 0o666); err != nil {
				t.Fatal(err)
			}
			loaded, err := store.Load(s.ID)
			if err != nil {
				t.Fatal(err)
			}
			if got := loaded.Settings; got.AnyFailure != c.switched || got.NoSetup != c.switched || loaded.Version != 3 {
				t.Errorf("got format %d with %+v", loaded.Version, got)
			}
			if strings.Contains(c.fields, "data/") && len(loaded.Work.LeftOut) != 1 {
				t.Errorf("got %+v, want data/ left out", loaded.Work)
			}
		})
	}
}

func TestAFieldThatWouldBeErasedIsRefused(t *testing.T) {
	store, s := storedSession(t)
	data, _ := os.ReadFile(store.path(s.ID))
	data = bytes.Replace(data, []byte(`"jobs"`), []byte(`"novelty": 1, "jobs"`), 1)
	if err := os.WriteFile(store.path(s.ID), data, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Load(s.ID); !errors.Is(err, ErrNewer) || !strings.Contains(err.Error(), "novelty") {
		t.Errorf("got %v", err)
	}
}
