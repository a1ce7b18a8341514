// Package fault holds the one type that the public packages panic with.
package fault

import "fmt"

// Error is the value of every panic that gpunb raises. Its message gives the
// cause, the offending value and the fix.
type Error struct{ err error }

// Errorf formats an Error as fmt.Errorf does.
func Errorf(format string, args ...any) *Error {
	return &Error{fmt.Errorf(format, args...)}
}

// Error returns the message.
func (e *Error) Error() string {
	message := fmt.Sprint("gpunb: ", e.err)
	endCellIfFatal(message)
	return message
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.err }
