// Package released has no code. Its test compares the exported API of the public
// packages with the last release's, which testdata/api.txtar holds as declarations.
// The command line, the JSON documents and the MCP tools are pinned in
// cmd/git-culprit/released_test.go.
package released
