package state

import (
	"bytes"
	"encoding/json"
)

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
