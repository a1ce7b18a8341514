package fuse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/source"
	"github.com/gpunb/toolkit/kernels"
)

// Operand is a name that the statements use.
type Operand struct {
	Name    string
	Type    string // of one element, in C++
	Array   bool
	Written bool
	// Aliases are further names for the very same array.
	Aliases []string
}

// Map returns the source and the name of a kernel that runs text for each
// element, lanes of them a thread. It takes the length, then the operands.
// The element's index is i, unless an operand has that name.
func Map(text string, operands []Operand, lanes int) (unit source.Unit, kernel string, err error) {
	template, err := kernels.FS.ReadFile("map.cu")
	if err != nil {
		return unit, "", err
	}
	index := "i"
	var params, types, aliases strings.Builder
	for _, o := range operands {
		if o.Name == "i" || slices.Contains(o.Aliases, "i") {
			index = "gpunb_i"
		}
		param, operand := "const "+o.Type, o.Type
		if o.Written {
			param, operand = o.Type+"&", o.Type+"*"
		} else if o.Array {
			operand = param + "*"
		}
		fmt.Fprintf(&params, ", %s %s", param, o.Name)
		fmt.Fprintf(&types, ", %s", operand)
		for _, alias := range o.Aliases {
			fmt.Fprintf(&aliases, " auto& %s = %s;", alias, o.Name)
		}
	}
	const layout = `#include "map.cu"
struct gpunb_statements { __device__ __forceinline__ static void gpunb_run(const long long %s%s) {%s
#line 1 "statements"
%s
;}};
`
	unit = source.Unit{
		Name:    "Map",
		Text:    fmt.Sprintf(layout, index, &params, &aliases, text),
		Headers: map[string]string{"map.cu": string(template), "statements": text},
	}
	return unit, fmt.Sprintf("gpunb_map<gpunb_statements, %d%s>", lanes, &types), nil
}
