printf 'module m\ngo 1.21\n' >go.mod
cat >m_test.go <<'END'
package m

import "testing"

var inFeet bool

func TestRound(*testing.T)  {}
func TestImport(*testing.T) { inFeet = true }
func TestUnit(t *testing.T) {
	if inFeet {
		t.Fatal("wrong unit")
	}
}
END
git add go.mod m_test.go
git commit -qm tests
git commit -qm later --allow-empty
