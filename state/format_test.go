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

func TestOnlyWhatIsNewRaisesTheFormat(t *testing.T) {
	store, s := storedSession(t)
	if s.Version != 1 {
		t.Errorf("a plain session has format %d", s.Version)
	}
	s.Adjustments = []Adjustment{{Kind: RunClean}}
	if err := store.Save(s); err != nil {
		t.Fatal(err)
	}
	loaded, err := store.Load(s.ID)
	if err != nil || loaded.Version != 2 || len(loaded.Adjustments) != 1 {
		t.Errorf("got %+v: %v", loaded, err)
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
