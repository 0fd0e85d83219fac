// Package hint attaches advice to errors, as git's "hint:" lines do.
package hint

import "errors"

type hinted struct {
	error
	hints []string
}

func (h *hinted) Unwrap() error { return h.error }

// With returns err with advice on what to do next. A nil err stays nil.
func With(err error, hints ...string) error {
	if err == nil {
		return nil
	}
	return &hinted{error: err, hints: append(Of(err), hints...)}
}

// Of returns the advice for an error.
func Of(err error) []string {
	var h *hinted
	if errors.As(err, &h) {
		return h.hints[:len(h.hints):len(h.hints)]
	}
	return nil
}
