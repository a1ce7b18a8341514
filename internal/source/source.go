// Package source turns what a user pasted or saved into text for the compiler.
package source

// Unit is a translation unit with everything of the user's that it includes, so
// that equal units compile to equal code.
type Unit struct {
	Name    string // for messages; never a path of this machine
	Text    string
	Headers map[string]string // by the name that #include gives
}
