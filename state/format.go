package state

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
)

// The session formats. A file with a higher one than newestFormat is refused.
const (
	firstFormat  = 1
	newestFormat = 2
)

// formatOf returns the oldest format that holds all of a value. A field that came
// with a later format has a tag such as `since:"2"`, and counts only if it is set.
// An older release thus opens the sessions that it understands, and refuses the rest.
func formatOf(v reflect.Value) int {
	format := firstFormat
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			format = formatOf(v.Elem())
		}
	case reflect.Slice:
		for i := 0; i < v.Len() && format < newestFormat; i++ {
			format = max(format, formatOf(v.Index(i)))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !field.IsExported() || isEmpty(value) {
				continue
			}
			since, _ := strconv.Atoi(field.Tag.Get("since"))
			format = max(format, since, formatOf(value))
			if format == newestFormat {
				break
			}
		}
	default:
	}
	return format
}

func isEmpty(v reflect.Value) bool { return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0 }

// decodeWhole reads a session, and fails on a field that saving it again would erase.
func decodeWhole(data []byte, s *Session) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(s)
}
