package source

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// GoHeader is the name of the header that a translated Go kernel includes. Its lines are not the user's.
const GoHeader = "gpunb_go.cuh"

// Go is what a unit was translated from.
type Go struct {
	Name   string       // of the function
	Entry  string       // its C++ name
	Type   reflect.Type // its type
	Params []string     // the types after the gpu.Thread, as the source spells them
	Lines  Lines
	// Recursive is set if a function of the kernel's calls itself, directly or not.
	Recursive bool
	// Strides holds, for each shared array by its name, the bytes of an element and then of its rows.
	Strides map[string][]int64
}

// StridesOf returns Strides for a shared array's name in PTX.
func (g *Go) StridesOf(symbol string) []int64 {
	name := demangle.Filter(symbol, demangle.NoParams)
	return slices.Clone(g.Strides[strings.TrimSuffix(name[strings.LastIndex(name, ":")+1:], "_shared")])
}
