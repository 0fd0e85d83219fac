package revgraph

import "testing"

func TestTheVersionInATag(t *testing.T) {
	for name, want := range map[string]release{
		"v2.3.0":           {numbers: "2.3"},
		"2.3":              {numbers: "2.3"},
		"v12.3.10":         {numbers: "12.3.10"},
		"release-0.5.2":    {numbers: "0.5.2"},
		"@scope/h2@1.2.3":  {numbers: "1.2.3"},
		"tools/gopls/v0.9": {numbers: "0.9"},
		"curl-8_5_0":       {numbers: "8.5"},
		"REL_16_1":         {numbers: "16.1"},
		"v1.0.0-RC.1":      {numbers: "1", suffix: "rc.1"},
		"3.12.0a1":         {numbers: "3.12", suffix: "a1"},
		"v255":             {numbers: "255"},
		"c11":              {},
		"before-refactor":  {},
	} {
		if got, _ := releaseIn(name); got != want {
			t.Errorf("%s holds %+v, want %+v", name, got, want)
		}
	}
}
