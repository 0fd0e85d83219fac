package outline_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
)

var samples = []struct{ name, source, want string }{
	{"a.py", `import os.path, sys as system
from . import (a,
  b as c)
@pytest.fixture(autouse=True)
def reset(): pass
def test_one():
    x = """
def test_hidden():
"""
# between
    if x: pass
try:
    import json
except ImportError:
    json = None
class Base:
    size = 1
class TestAll(Base):
    async def test_two(self,
    ): pass
`, "import os.path, import system, import a, import c, setup reset, test test_one, " +
		"import try:importjsonexceptImportError:json=None, helper Base, group TestAll, test test_two"},
	{"a.tsx", `import React, { useState, type Props as P } from 'react'
import * as all from "./all"
vi.mock('./all')
const sizes: Map<string, number> = new Map()
describe.each([
  { n: 1 },
])('sum of $n', ({ n }) => {
  afterEach(() => {})
  it('draws', () => {
    render(<p>it's {n / 2}</p>)
  })
  it
    .skip("draws", () => /}/.test('}'))
})
for (const n of [1, 2]) {
  test(n, () => {})
}
`, "import React, import useState, import P, import all, setup vi.mock('./all'), helper sizes, group test sum of $n, " +
		"setup afterEach, test test draws, test test draws #2, test for(constnof[1,2]){"},
	{"a.rs", `#![allow(dead_code)]
/* a /* nested { */ comment */
pub(crate) const fn one<'a>() -> char { '}' }
#[cfg(all(test, unix))]
mod tests {
    use crate::{a::{self, B}, c as d};
    impl<T> Show for Fake<T>
    where
        T: Copy,
    {
    }
    #[tokio::test] async fn inline() {}
    cases!(small, 1);
}
`, "product #![allow(dead_code)], product fn one, group mod tests, import a, import B, import d, " +
		"helper impl<T>ShowforFake<T>whereT:Copy,, test fn inline, test cases!(small,1);small"},
	{"a_test.go", `package a
import "gopkg.in/yaml.v3"
var a, b = yaml.One, 2
func init() {}
func (s *Suite[T]) TestOne() {}
func Testify() {}
`, "import import yaml, helper a, setup init, test Suite.TestOne, helper Testify"},
}

func TestParseFindsDeclarations(t *testing.T) {
	kinds := map[outline.Kind]string{
		outline.Helper: "helper", outline.Import: "import", outline.Setup: "setup",
		outline.Test: "test", outline.Group: "group",
	}
	for _, sample := range samples {
		file, err := outline.Parse(sample.name, sample.source, outline.LanguageOf(sample.name) == outline.Rust)
		if err != nil {
			t.Fatalf("%s: %v", sample.name, err)
		}
		var got []string
		for _, d := range file.Root.All() {
			kind := kinds[d.Kind]
			if d.Product {
				kind = "product"
			}
			got = append(got, fmt.Sprintf("%s %s", kind, d.Keys[0]))
		}
		if got := strings.Join(got, ", "); got != sample.want {
			t.Errorf("%s:\n got %s\nwant %s", sample.name, got, sample.want)
		}
	}
}

// Users are in the middle of typing, so a file may be in any state.
func TestParseSurvivesDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		sample := samples[random.IntN(len(samples))]
		source := sample.source
		for range 1 + random.IntN(3) {
			from := random.IntN(len(source))
			to := min(len(source), from+random.IntN(20))
			source = source[:from] + string("\n\"'`{}()[]/#@ ,="[random.IntN(16)]) + source[to:]
		}
		source += "\n"
		file, err := outline.Parse(sample.name, source, false)
		if err != nil {
			continue
		}
		for _, d := range file.Root.All() {
			inParent := d.Parent.Start <= d.Start && d.End <= d.Parent.End
			if !inParent || !d.Shared && source[d.Start:d.End] != d.Text {
				t.Fatalf("%q is not where it is said to be in:\n%s", d.Text, source)
			}
		}
	}
}
