// Package toolchain says what we can know of a language and its tools. Each package below
// it holds all that we know of one, and package all lists them. No other product code
// names a language's tool or file.
//
// What a toolchain knows may save runs, or keep a probe out of the user's folders. It never
// supports a claim: only a run does.
package toolchain

// A Toolchain is a language with its tools.
type Toolchain struct {
	Name  string
	Setup *Setup
	Tests *Tests
}
