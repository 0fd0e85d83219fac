//go:build unix

package mcpserver_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite the snapshots in testdata")

// Clients depend on these schemas. Fields may be added, but none renamed or removed.
func TestSchemas(t *testing.T) {
	w := newWorld(t)
	snapshots := map[string]string{}
	outputs := map[string]string{} // The first tool with each schema stands for the rest.
	for _, tool := range w.serve("").tools {
		var input jsonschema.Schema
		w.ok(convert(tool.InputSchema, &input))
		for name, property := range input.Properties {
			if property.Description == "" && tool.Name != "run_bisect" { // Its options are start_bisect's.
				t.Errorf("%s of %s has no description", name, tool.Name)
			}
		}
		output, err := json.Marshal(tool.OutputSchema)
		w.ok(err)
		if first, seen := outputs[string(output)]; seen {
			tool.OutputSchema = "as for " + first
		} else {
			outputs[string(output)] = tool.Name
		}
		data, err := json.MarshalIndent(tool, "", "  ")
		w.ok(err)
		snapshots[filepath.Join("testdata", tool.Name+".json")] = string(data) + "\n"
	}
	if *update {
		w.ok(os.RemoveAll("testdata"))
		w.ok(os.Mkdir("testdata", 0o777))
		for name, data := range snapshots {
			w.ok(os.WriteFile(name, []byte(data), 0o666))
		}
	}
	stored := map[string]string{}
	names, _ := filepath.Glob("testdata/*.json")
	for _, name := range names {
		data, err := os.ReadFile(name)
		w.ok(err)
		stored[name] = string(data)
	}
	if diff := cmp.Diff(stored, snapshots); diff != "" {
		t.Errorf("the tools changed; if that is meant, run: go test ./cmd/internal/mcpserver -run Schemas -update\n%s", diff)
	}
}
