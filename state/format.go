package state

import (
	"bytes"
	"encoding/json"
)

// currentFormat is the one that sessions are saved in. A file with a higher one is refused,
// and one with a lower one is migrated as it is read.
const currentFormat = 3

// decode reads a session's file of any format up to the current one.
func decode(data []byte, format int) (*Session, error) {
	if format == currentFormat {
		s := &Session{}
		return s, decodeWhole(data, s)
	}
	var old oldSession
	data, err := withoutGuesses(data)
	if err != nil {
		return nil, err
	}
	err = decodeWhole(data, &old)
	return old.migrate(), err
}

// decodeWhole fails on a field that saving the session again would erase.
func decodeWhole[T Session | oldSession](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
